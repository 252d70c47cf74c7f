import type { Graph, GraphNode, Loop, Reference } from './model.js';

/** Where a node, or a loop that is exhausted, names a handler. */
export type Route = { handler: Reference } & (
  { from: GraphNode; loop?: undefined } | { from?: undefined; loop: Loop }
);

export function* routesOf({ nodes, loops }: Graph): Iterable<Route> {
  for (const from of nodes.values()) {
    for (const handler of Object.values(from.routes)) yield { from, handler };
  }
  for (const loop of loops) if (loop.onExhausted) yield { loop, handler: loop.onExhausted };
}
