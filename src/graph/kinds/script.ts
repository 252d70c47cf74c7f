// The `script` kind: JavaScript, written in the graph or in a module.
import * as z from 'zod/mini';
import type { Path } from '../../base/diagnostics.js';
import * as is from '../shape/values.js';
import type { BodyKind } from './index.js';

export interface ScriptBody {
  kind: 'script';
  at: Path;
  source: { code: string } | { file: string };
}

const moduleFile = z.strictObject({ file: is.required(is.text, 'A module whose default export is called.') });

const schema = is.optional(
  is.worded(z.union([is.text, moduleFile]), { expected: 'JavaScript or { file: path }' }),
  'JavaScript: the body of an async function, or { file: path }.',
);

export const scriptKind: BodyKind<ScriptBody, typeof schema> = {
  label: 'script',
  isProcess: true,
  schema,
  read: (given, { at }) => ({
    kind: 'script',
    at,
    source: typeof given === 'string' ? { code: given } : { file: given.file ?? '' },
  }),
  expressions: () => ({}),
  code: ({ source }) => ('code' in source ? source.code : ''),
};
