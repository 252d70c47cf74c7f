import type { RunEvent } from '../engine/events.js';
import type { Run } from '../engine/run.js';
import type { Redactor } from '../secrets/redactor.js';
import type { Store } from '../store/store.js';

/** Gives a store all that it needs of a run. */
export class Keeper {
  constructor(
    private readonly store: Store,
    private readonly run: Run,
    private readonly redactor: Redactor,
  ) {}

  /** Masks go first, so that no prefix of the journal holds a secret without its mask. */
  append(events: readonly RunEvent[]): void {
    const at = events[0]?.at ?? 0;
    const secrets = this.redactor.secretsToStore(() => JSON.stringify(events));
    this.store.append([...secrets.map((secret): RunEvent => ({ type: 'mask', secret, at })), ...events]);
  }

  save(): Promise<void> {
    const { record, graph, pins } = this.run;
    const [pinned, shown] = [new Set<string>(), new Set<string>()];
    const all = [...pins.values()];
    const released = new Set(all.flatMap((one) => [...one.released.values()].flat()));
    for (const { request, files } of all) {
      const isApproved = record.node(request.node).status === 'succeeded';
      for (const path of Object.keys(files)) (isApproved && !released.has(path) ? pinned : shown).add(path);
    }
    return this.store.save({
      record,
      patterns: graph.checkpointFiles ?? [],
      pinned: [...pinned],
      shown: [...shown],
    });
  }
}
