// Users' own JSON Schemas.
import type { Ajv, ErrorObject, Options, ValidateFunction } from 'ajv';
import { type Json, type JsonObject, isObject } from '../base/json.js';
import { TOO_LONG, declaredNumber, isKeptNumeral } from '../base/numbers.js';
import { ajvDraft2020, ajvDraft7 } from './lazy-ajv.cjs';
import { anyValue } from './shape/values.js';

/** A JSON Schema in a graph file. Its numbers are numbers however they are spelt. */
export const schemaValue = anyValue.clone();

/** A mistyped keyword is refused, since it would let everything through. */
const OPTIONS: Options = {
  strict: false,
  strictSchema: true,
  allowMatchingProperties: true,
  validateFormats: false,
  addUsedSchema: false,
  ownProperties: true,
  logger: false,
};

type Compiler = Pick<Ajv, 'compile'>;
let draft7: Compiler | undefined;
let draft2020: Compiler | undefined;

function compilerFor(dialect: Json | undefined): Compiler {
  if (typeof dialect === 'string' && dialect.includes('draft-07')) {
    return (draft7 ??= ajvDraft7(OPTIONS));
  }
  return (draft2020 ??= ajvDraft2020(OPTIONS));
}

/** Says how a value breaks the schema, if it does. */
export type SchemaCheck = (value: Json) => string | undefined;

function validatorOf(schema: Json): ValidateFunction {
  if (!isObject(schema)) throw new Error('it must be a map, such as { type: object }');
  // Its check would be a promise, which counts as a pass.
  if ('$async' in schema) throw new Error('"$async" is not a keyword of JSON Schema');
  return compilerFor(schema.$schema).compile(schema);
}

/** Throws what is wrong with the schema itself. */
export function compileSchema(schema: Json): SchemaCheck {
  const validate = validatorOf(schema);
  return (value) => (validate(value) ? undefined : (validate.errors ?? []).map(describe).join('; '));
}

/** Turns the numerals that were kept as text into numbers, in place, wherever the schema will not have them as text. */
export function withDeclaredNumbers(schema: Json, value: Json): { value: Json } | { problem: string } {
  const validate = validatorOf(schema);
  const root = { value };
  while (!validate(root.value)) {
    const errors = validate.errors ?? [];
    let problem = errors.map(describe).join('; ');
    const hasConverted = errors.some(({ instancePath }) => {
      const keys = `value${instancePath}`
        .split('/')
        .map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
      const key = keys.pop() ?? '';
      const parent = keys.reduce<JsonObject>((object, step) => object[step] as JsonObject, root);
      const numeral = parent[key];
      if (!isKeptNumeral(numeral)) return false;
      const number = declaredNumber(numeral);
      if (number === undefined) problem = `${instancePath || 'the value'} ${TOO_LONG}; declare it a string`;
      else parent[key] = number;
      return number !== undefined;
    });
    if (!hasConverted) return { problem };
  }
  return root;
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail: unknown = params.allowedValues ?? params.additionalProperty;
  return `${instancePath || 'the value'} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`;
}
