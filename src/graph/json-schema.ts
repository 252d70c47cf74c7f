// Users' own JSON Schemas.
import type { Ajv, ErrorObject, Options } from 'ajv';
import { isObject, type Json } from './json.js';
import { ajvDraft2020, ajvDraft7 } from './lazy-ajv.cjs';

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

/** Throws what is wrong with the schema itself. */
export function compileSchema(schema: Json): SchemaCheck {
  if (!isObject(schema)) throw new Error('it must be a map, such as { type: object }');
  // Its check would be a promise, which counts as a pass.
  if ('$async' in schema) throw new Error('"$async" is not a keyword of JSON Schema');
  const validate = compilerFor(schema.$schema).compile(schema);
  return (value) => (validate(value) ? undefined : (validate.errors ?? []).map(describe).join('; '));
}

function describe({ instancePath, message, params }: ErrorObject): string {
  const detail: unknown = params.allowedValues ?? params.additionalProperty;
  return `${instancePath || 'the value'} ${message}${detail === undefined ? '' : `: ${JSON.stringify(detail)}`}`;
}
