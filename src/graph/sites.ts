// Lists what a graph uses: each expression with the place where it is evaluated, and the secrets.
import { expressionsIn, secretsNamedBy } from './kinds/index.js';
import {
  type Control,
  type Expression,
  type Graph,
  type GraphNode,
  type Loop,
  nodeOf,
  nodesWhere,
} from './model.js';
import { workWhere } from './work.js';

/** An expression, and where in the graph it is evaluated. */
export type Site = { formula: Expression } & (
  | { role: 'guard' | 'items' | 'node-env' | 'body' | 'request'; node: GraphNode }
  // A compensation's guard, its body, or what it adds to its node's env. `node` is the compensation.
  | { role: 'compensation-env'; node: GraphNode }
  // Evaluated after each pass.
  | { role: 'exit' | 'progress'; loop: Loop; node?: undefined }
  // Evaluated once the node has ended.
  | { role: 'route' | 'loop'; node: GraphNode }
  | { role: 'graph-env' | 'output' | 'expectation'; node?: undefined }
);

/** Whether the expression is used as true or false, as a guard, an `exit_when` and an `expect` are. */
export function isCondition({ role, formula, node }: Site): boolean {
  if (role === 'loop') return formula.at.at(-1) === 'exit_when';
  return formula === node?.when || role === 'route' || role === 'exit' || role === 'expectation';
}

export function* sitesOf(graph: Graph): Iterable<Site> {
  for (const formula of graph.env.values()) yield { role: 'graph-env', formula };
  for (const node of nodesWhere(graph, mayHoldExpression)) {
    if (node.when) yield { role: 'guard', node, formula: node.when };
    if (node.forEach) yield { role: 'items', node, formula: node.forEach.items };
    for (const formula of node.env.values()) yield { role: 'node-env', node, formula };
    for (const formula of expressionsIn(node.body)) yield { role: 'body', node, formula };
    for (const formula of expressionsIn(node.gate)) yield { role: 'request', node, formula };
    yield* compensationSites(node);
  }
  for (const loop of graph.loops) {
    if (loop.exitWhen) yield { role: 'exit', loop, formula: loop.exitWhen };
    if (loop.progress) yield { role: 'progress', loop, formula: loop.progress };
  }
  for (const formula of graph.outputs?.values() ?? []) yield { role: 'output', formula };
  if (graph.control) yield* controlSites(graph, graph.control);
}

function mayHoldExpression({ when, forEach, env, body, gate, compensation }: GraphNode): unknown {
  return when ?? forEach ?? gate ?? compensation ?? (env.size > 0 || expressionsIn(body).length > 0);
}

function* compensationSites({ env, when, compensation: node }: GraphNode): Iterable<Site> {
  if (!node) return;
  if (node.when && node.when !== when) yield { role: 'compensation-env', node, formula: node.when };
  for (const [name, formula] of node.env) {
    if (formula !== env.get(name)) yield { role: 'compensation-env', node, formula };
  }
  for (const formula of expressionsIn(node.body)) yield { role: 'compensation-env', node, formula };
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

/** The variables that any node or compensation makes secret. */
export function secretsIn(graph: Graph): string[] {
  return workWhere(graph, (node) => secretsNamedBy(node).length > 0).flatMap(secretsNamedBy);
}

/** The names of the sensitive fields, and `inputs.NAME` for each sensitive input. */
export function sensitiveNamesIn({ fields, inputs }: Graph): string[] {
  return [
    ...[...fields.values()].filter(({ sensitive }) => sensitive).map(({ name }) => name),
    ...[...inputs.values()].filter(({ sensitive }) => sensitive).map(({ name }) => `inputs.${name}`),
  ];
}
