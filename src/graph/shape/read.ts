// Reads a tree against a schema. Zod judges single values; maps and lists are walked here, so that one bad
// value costs only itself and a key such as `__proto__` is kept.
import * as z from 'zod/mini';
import type { Fault, Path, Place } from '../finding.js';
import { didYouMean } from '../suggestion.js';
import { toJson } from '../syntax/tree.js';
import type { Mapping, Tree } from '../syntax/tree.js';
import { intendedKey, isFreeKey } from './unknown-key.js';
import { type Wording, wording } from './values.js';

type Schema = z.core.$ZodType;

/** What is left of a value once its bad parts are gone. A bad value leaves its key, holding undefined. */
export type Salvaged<T> = T extends (infer Item)[]
  ? (Salvaged<Item> | undefined)[]
  : T extends object
    ? string extends keyof T
      ? Map<string, Salvaged<T[keyof T]> | undefined>
      : { [Key in keyof T]?: Salvaged<T[Key]> }
    : T;

export interface Reading {
  text: string;
  faults: Fault[];
  /** An unknown key is a warning and is ignored, unless it stands in for a required one. */
  toleratesUnknownKeys?: boolean;
}

export function errorAt(place: Place, rule: string, message: string, fix?: string): Fault {
  return { rule, severity: 'error', message, place, ...(fix && { fix }) };
}

export function warningAt(place: Place, rule: string, message: string, fix?: string): Fault {
  return { ...errorAt(place, rule, message, fix), severity: 'warning' };
}

export function readShape<T extends Schema>(schema: T, tree: Tree, reading: Reading) {
  return read(schema, tree, [], reading) as Salvaged<z.output<T>> | undefined;
}

const factsBySchema = new WeakMap<Schema, Wording & { requiredKeys: string[] }>();

/** Worked out once, since every node of a graph is read against the same few schemas. */
function factsOf(schema: Schema) {
  let facts = factsBySchema.get(schema);
  if (!facts) {
    const { def } = (schema as z.core.$ZodTypes)._zod;
    const shape = def.type === 'object' ? def.shape : {};
    const requiredKeys = Object.keys(shape).filter((key) => shape[key]?._zod.def.type !== 'optional');
    factsBySchema.set(schema, (facts = { ...wording.get(schema), requiredKeys }));
  }
  return facts;
}

function read(schema: Schema, tree: Tree, at: Path, reading: Reading): unknown {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  const { asWritten, fewest = 0, judgedByLoader, requiredKeys } = factsOf(schema);
  if (asWritten && tree.kind === 'scalar' && tree.value !== null && typeof tree.value !== 'string') {
    // `3.10` would otherwise lose its last digit.
    const written = reading.text.slice(tree.start, tree.end);
    return typeof tree.value === 'number' ? written : String(tree.value);
  }
  if (def.type === 'unknown') return toJson(tree);
  if (def.type === 'optional') return read(def.innerType, tree, at, reading);
  if (def.type === 'nullable') return isNull(tree) ? null : read(def.innerType, tree, at, reading);
  if (def.type === 'union') {
    const option = def.options.find((candidate) => fits(candidate, tree));
    if (option) return read(option, tree, at, reading);
  } else if (def.type === 'object' && tree.kind === 'map') {
    return readKeys(def.shape, requiredKeys, tree, at, reading);
  } else if (def.type === 'record' && tree.kind === 'map') {
    return readNamed(def, tree, at, reading);
  } else if (def.type === 'array' && tree.kind === 'list') {
    if (tree.items.length < fewest) return void reading.faults.push(tooFew(fewest, at));
    return tree.items.map((item, index) => read(def.element, item, [...at, index], reading));
  } else if (tree.kind === 'scalar' && z.safeParse(schema, tree.value).success) {
    return tree.value;
  }
  if (!judgedByLoader) reading.faults.push(mismatch(schema, tree, at));
  return undefined;
}

