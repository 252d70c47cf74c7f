import { type Graph, type GraphNode, type Loop, type NodeId, nodeOf } from '../graph/model.js';
import type { Nesting } from '../graph/nesting.js';

/** The nodes that can come after one of `starts`. A loop starts and ends as one, so its members follow each other. */
export function nodesAfter(graph: Graph, nesting: Nesting, starts: readonly GraphNode[]): Set<NodeId> {
  const after = new Set<NodeId>();
  const entered = new Set<Loop>();
  const follow = ({ id, outgoing, routes }: GraphNode): void => {
    for (const { to } of outgoing) after.add(to);
    for (const route of Object.values(routes))
      if (route && graph.nodes.has(route.name)) after.add(route.name);
    for (const loop of nesting.around(id)) {
      if (entered.has(loop)) continue;
      entered.add(loop);
      for (const { name } of loop.members) if (name !== id) after.add(name);
    }
  };
  starts.forEach(follow);
  for (const id of after) follow(nodeOf(graph, id));
  return after;
}
