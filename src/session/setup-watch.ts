// Lets a store see the workspace just before and just after each attempt of a setup node.
import type { Attempt, AttemptResult, Runner, RunningAttempt, StopSignal } from '../engine/ports.js';
import type { Store } from '../store/store.js';

export function withSetupWatched(runner: Runner, store: Store | undefined): Runner {
  const watch = store?.watchSetup?.bind(store);
  if (!watch) return runner;
  let lastLook: Promise<unknown> = Promise.resolve();
  const inTurn = <T>(look: () => Promise<T>): Promise<T> => {
    const looked = lastLook.then(look);
    lastLook = looked;
    return looked;
  };

  const startWatched = (attempt: Attempt): RunningAttempt => {
    let running: RunningAttempt | undefined;
    let stoppedBy: StopSignal | undefined;
    const run = async (): Promise<AttemptResult> => {
      const ended = await inTurn(() => watch(attempt.node.id));
      // Of nodes that start together, none runs before all have been looked at.
      await lastLook;
      if (stoppedBy) return { cutOff: true, failure: `was stopped with ${stoppedBy}` };
      running = runner.start(attempt);
      const result = await running.result;
      await inTurn(() => ended(result.failure === undefined));
      return result;
    };
    return { result: run(), stop: (signal) => (running ? running.stop(signal) : void (stoppedBy = signal)) };
  };
  return { start: (attempt) => (attempt.node.setup ? startWatched(attempt) : runner.start(attempt)) };
}