function readKeys(
  shape: z.core.$ZodShape,
  requiredKeys: string[],
  map: Mapping,
  at: Path,
  reading: Reading,
): object {
  const values: Record<string, unknown> = {};
  for (const [key, { value }] of map.entries) {
    const schema = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (schema) values[key] = read(schema, value, [...at, key], reading);
    if (schema || isFreeKey(key)) continue;
    const known = Object.keys(shape);
    const meant = intendedKey(key, known);
    const fix = meant ? `did you mean "${meant}"?` : `the keys here are ${known.join(', ')}`;
    const message = `unknown key "${key}" in ${subject(at)}`;
    const fault = errorAt({ path: [...at, key], key: true }, 'unknown-key', message, fix);
    const absent = meant && !map.entries.has(meant) ? shape[meant] : undefined;
    const isTolerated = reading.toleratesUnknownKeys && (!absent || absent._zod.def.type === 'optional');
    reading.faults.push(isTolerated ? { ...fault, severity: 'warning' } : fault);
    // Taking it as meant spares the findings that would only follow from its absence.
    if (meant && absent && !isTolerated) {
      values[meant] = read(absent, value, [...at, key], { ...reading, faults: [] });
    }
  }
  for (const key of requiredKeys) {
    if (key in values) continue;
    reading.faults.push(errorAt({ path: at, key: true }, 'missing-key', `${subject(at)} needs "${key}"`));
  }
  return values;
}

function readNamed(
  def: z.core.$ZodRecordDef,
  map: Mapping,
  at: Path,
  reading: Reading,
): Map<string, unknown> {
  const values = new Map<string, unknown>();
  for (const [name, { value }] of map.entries) {
    const path = [...at, name];
    if (!z.safeParse(def.keyType, name).success) {
      const message = `"${name}" is not a valid name in ${subject(at)}`;
      const fix = `use ${expectation(def.keyType)}`;
      reading.faults.push(errorAt({ path, key: true }, 'bad-identifier', message, fix));
    }
    values.set(name, read(def.valueType, value, path, reading));
  }
  return values;
}

/** Whether the value is of the schema's type, whatever else is wrong with it. */
function fits(schema: Schema, tree: Tree): boolean {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  if (def.type === 'unknown') return true;
  if (def.type === 'union') return def.options.some((option) => fits(option, tree));
  if (tree.kind === 'map') return def.type === 'object' || def.type === 'record';
  if (tree.kind === 'list') return def.type === 'array';
  return typeof tree.value === (def.type === 'enum' ? 'string' : def.type);
}

function mismatch(schema: Schema, tree: Tree, at: Path): Fault {
  const rule = wording.get(schema)?.rule ?? (fits(schema, tree) ? 'bad-value' : 'wrong-type');
  const message = `${subject(at)} must be ${expectation(schema)}, but is ${describe(tree)}`;
  const word = tree.kind === 'scalar' && typeof tree.value === 'string' ? tree.value : undefined;
  return errorAt({ path: at }, rule, message, word && didYouMean(word, choicesOf(schema)));
}

function tooFew(fewest: number, at: Path): Fault {
  const message = `${subject(at)} needs at least ${fewest === 1 ? 'one item' : `${fewest} items`}`;
  return errorAt({ path: at }, 'bad-value', message);
}

function expectation(schema: Schema): string {
  const { type } = schema._zod.def;
  const expected = wording.get(schema)?.expected;
  if (expected) return expected;
  if (type === 'enum') return `one of ${choicesOf(schema).join(', ')}`;
  return type === 'array' ? 'a list' : 'a map';
}

function choicesOf(schema: Schema): string[] {
  return Array.from(schema._zod.values ?? [], String);
}

export function subject(at: Path): string {
  const steps = at.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`));
  return at.length === 0 ? 'the graph' : `"${steps.join('').slice(1)}"`;
}

function describe(tree: Tree): string {
  if (tree.kind !== 'scalar') return `a ${tree.kind}`;
  if (tree.value === null) return 'empty';
  const { value } = tree;
  return JSON.stringify(typeof value === 'string' && value.length > 40 ? `${value.slice(0, 40)}…` : value);
}

function isNull(tree: Tree): boolean {
  return tree.kind === 'scalar' && tree.value === null;
}
