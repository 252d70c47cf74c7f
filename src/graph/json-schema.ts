// Compiles the JSON Schemas that users write for an agent's output and tools. Ajv is loaded on first use.
import type { Ajv, ErrorObject, Options, ValidateFunction } from 'ajv';
import { type Json, type JsonObject, isObject } from '../base/json.js';
import { TOO_LONG, declaredNumber, isKeptNumeral } from '../base/numbers.js';
import { ajvDraft2020, ajvDraft7 } from './lazy-ajv.cjs';
import { anyValue } from './shape/values.js';

/** A JSON Schema in a graph file. A numeral in it, such as `1.0`, is always read as a number. */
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

function compileValidator(schema: Json): ValidateFunction {
  if (!isObject(schema)) throw new Error('it must be a map, such as { type: object }');
  // Ajv would then return a promise, which is truthy, so every value would pass.
  if ('$async' in schema) throw new Error('"$async" is not a keyword of JSON Schema');
  const isDraft7 = typeof schema.$schema === 'string' && schema.$schema.includes('draft-07');
  const compiler = isDraft7 ? (draft7 ??= ajvDraft7(OPTIONS)) : (draft2020 ??= ajvDraft2020(OPTIONS));
  return compiler.compile(schema);
}

/** Throws if the schema itself is not valid. The result says how a value breaks the schema, if it does. */
export function compileSchema(schema: Json): (value: Json) => string | undefined {
  const validate = compileValidator(schema);
  return (value) => (validate(value) ? undefined : (validate.errors ?? []).map(describe).join('; '));
}

/** Converts numerals that were kept as text to numbers, in place, wherever the schema refuses them as text. */
export function withDeclaredNumbers(schema: Json, value: Json): { value: Json } | { problem: string } {
  const validate = compileValidator(schema);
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
