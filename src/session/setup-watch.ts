// Lets a store see the workspace around each attempt of a setup node, and before the `finally` nodes.
import type { Attempt, AttemptResult, Runner, RunningAttempt, StopSignal } from '../engine/ports.js';
import type { Graph } from '../graph/model.js';
import type { Store } from '../store/store.js';

export class SetupWatch implements Runner {
  private lastLook: Promise<unknown> = Promise.resolve();
  /** Attempts of other nodes than setup nodes. */
  private readonly others = { started: 0, ended: 0 };

  constructor(
    private readonly runner: Runner,
    private readonly store: Store,
    private readonly graph: Graph,
  ) {}

  start(attempt: Attempt): RunningAttempt {
    if (attempt.node.setup) return this.startWatched(attempt);
    if (this.graph.finally.includes(attempt.node.id)) this.store.noteCleanup?.();
    const running = this.runner.start(attempt);
    this.others.started++;
    void running.result.then(() => this.others.ended++);
    return running;
  }

  private startWatched(attempt: Attempt): RunningAttempt {
    let running: RunningAttempt | undefined;
    let stoppedBy: StopSignal | undefined;
    const run = async (): Promise<AttemptResult> => {
      const endedBefore = this.others.ended;
      const noteEnd = await this.inTurn(() => this.store.watchSetup?.(attempt.node.id));
      // Of nodes that start together, none runs before all have been looked at.
      await this.lastLook;
      if (stoppedBy) return { cutOff: true, failure: `was stopped with ${stoppedBy}` };
      running = this.runner.start(attempt);
      const result = await running.result;
      const wasAlone = () => this.others.started === endedBefore;
      await this.inTurn(() => noteEnd?.({ succeeded: result.failure === undefined, wasAlone }));
      return result;
    };
    return { result: run(), stop: (signal) => (running ? running.stop(signal) : void (stoppedBy = signal)) };
  }

  private inTurn<T>(look: () => Promise<T> | undefined): Promise<T | undefined> {
    const looked = this.lastLook.then(look);
    this.lastLook = looked;
    return looked;
  }
}
