// Whether work behind a gate may still start. An approval can be revoked for as long as a side effect may.
import { findNode, listAllNodes } from '../../graph/address.js';
import { Moves, nodesBehind } from '../../graph/control-flow.js';
import { type Control, type Graph, type GraphNode, type NodeId, getNode } from '../../graph/model.js';
import { toLocalId } from '../calls/naming.js';
import type { WorkRecord } from '../node-record.js';
import type { RunRecord } from '../record.js';

/** Whether the node's current visit, or a resume of it, may make another attempt. */
function mayAttempt(graph: Graph, { id, retry, outgoing, call }: GraphNode, record: RunRecord): boolean {
  const isOpen = ({ status, attempts }: WorkRecord) =>
    status === 'running' && !call
      ? attempts < retry.maxAttempts
      : status !== 'succeeded' && status !== 'skipped';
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
    .filter(([id]) => graph.nodes.has(id))
    .filter(([, { status }]) => ['running', 'waiting', 'in_doubt', 'failed', 'cancelled'].includes(status))
    .map(([id]) => id);
  const current = [...latest, ...unfinished];
  const onward = current.flatMap((id) => moves.from(id).map(({ to }) => to));
  const reached = moves.reachableFrom(onward, ({ from }) => from !== gate);
  for (const id of current) if (mayAttempt(graph, getNode(graph, id), record)) reached.add(id);
  return reached;
}

type Counts = (node: GraphNode) => boolean;

function holdsWork(node: GraphNode, counts: Counts): boolean {
  if (!node.call) return node.body !== undefined && counts(node);
  return [...listAllNodes(node.call.graph)].some((inner) => inner.node.body && counts(inner.node));
}

/** A call that is under way may be past all that counts, unless a loop or a route can take it back there. */
function mayStartWork(graph: Graph, node: GraphNode, record: RunRecord, counts: Counts): boolean {
  if (!mayAttempt(graph, node, record)) return false;
  const inner = node.call?.graph;
  if (!inner || inner.control || inner.loops.length > 0 || node.forEach) return true;
  const child = [...record.children].find(({ caller, status }) => caller?.node === node.id && !status);
  if (!child) return true;
  return [...inner.nodes.values()].some(
    (one) => holdsWork(one, counts) && mayStartWork(inner, one, child, counts),
  );
}

/** `gate` is the id of a gate, or of a call with the gate inside. */
function hasWorkInGraph(graph: Graph, record: RunRecord, gate: NodeId, counts: Counts): boolean {
  if (record.status === 'succeeded') return false;
  const work = [...nodesBehind(graph, gate)]
    .map((id) => getNode(graph, id))
    .filter((node) => holdsWork(node, counts));
  if (!graph.control)
    return work.some(
      (node) => mayStartWork(graph, node, record, counts) || mayRepeat(graph, record, node.id, gate),
    );
  const ahead = reachableByControl(graph, graph.control, record, gate);
  return work.some(({ id }) => ahead.has(id));
}

/**
 * Whether a body behind the gate that `counts` may still start, in this process or after a resume. It takes the run's
 * own graph and record, and the gate's address.
 */
export function hasWorkAhead(
  root: Graph,
  record: RunRecord,
  gate: NodeId,
  counts: Counts = () => true,
): boolean {
  if (record.isFinished || !record.nodes.has(gate)) return false;
  let owner = record.ownerOf(gate);
  let id = toLocalId(owner.prefix, gate);
  while (owner.caller) {
    const graph = findNode(root, owner.prefix + id)?.graph;
    if (graph && hasWorkInGraph(graph, owner, id, counts)) return true;
    ({ record: owner, node: id } = owner.caller);
  }
  return hasWorkInGraph(root, record, id, counts);
}

export function hasEffectsAhead(graph: Graph, record: RunRecord, gate: NodeId): boolean {
  return hasWorkAhead(graph, record, gate, ({ sideEffects }) => sideEffects.length > 0);
}
