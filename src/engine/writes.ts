// How a node's output becomes state.
import { type Json, type JsonObject, asType, describeType, isObject, ownValue } from '../graph/json.js';
import type { Field, Graph, GraphNode, Merge } from '../graph/model.js';
import type { Attempt } from './ports.js';
import type { Flow } from './flow.js';
import type { Run } from './run.js';
import type { Step } from './step.js';

const emptyValues: Partial<Record<Merge, Json>> = { append: [], union: [], merge: {}, sum: 0 };

export function initialState(graph: Graph): JsonObject {
  const fields = [...graph.fields.values()];
  const starts = fields.map((field) => [field.name, field.default ?? emptyValues[field.merge]] as const);
  return Object.fromEntries(starts.filter((start): start is [string, Json] => start[1] !== undefined));
}

function fieldsWrittenBy(graph: Graph, node: GraphNode): Field[] {
  return node.writes.flatMap(({ name }) => graph.fields.get(name) ?? []);
}

function suppliedFor(field: Field, output: Json | undefined): Json | undefined {
  return isObject(output) ? ownValue(output, field.name) : undefined;
}

export function sensitiveWritesOf(graph: Graph, node: GraphNode): Attempt['sensitiveIn'] {
  const fields = fieldsWrittenBy(graph, node).filter((field) => field.sensitive);
  if (fields.length === 0) return undefined;
  return (output) =>
    fields.map((field) => {
      const supplied = suppliedFor(field, output) ?? null;
      return asType(supplied, field.type) ?? supplied;
    });
}

/** Why this output cannot be written, if it cannot. The value is not shown, since it may be sensitive. */
export function writeProblem(run: Run, node: GraphNode, output: Json | undefined): string | undefined {
  for (const field of fieldsWrittenBy(run.graph, node)) {
    const supplied = suppliedFor(field, output);
    if (supplied === undefined) return `it writes "${field.name}", but its output has no key of that name`;
    if (asType(supplied, field.type) === undefined) {
      return `it writes "${field.name}", but its output of that name is not ${describeType(field.type)}`;
    }
    if (field.merge === 'reject-conflict' && run.record.state.wasWritten(field.name)) {
      return `it writes "${field.name}", which is reject-conflict and has been written already`;
    }
  }
  return undefined;
}

export function writeState(step: Step, flow: Flow, unwritten: ReadonlySet<string>): void {
  const { node, rank } = flow;
  const { output } = step.run.record.node(node.id);
  for (const field of fieldsWrittenBy(step.run.graph, node)) {
    if (!unwritten.has(field.name)) continue;
    const value = asType(suppliedFor(field, output) ?? null, field.type) ?? null;
    step.emit({
      type: 'state_delta',
      node: node.id,
      field: field.name,
      merge: field.merge,
      value,
      order: [rank],
    });
  }
}
