import { isDeepStrictEqual } from 'node:util';
import { type Json, type JsonObject, asText, asType, describeType, ownValue } from './json.js';
import type { Graph, Input, Policy } from './model.js';
import { Refusal } from './refusal.js';
import { didYouMean, nearestName } from './suggestion.js';

type Declared = Omit<Input, 'at'>;

interface Resolved {
  values: JsonObject;
  problems: string[];
}

/** Every input's value, typed, with defaults filled in. */
export function resolveInputs(graph: Graph, given: JsonObject): JsonObject {
  const { values, problems } = resolveAll(graph.inputs, given, 'input', 'graph');
  if (problems.length > 0) throw new Refusal(problems.join('\n'));
  return values;
}

/** The same for what an approval supplies, where names may be in any letter case. */
export function resolveFields(fields: Policy['fields'], given: JsonObject): Resolved {
  const spellings = new Map(fields.map(({ name }) => [name.toLowerCase(), name]));
  const respelt = new Map<string, Json>();
  const repeated = new Set<string>();
  for (const [written, value] of Object.entries(given)) {
    const name = spellings.get(written.toLowerCase()) ?? written;
    if (respelt.has(name)) repeated.add(`field "${name}" is given more than once`);
    respelt.set(name, value);
  }
  const declared = new Map(fields.map((field) => [field.name, field]));
  const { values, problems } = resolveAll(declared, Object.fromEntries(respelt), 'field', 'gate');
  return { values, problems: [...repeated, ...problems] };
}

/** Problems leave out given values, which may be secret. */
function resolveAll(
  declared: ReadonlyMap<string, Declared>,
  given: JsonObject,
  kind: string,
  owner: string,
): Resolved {
  const taken = `the ${owner} takes ${[...declared.keys()].join(', ') || `no ${kind}s`}`;
  const problems = Object.keys(given)
    .filter((name) => !declared.has(name))
    .map((name) => `unknown ${kind} "${name}"; ${didYouMean(name, declared) ?? taken}`);
  const values: [string, Json][] = [];
  for (const input of declared.values()) {
    const result = resolve(input, ownValue(given, input.name));
    if ('problem' in result) problems.push(`${kind} "${input.name}" ${result.problem}`);
    else values.push([input.name, result.value]);
  }
  return { values: Object.fromEntries(values), problems };
}

function resolve(input: Declared, given: Json | undefined): { value: Json } | { problem: string } {
  if (given === undefined) {
    return input.default === undefined
      ? { problem: 'is required, but was not given' }
      : { value: input.default };
  }
  const isBare = typeof given === 'number' || typeof given === 'boolean';
  const value = asType(isBare && input.type === 'string' ? asText(given) : given, input.type);
  if (value === undefined) {
    const form = {
      any: '',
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
