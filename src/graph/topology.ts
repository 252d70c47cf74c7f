import TinyQueue from 'tinyqueue';
import { type Graph, type GraphNode, type NodeId, nodeOf } from './model.js';

/** Always takes the earliest-declared ready node next. Nodes on or behind a cycle are left out. */
export function topologicalOrder(graph: Graph): GraphNode[] {
  const entries = Array.from(graph.nodes.values(), (node, declared) => ({
    node,
    declared,
    waiting: node.incoming.length,
  }));
  const byId = new Map(entries.map((entry) => [entry.node.id, entry]));
  const ready = new TinyQueue(
    entries.filter(({ waiting }) => waiting === 0),
    (a, b) => a.declared - b.declared,
  );
  const order: GraphNode[] = [];
  for (let next = ready.pop(); next; next = ready.pop()) {
    order.push(next.node);
    for (const { to } of next.node.outgoing) {
      const dependent = byId.get(to);
      if (dependent && --dependent.waiting === 0) ready.push(dependent);
    }
  }
  return order;
}

/** Nearest first. */
export function ancestorsOf(graph: Graph, id: NodeId): Set<NodeId> {
  const ancestors = new Set(nodeOf(graph, id).incoming.map(({ from }) => from));
  for (const ancestor of ancestors) {
    for (const { from } of nodeOf(graph, ancestor).incoming) ancestors.add(from);
  }
  return ancestors;
}
