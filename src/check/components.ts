import { type Graph, type NodeId, nodeOf } from '../graph/model.js';

/** Each node's strongly connected component, by Kosaraju's two passes. */
export function componentsOf(graph: Graph): Map<NodeId, ReadonlySet<NodeId>> {
  const components = new Map<NodeId, ReadonlySet<NodeId>>();
  for (const root of finishingOrder(graph).reverse()) {
    if (components.has(root)) continue;
    const members = new Set([root]);
    for (const id of members) {
      components.set(id, members);
      for (const { from } of nodeOf(graph, id).incoming) if (!components.has(from)) members.add(from);
    }
  }
  return components;
}

function finishingOrder(graph: Graph): NodeId[] {
  const finished: NodeId[] = [];
  const entered = new Set<NodeId>();
  const stack = Array.from(graph.nodes.keys(), (id) => ({ id, leaving: false }));
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { id, leaving } = top;
    if (leaving) finished.push(id);
    if (entered.has(id)) continue;
    entered.add(id);
    stack.push({ id, leaving: true });
    for (const { to } of nodeOf(graph, id).outgoing) stack.push({ id: to, leaving: false });
  }
  return finished;
}
