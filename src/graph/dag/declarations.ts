// Inputs and state fields.
import { isDeepStrictEqual } from 'node:util';
import type { Fault, Path } from '../finding.js';
import { describeType, typeOf } from '../json.js';
import type { Json, ValueType } from '../json.js';
import type { Field, Input, Merge } from '../model.js';
import { errorAt } from '../shape/read.js';
import type { FieldText, InputText } from './schema.js';

const typeForMerge: Partial<Record<Merge, ValueType>> = {
  append: 'array',
  union: 'array',
  merge: 'object',
  sum: 'number',
  min: 'number',
  max: 'number',
};

export function readInput(name: string, given: InputText, faults: Fault[]): Input {
  const at = ['inputs', name];
  const choices = given.enum as Json[] | undefined;
  let fallback = given.default as Json | undefined;
  const type = given.type ?? impliedType(fallback ?? choices?.[0]) ?? 'string';
  const allowed = choices?.filter((choice, index) => hasType(choice, type, [...at, 'enum', index], faults));
  if (choices?.length === 0) {
    faults.push(errorAt({ path: [...at, 'enum'] }, 'bad-value', `the enum of "${name}" allows no value`));
  }
  if (fallback !== undefined && !hasType(fallback, type, [...at, 'default'], faults)) fallback = undefined;
  if (fallback !== undefined && allowed?.length && !allowed.some((one) => isDeepStrictEqual(one, fallback))) {
    const message = `the default of "${name}" is not in its enum`;
    faults.push(errorAt({ path: [...at, 'default'] }, 'bad-value', message));
  }
  return { name, at, description: given.description, type, default: fallback, enum: allowed };
}

export function readField(name: string, given: FieldText, faults: Fault[]): Field {
  const at = ['state', name];
  const merge = readMerge(name, given, faults);
  const needed = merge && typeForMerge[merge];
  let initial = given.default as Json | undefined;
  const type = given.type ?? needed ?? impliedType(initial) ?? 'string';
  if (needed && needed !== type) {
    const message = `"${merge}" works on ${describeType(needed)}, but "${name}" is ${describeType(type)}`;
    const path = [...at, merge === 'append' ? 'merge' : 'reducer'];
    faults.push(errorAt({ path }, 'unusable-merge', message, `use "type: ${needed}", or another merge`));
  }
  if (initial !== undefined && !hasType(initial, type, [...at, 'default'], faults)) initial = undefined;
  return {
    name,
    at,
    description: given.description,
    type,
    // A broken merge stands in as one that takes any writers, so that they are not reported as well.
    merge: merge ?? 'append',
    sensitive: given.sensitive ?? false,
    default: initial,
  };
}

function readMerge(name: string, given: FieldText, faults: Fault[]): Merge | undefined {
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

function impliedType(value: Json | undefined): ValueType | undefined {
  const type = typeOf(value ?? null);
  return type === 'null' ? undefined : type;
}

function hasType(value: Json, type: ValueType, path: Path, faults: Fault[]): boolean {
  const actual = typeOf(value);
  if (actual === type) return true;
  const role = path[2] === 'enum' ? 'each enum value' : 'the default';
  const message = `${role} of "${path[1]}" must be ${describeType(type)}, but this is ${describeType(actual)}`;
  const fix = type === 'string' && typeof value !== 'object' ? 'put it in quotes' : undefined;
  faults.push(errorAt({ path }, 'wrong-type', message, fix));
  return false;
}
