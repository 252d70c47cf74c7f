// The `run` kind: a shell script.
import type { Path } from '../../base/diagnostics.js';
import * as is from '../shape/values.js';
import type { BodyKind } from './index.js';

export interface ShellBody {
  kind: 'run';
  at: Path;
  command: string;
  /** Absent for the default shell. */
  shell?: string;
}

const schema = is.optional(is.looseText, 'A shell script, run as a workflow step would be.');

export const runKind: BodyKind<ShellBody, typeof schema> = {
  label: 'run',
  isProcess: true,
  schema,
  read: (command, { at, shell }) => ({ kind: 'run', at, command, shell }),
  expressions: () => ({}),
  code: ({ command }) => command,
};
