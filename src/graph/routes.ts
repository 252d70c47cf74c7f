import type { Graph, GraphNode, Loop, Reference } from './model.js';

/** Where a node, or a loop that is exhausted, names a handler. */
export type Route = { handler: Reference } & (
  { from: GraphNode; loop?: undefined } | { from?: undefined; loop: Loop }
);

export function routesOf({ nodes, loops }: Graph): Route[] {
  const routes: Route[] = [];
  nodes.forEach((from) => {
    const { failed, rejected, expired } = from.routes;
    if (failed) routes.push({ from, handler: failed });
    if (rejected) routes.push({ from, handler: rejected });
    if (expired) routes.push({ from, handler: expired });
  });
  for (const loop of loops) if (loop.onExhausted) routes.push({ loop, handler: loop.onExhausted });
  return routes;
}
