// Which nodes rely on a gate's approval.
import { Moves } from './control/moves.js';
import { type Control, type Graph, type NodeId, nodeOf } from './model.js';

const known = new WeakMap<Graph['nodes'], Map<NodeId, ReadonlySet<NodeId>>>();

function closureOf(starts: Iterable<NodeId>, next: (id: NodeId) => NodeId[]): Set<NodeId> {
  const reached = new Set(starts);
  for (const id of reached) for (const other of next(id)) reached.add(other);
  return reached;
}

const successorsIn = (graph: Graph) => (id: NodeId) => nodeOf(graph, id).outgoing.map(({ to }) => to);

/** The nodes from which edges lead to a terminal that is no failure. */
export function hopefulNodes(graph: Graph): Set<NodeId> {
  const ends = [...graph.nodes.values()].filter(({ terminal }) => terminal && terminal.outcome !== 'failure');
  return closureOf(
    ends.map(({ id }) => id),
    (id) => nodeOf(graph, id).incoming.map(({ from }) => from),
  );
}

/**
 * Two kinds of node that control can reach from the gate are left out: those that only clean up after a failure,
 * and those that a loop goes back to in order to prepare the gate's next request.
 */
function behindByRoutes(graph: Graph, control: Control, gate: NodeId): Set<NodeId> {
  const moves = new Moves(graph, control);
  const hopeful = hopefulNodes(graph);
  const { routes } = nodeOf(graph, gate);
  const exits = successorsIn(graph)(gate);
  const granted = exits.filter((to) => to !== routes.rejected?.name && to !== routes.expired?.name);
  const reached = moves.reachableFrom(
    granted.length > 0 ? granted : exits,
    ({ kind, from, to }) => from !== gate && (kind === 'edge' || hopeful.has(to)),
  );
  const withoutGate = moves.reachableFrom([control.entry], ({ from }) => from !== gate);
  const leadingToGate = closureOf([gate], (id) => nodeOf(graph, id).incoming.map(({ from }) => from));
  return new Set([...reached].filter((id) => !(withoutGate.has(id) && leadingToGate.has(id))));
}

export function nodesBehind(graph: Graph, gate: NodeId): ReadonlySet<NodeId> {
  const byGate = known.get(graph.nodes) ?? new Map<NodeId, ReadonlySet<NodeId>>();
  const behind =
    byGate.get(gate) ??
    (graph.control
      ? behindByRoutes(graph, graph.control, gate)
      : closureOf(successorsIn(graph)(gate), successorsIn(graph)));
  known.set(graph.nodes, byGate.set(gate, behind));
  return behind;
}
