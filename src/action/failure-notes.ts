// What to annotate about the work that failed. A failure that the run got over is only a warning.
import type { RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import { type Graph, type NodeId, nodeOf } from '../graph/model.js';
import { type Labelled, failedCompensationsOf, ownFailuresOf } from '../report/tally.js';

interface FailureNote {
  severity: 'error' | 'warning';
  message: string;
}

function note([task, { reason }]: Labelled, excuse = ''): FailureNote {
  const message = `"${task}" failed${excuse}: ${reason ?? 'no reason was given'}`;
  return { severity: excuse ? 'warning' : 'error', message };
}

/** Where control follows routes, only the last failures can be behind the ending. Undefined if any may be. */
function culpritsOf(
  graph: Graph,
  { error, contained, route }: RunRecord,
): Set<NodeId | undefined> | undefined {
  if (!error) return new Set(contained.map(({ node }) => node));
  if (!graph.control) return undefined;
  if (error.status !== 'failed') return new Set([error.node]);
  const last = route.findLast((step) => step.type === 'edge_selected' && step.reason !== undefined);
  return new Set([error.node, last?.type === 'edge_selected' ? last.culprit : undefined]);
}

/** This attempt's failures of nodes that have been visited again since. */
function earlierFailures(record: RunRecord, events: readonly RunEvent[]): FailureNote[] {
  const failures = new Map<NodeId, { count: number; reason?: string }>();
  for (const event of events) {
    if (event.type === 'run_resume' && !event.in_place) failures.clear();
    if (event.type !== 'node_end' || event.status !== 'failed' || event.role || event.item !== undefined)
      continue;
    failures.set(event.node, { count: (failures.get(event.node)?.count ?? 0) + 1, reason: event.reason });
  }
  return [...failures]
    .filter(([id]) => record.node(id).status !== 'failed')
    .map(([id, { count, reason }]) =>
      note(
        [id, { ...record.node(id), reason }],
        count > 1 ? ` on ${count} earlier visits` : ' on an earlier visit',
      ),
    );
}

export function failureNotes(graph: Graph, record: RunRecord, events: readonly RunEvent[]): FailureNote[] {
  const culprits = culpritsOf(graph, record);
  const excuseOf = (id: NodeId): string => {
    if (nodeOf(graph, id).allowFailure) return ', which is allowed';
    return culprits && !culprits.has(id) ? ', and the run went on' : '';
  };
  const latest = [...record.nodes].flatMap(([id, node]) => [
    ...ownFailuresOf(id, node).map((failure) => note(failure, excuseOf(id))),
    ...failedCompensationsOf(id, node).map((failure) => note(failure)),
  ]);
  return [...latest, ...earlierFailures(record, events)];
}
