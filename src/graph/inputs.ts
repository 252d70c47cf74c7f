import { isDeepStrictEqual } from 'node:util';
import { asText, asType, describeType, ownValue } from './json.js';
import type { Json, JsonObject } from './json.js';
import type { Graph, Input } from './model.js';
import { Refusal } from './refusal.js';
import { didYouMean, nearestName } from './suggestion.js';

/** Every input's value, typed, with defaults filled in. Messages leave out given values, which may be secret. */
export function resolveInputs(graph: Graph, given: JsonObject): JsonObject {
  const unknown = Object.keys(given).filter((name) => !graph.inputs.has(name));
  const problems = unknown.map((name) => `unknown input "${name}"; ${adviceOn(name, graph)}`);
  const values: [string, Json][] = [];
  for (const input of graph.inputs.values()) {
    const result = resolve(input, ownValue(given, input.name));
    if ('problem' in result) problems.push(`input "${input.name}" ${result.problem}`);
    else values.push([input.name, result.value]);
  }
  if (problems.length > 0) throw new Refusal(problems.join('\n'));
  return Object.fromEntries(values);
}

function resolve(input: Input, given: Json | undefined): { value: Json } | { problem: string } {
  if (given === undefined) {
    return input.default === undefined
      ? { problem: 'is required, but was not given' }
      : { value: input.default };
  }
  const isBare = typeof given === 'number' || typeof given === 'boolean';
  const value = asType(isBare && input.type === 'string' ? asText(given) : given, input.type);
  if (value === undefined) {
    const form = {
      string: '',
      number: '',
      boolean: ': true or false',
      object: ', as JSON',
      array: ', as JSON',
    };
    return { problem: `must be ${describeType(input.type)}${form[input.type]}` };
  }
  if (!input.enum || input.enum.some((choice) => isDeepStrictEqual(choice, value))) return { value };
  const choices = input.enum.map(asText);
  const nearest = typeof value === 'string' ? nearestName(value, choices) : undefined;
  return { problem: `must be one of ${choices.join(', ')}${nearest ? `; did you mean "${nearest}"?` : ''}` };
}

function adviceOn(name: string, graph: Graph): string {
  if (graph.inputs.size === 0) return 'the graph takes no inputs';
  return didYouMean(name, graph.inputs) ?? `the graph takes ${[...graph.inputs.keys()].join(', ')}`;
}
