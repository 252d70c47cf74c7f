import type { Graph, GraphNode, Reference } from './model.js';

/** Where a graph in DAG form names a handler. `from` is absent for a loop's `on_exhausted`. */
export function* routesOf({ nodes, loops }: Graph): Iterable<{ from?: GraphNode; handler: Reference }> {
  for (const from of nodes.values()) {
    for (const handler of Object.values(from.routes)) yield { from, handler };
  }
  for (const { onExhausted } of loops) if (onExhausted) yield { handler: onExhausted };
}
