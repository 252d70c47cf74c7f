import { type Json, type JsonObject, asText, asType, ownValue } from '../base/json.js';
import type { Field, Graph } from '../graph/model.js';
import { sensitiveNamesIn } from '../graph/secrets.js';
import type { Redactor } from './redactor.js';

/** Teaches the redactor the sensitive inputs and fields that a run starts with. `inputs` may be as given. */
export function learnSensitive(graph: Graph, inputs: JsonObject, redactor: Redactor): void {
  const learn = (value: Json | undefined, type: Field['type']) => {
    if (value === undefined || value === null) return;
    redactor.add(asType(value, type) ?? (typeof value === 'object' ? value : asText(value)));
  };
  for (const name of sensitiveNamesIn(graph)) redactor.addField(name);
  for (const { name, type, sensitive, default: fallback } of graph.inputs.values()) {
    if (sensitive) learn(ownValue(inputs, name) ?? fallback, type);
  }
  for (const { name, type, sensitive, initial, default: fallback } of graph.fields.values()) {
    if (sensitive) learn(initial ? ownValue(inputs, name) : fallback, type);
  }
}
