import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../base/errors.js';
import {
  type Json,
  type JsonObject,
  asText,
  asType,
  describeType,
  ownValue,
  standsFor,
} from '../base/json.js';
import { TOO_LONG, isKeptNumeral, isTooLong, readsBack } from '../base/numbers.js';
import { didYouMean, nearestName } from '../base/text.js';
import type { Graph, Input, Policy } from './model.js';

type Declared = Omit<Input, 'at'>;

interface Resolved {
  values: JsonObject;
  problems: string[];
}

/** Every input's value, typed, with defaults filled in. */
export function resolveInputs(graph: Graph, given: JsonObject): JsonObject {
  const { values, problems } = resolveAll(graph.inputs, given, 'input', 'graph');
  if (problems.length > 0) throw new UserError(problems.join('\n'));
  return values;
}

/** What a journal may hold for an action input that was empty or null. */
const BLANKS: readonly Json[] = [null, '', 'null', 'Null', 'NULL', '~'];

/**
 * The inputs for which `given` differs from what a run began with. Throws a UserError if one is not valid.
 * A journal may hold 3.1 for `3.10`, or a blank for what was not given. Its run goes on with those values.
 */
export function changedInputs(graph: Graph, given: JsonObject, recorded: JsonObject): string[] {
  const isSame = (input: Input): boolean => {
    const [offered, then] = [ownValue(given, input.name), ownValue(recorded, input.name)];
    const now = offered === undefined ? input.default : offered;
    if (then === undefined) return false;
    if (offered === undefined && BLANKS.includes(then)) return true;
    if (now === undefined) return false;
    const isSameNumber = typeof then === 'number' && now === String(then);
    return isSameNumber || standsFor(now, then) || standsFor(typedValue(input, now), then);
  };
  const same = new Set([...graph.inputs.values()].filter(isSame).map(({ name }) => name));
  const differs = ([name]: [string, unknown]) => !same.has(name);
  const rest = { ...graph, inputs: new Map([...graph.inputs].filter(differs)) };
  return Object.keys(resolveInputs(rest, Object.fromEntries(Object.entries(given).filter(differs))));
}

/** As `resolveInputs`, for what an approval supplies, where names may be in any letter case. */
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

function typedValue({ type, keepsNumerals }: Declared, given: Json): Json | undefined {
  if (keepsNumerals && typeof given === 'string' && isKeptNumeral(given.trim())) return given.trim();
  const isBare = typeof given === 'number' || typeof given === 'boolean';
  return asType(isBare && type === 'string' ? asText(given) : given, type, readsBack);
}

function resolve(input: Declared, given: Json | undefined): { value: Json } | { problem: string } {
  if (given === undefined) {
    return input.default === undefined
      ? { problem: 'is required, but was not given' }
      : { value: input.default };
  }
  const value = typedValue(input, given);
  if (value === undefined) {
    if (input.type === 'number' && isTooLong(given)) return { problem: `${TOO_LONG}; declare it a string` };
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
