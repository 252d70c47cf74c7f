// The declaration of a value that someone supplies: a run's input, or a field of an approval.
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod/mini';
import { type Diagnostic, type Path, errorAt } from '../base/diagnostics.js';
import { type Json, type ValueType, describeType, typeOf, valueTypes } from '../base/json.js';
import { TOO_LONG, declaredNumber, isKeptNumeral, isTooLong } from '../base/numbers.js';
import type { Input } from './model.js';
import type { PartiallyParsed } from './shape/read.js';
import * as is from './shape/values.js';

export const input = z.strictObject({
  description: is.optional(is.prose, 'What it is for, in words.'),
  type: is.optional(
    z.enum(valueTypes),
    'Left out, it is the type of the default or the enum, or else string.',
  ),
  default: is.optional(is.anyValue, 'The value when none is given. Without a default, a value is required.'),
  enum: is.optional(z.array(is.anyValue), 'The only values allowed.'),
});

/** A gate's fields cannot be sensitive, since approvers type them into comments. */
export const graphInput = z.extend(input, {
  sensitive: is.optional(is.flag, 'The value is a secret: redact it in all that is printed or posted.'),
});

type InputText = PartiallyParsed<z.output<typeof graphInput>>;

export function readInput(name: string, given: InputText, at: Path, faults: Diagnostic[]): Input {
  const written = [given.default, ...(given.enum ?? [])] as (Json | undefined)[];
  // In `enum: [3.9, 3.10]`, the one that stays text makes text of the other.
  const hasNumerals = written.some(isKeptNumeral);
  const implied = impliedType(written[0] ?? written[1]) ?? 'string';
  const type = given.type ?? (implied === 'number' && hasNumerals ? 'string' : implied);
  const typed = (value: Json) =>
    type === 'string' && hasNumerals && typeof value === 'number' ? String(value) : asDeclared(value, type);
  const choices = (given.enum as Json[] | undefined)?.map(typed);
  let fallback = written[0] === undefined ? undefined : typed(written[0]);
  const allowed = choices?.filter((choice, index) => hasType(choice, type, [...at, 'enum', index], faults));
  if (choices?.length === 0) {
    faults.push(errorAt({ path: [...at, 'enum'] }, 'bad-value', `the enum of "${name}" allows no value`));
  }
  if (fallback !== undefined && !hasType(fallback, type, [...at, 'default'], faults)) fallback = undefined;
  if (fallback !== undefined && allowed?.length && !allowed.some((one) => isDeepStrictEqual(one, fallback))) {
    const message = `the default of "${name}" is not in its enum`;
    faults.push(errorAt({ path: [...at, 'default'] }, 'bad-value', message));
  }
  const { description, sensitive } = given;
  const declared: Input = { name, at, description, type, default: fallback, enum: allowed };
  if (sensitive) declared.sensitive = true;
  if (type === 'number' && !given.type) declared.keepsNumerals = true;
  return declared;
}

/** A numeral that a file kept as text is a number after all, where the type says so. */
export function asDeclared(value: Json, type: ValueType): Json {
  return type === 'number' && isKeptNumeral(value) ? (declaredNumber(value) ?? value) : value;
}

export function impliedType(value: Json | undefined): ValueType | undefined {
  const type = typeOf(value ?? null);
  return type === 'null' ? undefined : type;
}

export function hasType(value: Json, type: ValueType, path: Path, faults: Diagnostic[]): boolean {
  const actual = typeOf(value);
  if (actual === type) return true;
  const [role, name] =
    path.at(-1) === 'default' ? ['the default', path.at(-2)] : ['each enum value', path.at(-3)];
  if (type === 'number' && isTooLong(value)) {
    faults.push(errorAt({ path }, 'bad-value', `${role} of "${name}" ${TOO_LONG}`, 'use "type: string"'));
    return false;
  }
  const message = `${role} of "${name}" must be ${describeType(type)}, but this is ${describeType(actual)}`;
  const fix = type === 'string' && typeof value !== 'object' ? 'put it in quotes' : undefined;
  faults.push(errorAt({ path }, 'wrong-type', message, fix));
  return false;
}
