import type { RunEvent } from '../engine/events.js';
import type { Runner } from '../engine/ports.js';
import type { Run } from '../engine/run.js';
import { type NodeId, gatesOf } from '../graph/model.js';
import type { Redactor } from '../secrets/redactor.js';
import type { Store } from '../store/store.js';

/** Gives a store all that it needs of a run. */
export class Keeper {
  private readonly gates: NodeId[];

  constructor(
    private readonly store: Store,
    private readonly run: Run,
    private readonly redactor: Redactor,
  ) {
    this.gates = [...gatesOf(run.graph).keys()];
  }

  /** Masks go first, so that no prefix of the journal holds a secret without its mask. */
  append(events: readonly RunEvent[]): void {
    const at = events[0]?.at ?? 0;
    const secrets = this.redactor.secretsToStore(() => JSON.stringify(events));
    this.store.append([...secrets.map((secret): RunEvent => ({ type: 'mask', secret, at })), ...events]);
  }

  save(): Promise<void> {
    const { record, graph } = this.run;
    const gates = this.gates.map((id) => record.node(id));
    const pathsOf = (some: typeof gates) => [
      ...new Set(some.flatMap(({ request }) => Object.keys(request?.files ?? {}))),
    ];
    return this.store.save({
      record,
      patterns: graph.checkpointFiles ?? [],
      pinned: pathsOf(gates.filter(({ status }) => status === 'succeeded')),
      shown: pathsOf(gates.filter(({ status }) => status !== 'succeeded')),
    });
  }

  noting(runner: Runner): Runner {
    return {
      start: (attempt) => {
        const running = runner.start(attempt);
        if (running.leader) this.store.noteProcess?.(attempt.label, running.leader);
        return running;
      },
    };
  }
}
