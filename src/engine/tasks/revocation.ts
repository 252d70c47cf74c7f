// An approval can be taken back for as long as a side effect behind its gate has yet to start.
import { type Graph, type NodeId, nodeOf } from '../../graph/model.js';
import type { RunRecord } from '../record.js';

/** Whether a side effect behind the gate may still start, in this process or after a resume. */
export function hasEffectsAhead(graph: Graph, record: RunRecord, gate: NodeId): boolean {
  if (record.status === 'succeeded' || record.isOver) return false;
  const behind = new Set(nodeOf(graph, gate).outgoing.map(({ to }) => to));
  for (const id of behind) for (const { to } of nodeOf(graph, id).outgoing) behind.add(to);
  return [...behind].some((id) => {
    const { body, sideEffects } = nodeOf(graph, id);
    const { status, items } = record.node(id);
    if (!body || sideEffects.length === 0 || status === 'succeeded' || status === 'skipped') return false;
    return status !== 'running' || Boolean(items?.some((item) => item.status === 'pending'));
  });
}
