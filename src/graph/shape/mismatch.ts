// Says how a value differs from what its schema expects.
import type * as z from 'zod/mini';
import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import { didYouMean } from '../../base/text.js';
import type { Tree } from '../parse/tree.js';
import { wording } from './values.js';

export type Schema = z.core.$ZodType;

export const definitionOf = (schema: Schema) => (schema as z.core.$ZodTypes)._zod.def;

/** Whether the value is of the schema's type, whatever else is wrong with it. */
export function fits(schema: Schema, tree: Tree): boolean {
  const def = definitionOf(schema);
  if (def.type === 'unknown') return true;
  if (def.type === 'union') return def.options.some((option) => fits(option, tree));
  if (tree.kind === 'map') return def.type === 'object' || def.type === 'record';
  if (tree.kind === 'list') return def.type === 'array';
  return typeof tree.value === (def.type === 'enum' ? 'string' : def.type);
}

export function mismatch(schema: Schema, tree: Tree, at: Path): Diagnostic {
  const rule = wording.get(schema)?.rule ?? (fits(schema, tree) ? 'bad-value' : 'wrong-type');
  const message = `${subject(at)} must be ${expectation(schema)}, but is ${describe(tree)}`;
  const word = tree.kind === 'scalar' && typeof tree.value === 'string' ? tree.value : undefined;
  const fix = (word && didYouMean(word, choicesOf(schema))) || mapForm(schema, tree, at);
  return errorAt({ path: at }, rule, message, fix);
}

/** Shows the map to write, where someone has guessed at a short form for it. */
function mapForm(schema: Schema, tree: Tree, at: Path): string | undefined {
  const def = definitionOf(schema);
  if (def.type !== 'object') return undefined;
  const key = at.at(-1);
  const value = tree.kind === 'scalar' ? tree.value : undefined;
  if (key === 'retry' && 'max_attempts' in def.shape) {
    const attempts = Number.isInteger(value) && Number(value) > 0 ? Number(value) : 3;
    return `write "retry: { max_attempts: ${attempts} }", which counts the first attempt too`;
  }
  if (key === 'approval' && 'approvers' in def.shape && at[0] === 'nodes' && typeof at[1] === 'string') {
    return value === false
      ? 'remove "approval" from a node that is not a gate'
      : 'write "approval: {}", or "approval: { approvers: [alice, bob] }" to say who may approve';
  }
  return undefined;
}

export function tooFew(fewest: number, at: Path): Diagnostic {
  const message = `${subject(at)} needs at least ${fewest === 1 ? 'one item' : `${fewest} items`}`;
  return errorAt({ path: at }, 'bad-value', message);
}

export function badName(schema: Schema, name: string, at: Path): Diagnostic {
  const message = `"${name}" is not a valid name in ${subject(at)}`;
  return errorAt({ path: [...at, name], key: true }, 'bad-identifier', message, `use ${expectation(schema)}`);
}

export function missingKey(key: string, at: Path): Diagnostic {
  return errorAt({ path: at, key: true }, 'missing-key', `${subject(at)} needs "${key}"`);
}

export function unknownKey(key: string, meant: string | undefined, known: string[], at: Path): Diagnostic {
  const fix = meant ? `did you mean "${meant}"?` : `the keys here are ${known.join(', ')}`;
  const message = `unknown key "${key}" in ${subject(at)}`;
  const place = { path: [...at, key], key: true, ...(meant && { intendedKey: meant }) };
  return errorAt(place, 'unknown-key', message, fix);
}

function expectation(schema: Schema): string {
  const { type } = definitionOf(schema);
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
