import type { RunEvent } from '../engine/events.js';
import type { FileHashes } from '../engine/ports.js';
import type { Run } from '../engine/run.js';
import { type NodeId, gatesOf } from '../graph/model.js';
import type { Redactor } from '../secrets/redactor.js';
import type { Store } from '../store/store.js';

function hasFiles(request: { files: FileHashes } | undefined): boolean {
  return Object.keys(request?.files ?? {}).length > 0;
}

/** Gives a store all that it needs of a run. */
export class Keeper {
  /** The gates that have pinned files. Unset before the first save, since a resumed run brings some along. */
  private pinning?: Set<NodeId>;

  constructor(
    private readonly store: Store,
    private readonly run: Run,
    private readonly redactor: Redactor,
  ) {}

  /** Masks go first, so that no prefix of the journal holds a secret without its mask. */
  append(events: readonly RunEvent[]): void {
    for (const event of events) {
      if (event.type === 'gate_request' && hasFiles(event)) this.pinning?.add(event.node);
    }
    const at = events[0]?.at ?? 0;
    const secrets = this.redactor.secretsToStore(() => JSON.stringify(events));
    this.store.append([...secrets.map((secret): RunEvent => ({ type: 'mask', secret, at })), ...events]);
  }

  save(): Promise<void> {
    const { record, graph } = this.run;
    this.pinning ??= new Set([...gatesOf(graph).keys()].filter((id) => hasFiles(record.node(id).request)));
    const gates = [...this.pinning].map((id) => record.node(id));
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
}
