import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import type { Json } from '../../base/json.js';
import { fieldOf, mergeFaults, typeForMerge } from '../fields.js';
import type { Field, Merge } from '../model.js';
import { asDeclared, hasType, impliedType } from '../typed-value.js';
import type { FieldText } from './schema.js';

export function readField(name: string, given: FieldText, faults: Diagnostic[]): Field {
  const at = ['state', name];
  const merge = readMerge(name, given, faults);
  const needed = merge && typeForMerge[merge];
  let initial = given.default as Json | undefined;
  const type = given.type ?? needed ?? impliedType(initial) ?? 'string';
  if (initial !== undefined) initial = asDeclared(initial, type);
  if (merge) faults.push(...mergeFaults({ name, at, type, merge }));
  if (initial !== undefined && !hasType(initial, type, [...at, 'default'], faults)) initial = undefined;
  return { ...fieldOf({ name, at, type }, given, merge), default: initial };
}

function readMerge(name: string, given: FieldText, faults: Diagnostic[]): Merge | undefined {
  if ('merge' in given && !given.merge) return undefined;
  if (given.merge === 'reduce') {
    if (!('reducer' in given)) {
      const fix = 'add "reducer": sum, min, max, merge or union';
      const message = `"${name}" has "merge: reduce" but no reducer`;
      faults.push(errorAt({ path: ['state', name, 'merge'] }, 'reducer-missing', message, fix));
    }
    return given.reducer;
  }
  if (!given.reducer) return given.merge ?? 'replace';
  const message = `"${name}" has a reducer, which only "merge: reduce" uses`;
  faults.push(
    errorAt({ path: ['state', name, 'reducer'] }, 'unusable-merge', message, 'set "merge: reduce"'),
  );
  return undefined;
}
