import type { DeclaredType, ValueType } from '../../base/json.js';
import { didYouMean } from '../../base/text.js';
import { fieldOf, mergeFaults, reducers, typeForMerge } from '../fields.js';
import type { Field, Input, Merge } from '../model.js';
import type { Loading } from './loading.js';
import type { Declaration } from './register.js';
import type { FieldText } from './schema.js';

const wordsForType: [ValueType, RegExp][] = [
  ['array', /^(array|list|set|sequence)($| of | ?[<[(].*[>\])]$)|^[\w.]+(\[\])+$/],
  ['object', /^(object|map|mapping|dict|dictionary|record)($| of | ?[<[(].*[>\])]$)/],
  ['string', /^(string|str|text)$/],
  ['number', /^(number|integer|int|float|double|decimal)$/],
  ['boolean', /^(boolean|bool)$/],
];

export function readFields(loading: Loading): Map<string, Field> {
  return new Map(Array.from(loading.fields.declared, ([name, field]) => [name, readField(field, loading)]));
}

export function inputsOf(fields: ReadonlyMap<string, Field>): Map<string, Input> {
  const initial = [...fields.values()].filter((field) => field.initial);
  return new Map(initial.map(({ name, at, description, type }) => [name, { name, at, description, type }]));
}

export function typeMeantBy(words = ''): DeclaredType {
  const plain = words.trim().toLowerCase();
  if (/\bor (null|none)$|\| ?(null|none)$/.test(plain)) return 'any';
  return wordsForType.find(([, pattern]) => pattern.test(plain))?.[0] ?? 'any';
}

function readField(declaration: Declaration<FieldText>, loading: Loading): Field {
  const { name, at, given } = declaration;
  const merge = readMerge(declaration, loading);
  const stated = typeMeantBy(given.type);
  const type = stated === 'any' ? ((merge && typeForMerge[merge]) ?? stated) : stated;
  // The format gives "union" no meaning, so a design may have its own.
  if (merge && (merge !== 'union' || loading.hasBodies)) {
    loading.faults.push(...mergeFaults({ name, at, type, merge }));
  }
  return { ...fieldOf({ name, at, type }, given, merge), initial: loading.needed(given.initial) ?? false };
}

function readMerge({ name, at, given }: Declaration<FieldText>, loading: Loading): Merge | undefined {
  if (given.merge !== 'reduce') return given.merge;
  const choices = 'sum, min, max, merge or union';
  if (given.reducer === undefined) {
    const message = `"${name}" has "merge: reduce" but no reducer`;
    loading.error({ path: [...at, 'merge'] }, 'reducer-missing', message, `add "reducer": ${choices}`);
    return undefined;
  }
  const reducer = reducers.find((known) => known === given.reducer);
  if (!reducer && loading.hasBodies) {
    const message = `"${name}" has the reducer "${given.reducer}", which graphgate cannot run`;
    const fix = didYouMean(given.reducer, [...reducers]) ?? `use ${choices}`;
    loading.error({ path: [...at, 'reducer'] }, 'unknown-reducer', message, fix);
  }
  return reducer;
}
