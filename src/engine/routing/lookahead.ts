// Whether work behind a gate may still start. An approval can be revoked for as long as a side effect may.
import { Moves, nodesBehind } from '../../graph/control-flow.js';
import { type Control, type Graph, type GraphNode, type NodeId, getNode } from '../../graph/model.js';
import type { WorkRecord } from '../node-record.js';
import type { RunRecord } from '../record.js';

/** Whether the node's current visit, or a resume of it, may make another attempt. */
function mayAttempt(graph: Graph, { id, retry, outgoing }: GraphNode, record: RunRecord): boolean {
  const isOpen = ({ status, attempts }: WorkRecord) =>
    status === 'running' ? attempts < retry.maxAttempts : status !== 'succeeded' && status !== 'skipped';
  const work = record.node(id);
  // A resume repeats a tolerated failure only for a join that it put out of reach.
  const isNeeded = outgoing.some(
    ({ to }) => getNode(graph, to).trigger.need !== 'all' && record.node(to).status !== 'succeeded',
  );
  if (work.status === 'failed' && work.isTolerated && !isNeeded) return false;
  return work.status === 'running' && work.items ? work.items.some(isOpen) : isOpen(work);
}

/** A loop around the gate as well asks again before its next pass relies on it. */
function mayRepeat({ loops }: Graph, record: RunRecord, id: NodeId, gate: NodeId): boolean {
  const around = loops.filter(({ members }) => members.some(({ name }) => name === id));
  return around.some(({ id: loop, members, maxIterations = Infinity }) => {
    const { passes = 0, exited = false } = record.loops.get(loop) ?? {};
    if (members.some(({ name }) => name === gate)) return passes > record.node(id).visits && !exited;
    return !exited && (passes < maxIterations || passes > record.node(id).visits);
  });
}

/** The nodes that may start before control next comes to the gate. */
function reachableByControl(graph: Graph, control: Control, record: RunRecord, gate: NodeId): Set<NodeId> {
  const moves = new Moves(graph, control);
  const entered = (step: RunRecord['route'][number]) => {
    if (step.type === 'group_open') return step.heads;
    return step.type === 'edge_selected' ? [step.to] : [];
  };
  const latest = record.route.map(entered).findLast((ids) => ids.length > 0) ?? [];
  const unfinished = [...record.nodes]
    .filter(([, { status }]) => ['running', 'waiting', 'in_doubt', 'failed', 'cancelled'].includes(status))
    .map(([id]) => id);
  const current = [...latest, ...unfinished];
  const onward = current.flatMap((id) => moves.from(id).map(({ to }) => to));
  const reached = moves.reachableFrom(onward, ({ from }) => from !== gate);
  for (const id of current) if (mayAttempt(graph, getNode(graph, id), record)) reached.add(id);
  return reached;
}

/** Whether a body behind the gate that `counts` may still start, in this process or after a resume. */
export function hasWorkAhead(
  graph: Graph,
  record: RunRecord,
  gate: NodeId,
  counts: (node: GraphNode) => boolean = () => true,
): boolean {
  if (record.status === 'succeeded' || record.isOver) return false;
  const work = [...nodesBehind(graph, gate)]
    .map((id) => getNode(graph, id))
    .filter((node) => node.body && counts(node));
  if (!graph.control)
    return work.some((node) => mayAttempt(graph, node, record) || mayRepeat(graph, record, node.id, gate));
  const ahead = reachableByControl(graph, graph.control, record, gate);
  return work.some(({ id }) => ahead.has(id));
}

export function hasEffectsAhead(graph: Graph, record: RunRecord, gate: NodeId): boolean {
  return hasWorkAhead(graph, record, gate, ({ sideEffects }) => sideEffects.length > 0);
}
