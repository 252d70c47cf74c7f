import type { Formula } from './formula.js';
import type { Graph, GraphNode } from './model.js';

/** A formula, and where in the graph it is evaluated. */
export type Site = { formula: Formula } & (
  | { role: 'guard' | 'node-env' | 'request'; node: GraphNode }
  | { role: 'graph-env' | 'output'; node?: undefined }
);

export function* sitesOf(graph: Graph): Iterable<Site> {
  for (const formula of graph.env.values()) yield { role: 'graph-env', formula };
  for (const node of graph.nodes.values()) {
    if (node.when) yield { role: 'guard', node, formula: node.when };
    for (const formula of node.env.values()) yield { role: 'node-env', node, formula };
    for (const formula of [node.gate?.message, node.gate?.show]) {
      if (formula) yield { role: 'request', node, formula };
    }
  }
  for (const formula of graph.outputs?.values() ?? []) yield { role: 'output', formula };
}
