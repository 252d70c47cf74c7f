// The `function` kind: a function that a program gives to the library. A graph file has no key for it.
import type { Path } from '../../base/diagnostics.js';
import type { NodeKind } from './index.js';

export interface FunctionBody {
  kind: 'function';
  at: Path;
  /** The library declares the arguments, and calls the function in this process. */
  call: (...given: never[]) => unknown;
}

export const functionKind: NodeKind<FunctionBody> = {
  label: 'function',
  isProcess: false,
  expressions: () => ({}),
};
