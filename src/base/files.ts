// Questions about paths, and about files that may be missing.
import fs from 'node:fs';
import path from 'node:path';
import { errorCode, tryOrUndefined } from './errors.js';

/** Calls `look`, and returns undefined if the file has meanwhile been removed or replaced by another kind. */
export function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (['ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL'].includes(errorCode(error))) return undefined;
    throw error;
  }
}

/** A file that cannot be read counts as absent. */
export const tryStat = (file: string) => tryOrUndefined(() => fs.statSync(file, { throwIfNoEntry: false }));

/** The path from `root` to `file`, with forward slashes, or undefined if that leads out of it. */
export function pathInside(root: string, file: string): string | undefined {
  const steps = path.relative(root, file).split(path.sep);
  return steps[0] === '..' || path.isAbsolute(steps.join(path.sep)) ? undefined : steps.join('/');
}
