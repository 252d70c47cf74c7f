import { secretsNamedBy } from './agent.js';
import { workWhere } from './compensation.js';
import type { Graph } from './model.js';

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
