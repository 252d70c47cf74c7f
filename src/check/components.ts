import type { NodeId } from '../graph/model.js';

export interface Digraph {
  nodes: Iterable<NodeId>;
  from(id: NodeId): Iterable<{ to: NodeId }>;
  into(id: NodeId): Iterable<{ from: NodeId }>;
}

export type Components = ReadonlyMap<NodeId, ReadonlySet<NodeId>>;

/** Each node's strongly connected component, by Kosaraju's two passes. */
export function componentsOf(graph: Digraph): Components {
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

/** Of a depth-first search. Reversed, it puts each node before those it leads to, cycles aside. */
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
