import { win32 } from 'node:path';
import { type Fault, type Path, errorAt } from './finding.js';
import * as is from './shape/values.js';
import { readNames } from './work.js';

export const filePatterns = is.worded(is.oneOrMany(is.text), { expected: 'a pattern or a list of patterns' });

export const modifies = is.optional(
  filePatterns,
  'Pinned files that the node is meant to change, as signing does. They are pinned anew after it.',
);

export function readPatterns(
  given: Parameters<typeof readNames>[0],
  at: Path,
  faults: Fault[],
): string[] | undefined {
  if (given === undefined) return undefined;
  return readNames(given, at).flatMap(({ name, at: path }) => {
    const problem = problemWith(name);
    if (!problem) return [name];
    const fix = 'write a fixed pattern for files inside the folder where graphgate is started';
    faults.push(errorAt({ path }, 'bad-pattern', `the pattern "${name}" ${problem}`, fix));
    return [];
  });
}

function problemWith(pattern: string): string | undefined {
  if (pattern.includes('${{')) return 'holds ${{ }}, which is not evaluated here, so it would match nothing';
  const path = pattern.replace(/^!+/, '');
  // Windows' idea of absolute takes in that of POSIX.
  if (win32.isAbsolute(path) || /^\{([^}]*,)?\//.test(path)) return 'is absolute';
  return path.split(/[/\\{},]/).includes('..') ? 'climbs out with ".."' : undefined;
}
