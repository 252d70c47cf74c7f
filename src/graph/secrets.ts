import { secretsNamedBy } from './agent.js';
import type { Graph, GraphNode } from './model.js';

/** The variables that any node or compensation makes secret. */
export function secretsIn({ nodes }: Graph): string[] {
  const names: string[] = [];
  const collect = (node: GraphNode): void => {
    secretsNamedBy(node).forEach((name) => names.push(name));
    if (node.compensation) collect(node.compensation);
  };
  nodes.forEach(collect);
  return names;
}
