// How a node's output becomes state.
import { type Json, type JsonObject, asType, describeType, isObject, ownValue } from '../../base/json.js';
import { TOO_LONG, isTooLong } from '../../base/numbers.js';
import type { Field, Graph, GraphNode, Merge } from '../../graph/model.js';
import type { NodeEnd, StateDelta } from '../events.js';
import type { NodeState } from '../flows/flow.js';
import { loopsAround } from '../flows/loop-run.js';
import type { Attempt } from '../ports.js';
import type { Run } from '../run.js';

const emptyValues: Partial<Record<Merge, Json>> = { append: [], union: [], merge: {}, sum: 0 };

export function initialState(graph: Graph, inputs: JsonObject): JsonObject {
  const fields = [...graph.fields.values()];
  const starts = fields.map(
    (field) =>
      [
        field.name,
        field.initial ? ownValue(inputs, field.name) : (field.default ?? emptyValues[field.merge]),
      ] as const,
  );
  return Object.fromEntries(starts.filter((start): start is [string, Json] => start[1] !== undefined));
}

function fieldsWrittenBy(graph: Graph, node: GraphNode): Field[] {
  return node.writes.flatMap(({ name }) => graph.fields.get(name) ?? []);
}

function suppliedFor(field: Field, output: Json | undefined): Json | undefined {
  return isObject(output) ? ownValue(output, field.name) : undefined;
}

export function sensitiveWritesOf(graph: Graph, node: GraphNode): Attempt['sensitiveIn'] {
  if (node.writes.length === 0) return undefined;
  const fields = fieldsWrittenBy(graph, node).filter((field) => field.sensitive);
  if (fields.length === 0) return undefined;
  return (output) =>
    fields.map((field) => {
      const supplied = suppliedFor(field, output) ?? null;
      return asType(supplied, field.type) ?? supplied;
    });
}

/** Why this output cannot be written, if it cannot. The value is not shown, since it may be sensitive. */
export function writeProblem(
  run: Run,
  { node, lane }: NodeState,
  output: Json | undefined,
): string | undefined {
  for (const field of fieldsWrittenBy(run.graph, node)) {
    const supplied = suppliedFor(field, output);
    if (supplied === undefined) return `it writes "${field.name}", but its output has no key of that name`;
    if (field.type === 'number' && isTooLong(supplied))
      return `it writes "${field.name}", but its output of that name is not a number that can be stored: it ${TOO_LONG}`;
    if (asType(supplied, field.type) === undefined) {
      return `it writes "${field.name}", but its output of that name is not ${describeType(field.type)}`;
    }
    if (field.merge === 'reject-conflict' && run.record.state.wasWritten(field.name, lane?.scopes)) {
      return `it writes "${field.name}", which is reject-conflict and has been written already`;
    }
  }
  return undefined;
}

/** Loops stand together in the order of nodes, so a later pass sorts after all of an earlier one. */
function orderOf(nodeState: NodeState): number[] {
  if (nodeState.lane) return [];
  const loops = loopsAround(nodeState).reverse();
  return [...loops.flatMap(({ rank, spending }) => [rank, spending.passes]), nodeState.rank];
}

function decisionAs(field: Field, decision: Json): Json {
  const status = isObject(decision) ? (decision.status ?? null) : null;
  if (field.type === 'boolean') return status === 'approved';
  if (field.type === 'array') return [decision];
  return field.type === 'string' ? status : decision;
}

/** A node that is assumed done has supplied nothing, and neither has a journal for a field that is not stored. */
export function writesOf(
  run: Run,
  nodeState: NodeState,
  { status, output, tolerated }: NodeEnd,
): StateDelta[] {
  const { id, gate, forEach } = nodeState.node;
  const counts = status === 'succeeded' || gate !== undefined || (tolerated && forEach !== undefined);
  if (output === undefined || !counts) return [];
  const [order, scope] = [orderOf(nodeState), nodeState.lane?.scopes.at(-1)];
  const outputs = forEach && Array.isArray(output) ? output : [output];
  return fieldsWrittenBy(run.graph, nodeState.node).flatMap((field) =>
    outputs.flatMap((one) => {
      const supplied = gate ? decisionAs(field, one) : suppliedFor(field, one);
      const value = supplied === undefined ? undefined : asType(supplied, field.type);
      if (value === undefined) return [];
      return [
        {
          type: 'state_delta',
          node: id,
          field: field.name,
          merge: field.merge,
          value,
          order,
          scope,
        } as const,
      ];
    }),
  );
}
