import fs from 'node:fs';
import { messageOf } from '../base/errors.js';

/** How a body is run. */
export interface ProcessCommand {
  program: string;
  args: string[];
  /** Why a body that exited with this code has failed, if it has. */
  failureAt(exitCode: number): string | undefined;
}

export function checkVariables(variables: ReadonlyMap<string, string>): void {
  for (const [name, value] of variables) {
    if (name.includes('\0') || value.includes('\0')) {
      throw new Error(
        `the variable ${name} holds a NUL character, which no environment can; read it from $GRAPHGATE_STATE`,
      );
    }
  }
}

export function checkFolder(folder: string): void {
  const stats = fs.statSync(folder, { throwIfNoEntry: false });
  if (stats?.isDirectory()) return;
  throw new Error(`the working directory ${folder} ${stats ? 'is not a folder' : 'does not exist'}`);
}

export function explainSpawnError(
  error: unknown,
  program: string,
  variables: ReadonlyMap<string, string>,
): string {
  const { code } = error as NodeJS.ErrnoException;
  const unexpanded = /\$\{?PATH\b\}?/.exec(variables.get('PATH') ?? '')?.[0];
  if (code === 'ENOENT' && unexpanded)
    return `"${program}" was not found, because PATH holds the text ${unexpanded} and not its value; in "env", write \${{ env.PATH }}`;
  if (code === 'ENOENT' && !variables.get('PATH')?.includes(process.env.PATH ?? '') && !/[\\/]/.test(program))
    return `the shell "${program}" was not found on this node's own PATH; to add to the inherited one, include \${{ env.PATH }}`;
  if (code === 'ENOENT')
    return `the shell "${program}" was not found; install it, or choose another with "shell"`;
  if (code === 'EACCES') return `the shell "${program}" may not be run: permission denied`;
  if (code !== 'E2BIG') return `could not start "${program}": ${messageOf(error)}`;
  const [name, bytes] = [...variables]
    .map(([name, value]) => [name, Buffer.byteLength(value)] as const)
    .reduce((largest, next) => (next[1] > largest[1] ? next : largest));
  return (
    `the variable ${name} (${bytes} bytes) makes the environment too large for the operating system's limit; ` +
    'read large values from the JSON file $GRAPHGATE_STATE'
  );
}
