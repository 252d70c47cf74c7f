// Turns the files, folders and globs that someone names into the files to look at.
import fs from 'node:fs';
import path from 'node:path';
import glob from 'fast-glob';
import { messageOf, Refusal } from '../graph/refusal.js';

export interface GraphFile {
  file: string;
  /** Equal for all the paths that lead to one file. */
  identity: string;
  /** Asked for by its own path, rather than come across. */
  named: boolean;
}

const graphName = /\.(ya?ml|json)$/i;
export const scenarioName = /\.test\.(ya?ml|json)$/i;
const unsearched = ['node_modules', '.git', '.graphgate', '.github/workflows'];
// Links are listed but not walked into, since one may lead back up.
const listing = { dot: true, onlyFiles: false, followSymbolicLinks: false };

/** Undefined for what cannot be reached. Opening it says why. */
function statOf(file: string): fs.BigIntStats | undefined {
  try {
    return fs.statSync(file, { bigint: true });
  } catch {
    return undefined;
  }
}

function entryOf(file: string, named: boolean): GraphFile {
  const stat = statOf(file);
  return { file, named, identity: stat?.ino ? `${stat.dev}:${stat.ino}` : path.resolve(file) };
}

function unsearchedIn(folder: string): string[] {
  return unsearched.map((name) => path.posix.join(glob.escapePath(folder), '**', name, '**'));
}

function inFolder(folder: string): string[] {
  const ownWorkflows = path.basename(path.resolve(folder)) === '.github' ? ['workflows/**'] : [];
  return glob
    .sync('**', { ...listing, cwd: folder, ignore: [...unsearchedIn('.'), ...ownWorkflows] })
    .filter((name) => graphName.test(name))
    .map((name) => path.join(folder, name));
}

/** A folder that matches is searched, as it would be had a shell expanded the pattern. */
function matching(pattern: string): string[] {
  const ignore = glob.generateTasks(pattern).flatMap(({ base }) => unsearchedIn(base));
  const takesAnyName = pattern.endsWith('*');
  return glob.sync(pattern, { ...listing, ignore, objectMode: true }).flatMap(({ path: match, dirent }) => {
    if (dirent.isDirectory()) return inFolder(match);
    return !takesAnyName || graphName.test(match) ? [path.normalize(match)] : [];
  });
}

/** What exists is taken as it is spelt, even if it looks like a glob. */
export function graphFilesAt(target: string, kind: 'graphs' | 'scenarios' = 'graphs'): GraphFile[] {
  const stat = statOf(target);
  // In a glob, Windows' separator would be an escape.
  const pattern = target.replaceAll(path.sep, '/');
  const isSearch = stat ? stat.isDirectory() : target !== '' && glob.isDynamicPattern(pattern);
  if (!isSearch) return [entryOf(target, true)];
  try {
    return [...new Set(stat ? inFolder(target) : matching(pattern))]
      .filter(
        (file) => scenarioName.test(file) === (kind === 'scenarios') && statOf(file)?.isFile() !== false,
      )
      .sort()
      .map((file) => entryOf(file, false));
  } catch (error) {
    throw new Refusal(`cannot search ${target}: ${messageOf(error)}`);
  }
}
