// What the fields of both forms share: the ways in which a write meets the value, and the type that each works on.
import { type Diagnostic, errorAt } from '../base/diagnostics.js';
import { type ValueType, describeType } from '../base/json.js';
import type { Field, Merge } from './model.js';

export const mergeWords = ['replace', 'append', 'reduce', 'reject-conflict'] as const;
export const reducers = ['sum', 'min', 'max', 'merge', 'union'] as const;

export const typeForMerge: Partial<Record<Merge, ValueType>> = {
  append: 'array',
  union: 'array',
  merge: 'object',
  sum: 'number',
  min: 'number',
  max: 'number',
};

/** A merge that cannot be applied stands in as one that takes any writers, so that they are not reported as well. */
export function fieldOf(
  { name, at, type }: Pick<Field, 'name' | 'at' | 'type'>,
  {
    description,
    sensitive = false,
    persist = true,
  }: Partial<Pick<Field, 'description' | 'sensitive' | 'persist'>>,
  merge: Merge = 'append',
): Field {
  return { name, at, description, type, merge, sensitive, persist, initial: false };
}

export function mergeFaults({
  name,
  at,
  type,
  merge,
}: Pick<Field, 'name' | 'at' | 'type' | 'merge'>): Diagnostic[] {
  const needed = typeForMerge[merge];
  if (!needed || needed === type) return [];
  const message = `"${merge}" works on ${describeType(needed)}, but "${name}" is ${describeType(type)}`;
  const path = [...at, merge === 'append' ? 'merge' : 'reducer'];
  return [errorAt({ path }, 'unusable-merge', message, `use "type: ${needed}", or another merge`)];
}
