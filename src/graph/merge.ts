// The ways in which a write meets a field's value, and the type that each works on.
import type { Fault } from './finding.js';
import { type ValueType, describeType } from './json.js';
import type { Field, Merge } from './model.js';
import { errorAt } from './shape/read.js';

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

export function mergeFaults({
  name,
  at,
  type,
  merge,
}: Pick<Field, 'name' | 'at' | 'type' | 'merge'>): Fault[] {
  const needed = typeForMerge[merge];
  if (!needed || needed === type) return [];
  const message = `"${merge}" works on ${describeType(needed)}, but "${name}" is ${describeType(type)}`;
  const path = [...at, merge === 'append' ? 'merge' : 'reducer'];
  return [errorAt({ path }, 'unusable-merge', message, `use "type: ${needed}", or another merge`)];
}
