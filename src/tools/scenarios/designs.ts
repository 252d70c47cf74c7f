// Lends a design what it lacks in order to be played.
import { typeForMerge } from '../../graph/fields.js';
import type { Field, Graph, GraphNode } from '../../graph/model.js';
import type { Scenario } from './schema.js';

/** A reducer that only a design knows is stood in for by what suits the field's type. */
function mergeable(field: Field): Field {
  if ((typeForMerge[field.merge] ?? field.type) === field.type) return field;
  return { ...field, merge: field.type === 'object' ? 'merge' : 'replace' };
}

/** The engine asks the runner only about nodes with a body, so a design's nodes are lent one. */
export function stubbable(graph: Graph, { stubs }: Scenario): Graph {
  if (!graph.control) return graph;
  const unbuilt = new Set(graph.control.unbuilt);
  const withBody = (node: GraphNode): GraphNode =>
    !node.body && !node.gate && (unbuilt.has(node.id) || node.writes.length > 0 || stubs?.has(node.id))
      ? { ...node, body: { kind: 'run', at: node.at, command: '' } }
      : node;
  return {
    ...graph,
    nodes: new Map([...graph.nodes].map(([id, node]) => [id, withBody(node)])),
    fields: new Map([...graph.fields].map(([name, field]) => [name, mergeable(field)])),
  };
}
