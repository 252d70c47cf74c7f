// Strongly connected components and depth-first order, for any directed graph.
import type { NodeId } from '../../graph/model.js';

interface Digraph {
  nodes: Iterable<NodeId>;
  from(id: NodeId): Iterable<{ to: NodeId }>;
  into(id: NodeId): Iterable<{ from: NodeId }>;
}

export type Components = ReadonlyMap<NodeId, ReadonlySet<NodeId>>;

/** Finds each node's strongly connected component, by Kosaraju's two passes. */
export function findComponents(graph: Digraph): Components {
  const components = new Map<NodeId, ReadonlySet<NodeId>>();
  for (const root of finishingOrder(graph).reverse()) {
    if (components.has(root)) continue;
    const members = new Set([root]);
    for (const id of members) {
      components.set(id, members);
      for (const { from } of graph.into(id)) if (!components.has(from)) members.add(from);
    }
  }
  return components;
}

/** Lists nodes as a depth-first search finishes them. Reversed, this is a topological order, apart from cycles. */
export function finishingOrder(graph: Omit<Digraph, 'into'>): NodeId[] {
  const finished: NodeId[] = [];
  const entered = new Set<NodeId>();
  const stack = Array.from(graph.nodes, (id) => ({ id, leaving: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { id, leaving } = top;
    if (leaving) finished.push(id);
    if (entered.has(id)) continue;
    entered.add(id);
    stack.push({ id, leaving: true });
    for (const { to } of graph.from(id)) if (!entered.has(to)) stack.push({ id: to, leaving: false });
  }
  return finished;
}
