import type { Store } from '../checkpoint/store.js';
import type { RunEvent } from '../engine/events.js';
import { willReopen, windDownToTakeBack } from '../engine/resuming/setup-history.js';
import type { Run } from '../engine/run.js';
import { isSavingForRequest } from '../engine/tasks/saving.js';
import type { Redactor } from '../secrets/redactor.js';

/** Gives a store all that it needs of a run. */
export class CheckpointWriter {
  constructor(
    private readonly store: Store,
    private readonly run: Run,
    private readonly redactor: Redactor,
  ) {}

  /** Masks go first, so that no prefix of the journal holds a secret without its mask. */
  append(events: readonly RunEvent[]): void {
    const at = events[0]?.at ?? 0;
    const secrets = this.redactor.secretsToStore(() => JSON.stringify(events));
    const masks = secrets.map((secret): RunEvent => ({
      type: 'mask',
      secret,
      ...(this.redactor.isGuess(secret) && { guessed: true }),
      at,
    }));
    this.store.append([...masks, ...events]);
  }

  save(): Promise<void> {
    const { record, graph, pins } = this.run;
    const all = [...pins.values()];
    const released = new Set(all.flatMap((one) => [...one.released.values()].flat()));
    const approved = all.filter(({ request }) => record.node(request.node).status === 'succeeded');
    const pinned = new Set(approved.flatMap(({ files }) => Object.keys(files)));
    return this.store.save({
      record,
      patterns: graph.checkpointFiles ?? [],
      pinned: [...pinned].filter((path) => !released.has(path)),
      willReopen: willReopen(this.run),
      takesBack: windDownToTakeBack(this.run),
      isForRequest: isSavingForRequest(this.run),
    });
  }
}
