// What a run starts with. It is copied, so that runs share nothing with each other or with their graph.
import { UserError } from '../base/errors.js';
import { type JsonObject, asType, describeType } from '../base/json.js';
import { resolveInputs } from '../graph/inputs.js';
import type { Field } from '../graph/model.js';
import type { Program } from './draft.js';
import { jsonView } from './json-view.js';
import type { InitialState, WorkflowState } from './types.js';

function stateOf(given: InitialState | undefined): WorkflowState {
  if (given instanceof Map) return new Map<string, unknown>(given);
  if (typeof (given ?? {}) !== 'object' || Array.isArray(given))
    throw new UserError('the state must be an object or a Map');
  return new Map(Object.entries(given ?? {}));
}

function startingFrom(field: Field, given: unknown): Field {
  if (given === undefined) return { ...field, default: structuredClone(field.default) };
  const value = asType(jsonView(given), field.type);
  if (value === undefined)
    throw new UserError(`the field "${field.name}" must be ${describeType(field.type)}`);
  return { ...field, default: value };
}

/** A graph file takes only its inputs. A built graph takes anything, and checks what it has declared. */
export function startOf({ graph, code }: Program, given: InitialState | undefined) {
  const state = stateOf(given);
  const offered = [...state].filter(
    ([name, value]) => value !== undefined && (!code || graph.inputs.has(name)),
  );
  const views: JsonObject = Object.fromEntries(offered.map(([name, value]) => [name, jsonView(value)]));
  const inputs = structuredClone(resolveInputs(graph, views));
  const fields = new Map(
    Array.from(graph.fields, ([name, field]) => [name, startingFrom(field, code && state.get(name))]),
  );
  for (const [name, value] of Object.entries(inputs)) state.set(name, structuredClone(value));
  return { state, inputs, fields };
}
