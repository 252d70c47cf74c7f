import type { Formula } from './formula.js';
import { type Control, type Graph, type GraphNode, nodeOf } from './model.js';

/** A formula, and where in the graph it is evaluated. */
export type Site = { formula: Formula } & (
  | { role: 'guard' | 'node-env' | 'request'; node: GraphNode }
  // Evaluated once the node has ended.
  | { role: 'route' | 'loop'; node: GraphNode }
  | { role: 'graph-env' | 'output' | 'expectation'; node?: undefined }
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
  if (graph.control) yield* controlSites(graph, graph.control);
}

function* controlSites(graph: Graph, { cycles, checks }: Control): Iterable<Site> {
  for (const node of graph.nodes.values()) {
    for (const { choice } of node.outgoing) {
      if (typeof choice === 'object' && choice.guard) yield { role: 'route', node, formula: choice.guard };
    }
  }
  for (const { evaluateAfter, exitWhen, progress } of cycles) {
    const node = nodeOf(graph, evaluateAfter.name);
    for (const formula of [exitWhen, progress]) if (formula) yield { role: 'loop', node, formula };
  }
  for (const { expect } of checks) if (expect) yield { role: 'expectation', formula: expect };
}
