import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { type Edge, type Graph, type NodeId, nodeOf } from '../../graph/model.js';
import type { Analysis } from '../analysis.js';
import { componentsOf } from '../components.js';

const HOPS_IN_MESSAGE = 30;

/** Cycles that share nodes are one tangle, and one finding: the shortest way round from its first node. */
export function* checkCycles({ graph, order }: Analysis): Iterable<Diagnostic> {
  if (order.length === graph.nodes.size) return;
  const components = componentsOf({
    nodes: graph.nodes.keys(),
    from: (id) => nodeOf(graph, id).outgoing,
    into: (id) => nodeOf(graph, id).incoming,
  });
  const seen = new Set<ReadonlySet<NodeId>>();
  for (const id of graph.nodes.keys()) {
    const component = components.get(id);
    if (!component || seen.has(component)) continue;
    seen.add(component);
    const [first, ...rest] = shortestCycle(graph, id, component);
    if (first) yield cycleFault(first, rest);
  }
}

/** Each hop leads from a node to one that it comes after. Empty when there is no way round. */
function shortestCycle(graph: Graph, start: NodeId, component: ReadonlySet<NodeId>): Edge[] {
  const reachedBy = new Map<NodeId, Edge>();
  const queue = [start];
  for (const id of queue) {
    for (const edge of nodeOf(graph, id).incoming) {
      if (!component.has(edge.from) || reachedBy.has(edge.from)) continue;
      reachedBy.set(edge.from, edge);
      queue.push(edge.from);
    }
  }
  const hops: Edge[] = [];
  for (let hop = reachedBy.get(start); hop; hop = hop.to === start ? undefined : reachedBy.get(hop.to)) {
    hops.push(hop);
  }
  return hops.reverse();
}

function cycleFault(first: Edge, rest: Edge[]): Diagnostic {
  const place = { path: first.at };
  if (rest.length === 0)
    return errorAt(place, 'cycle', `"${first.to}" comes after itself`, 'remove this dependency');
  const hops = [first, ...rest];
  const names = hops.slice(0, HOPS_IN_MESSAGE).map(({ to }) => to);
  if (hops.length > names.length) names.push(`(${hops.length - names.length} more)`);
  const message = `these nodes wait for each other, so none can start: ${[...names, first.to].join(' → ')}`;
  return {
    ...errorAt(place, 'cycle', message, 'remove one of these dependencies'),
    related: hops.map(({ from, to, at }) => ({
      place: { path: at },
      message: `"${to}" comes after "${from}"`,
    })),
  };
}
