// Turns the files, folders and globs that someone names into the files to look at.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import glob from 'fast-glob';
import micromatch from 'micromatch';
import { UserError, messageOf } from '../base/errors.js';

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

/** The folders, each ending in `/`, and the files under `folder` that git ignores. None outside a repository. */
function ignoredByGit(folder: string): string[] {
  // In a container job the checkout belongs to another user, so the one command that its config could start is off.
  const settings = ['-c', 'safe.directory=*', '-c', 'core.fsmonitor=false'];
  const { status, stdout } = spawnSync(
    'git',
    [...settings, 'ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'],
    { cwd: folder, encoding: 'utf8', maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'ignore'] },
  );
  const names = status === 0 ? stdout.split('\0').filter(Boolean) : [];
  // A folder that is itself ignored was asked for all the same.
  return names.includes('./') ? [] : names;
}

/** What a search that starts at each of `folders` leaves out. */
function skippedIn(folders: readonly string[]): { patterns: string[]; files: Set<string> } {
  const ignored = folders.flatMap((folder) =>
    ignoredByGit(folder).map((name) => path.posix.join(folder, name)),
  );
  const ignoredFolders = ignored.filter((name) => name.endsWith('/'));
  return {
    patterns: [
      ...folders.flatMap(unsearchedIn),
      ...ignoredFolders.map((name) => `${glob.escapePath(name)}**`),
    ],
    files: new Set(ignored.map((name) => path.resolve(name))),
  };
}

function inFolder(folder: string): string[] {
  const ownWorkflows = path.basename(path.resolve(folder)) === '.github' ? ['workflows/**'] : [];
  const ignored = new Set(ignoredByGit(folder));
  const ignoredFolders = [...ignored].flatMap((name) =>
    name.endsWith('/') ? `${glob.escapePath(name)}**` : [],
  );
  return glob
    .sync('**', {
      ...listing,
      cwd: folder,
      ignore: [...unsearchedIn('.'), ...ownWorkflows, ...ignoredFolders],
    })
    .filter((name) => graphName.test(name) && !ignored.has(name))
    .map((name) => path.join(folder, name));
}

/** A folder that matches is searched, as it would be had a shell expanded the pattern. */
function matching(pattern: string): string[] {
  const skipped = skippedIn(glob.generateTasks(pattern).map(({ base }) => base));
  const takesAnyName = pattern.endsWith('*');
  const searched = new Set<string>();
  const matches = glob.sync(pattern, { ...listing, ignore: skipped.patterns, objectMode: true });
  return matches.flatMap(({ path: match, dirent }) => {
    if (skipped.files.has(path.resolve(match))) return [];
    if (!dirent.isDirectory()) return !takesAnyName || graphName.test(match) ? [path.normalize(match)] : [];
    // The search of its parent has covered it.
    return searched.add(match).has(path.posix.dirname(match)) ? [] : inFolder(match);
  });
}

/** In a glob, Windows' separator would be an escape. */
const asPattern = (target: string) => target.replaceAll(path.sep, '/');

/** Parts the targets to look at from each `!pattern`, which leaves out what it matches wherever it stands. */
export function splitTargets(given: readonly string[]): {
  targets: string[];
  isExcluded: (file: string) => boolean;
} {
  const isExclusion = (target: string) => /^!(?!\()./.test(target) && !statOf(target);
  const targets = given.filter((target) => !isExclusion(target));
  if (targets.length === 0)
    throw new UserError(`${given.join(' ')} only leaves files out. Name a folder too, such as "."`);
  const fromHere = (name: string) => asPattern(path.relative('.', name)) || '.';
  const patterns = given.filter(isExclusion).flatMap((target) => {
    const pattern = fromHere(target.slice(1));
    const literal = statOf(pattern) ? glob.escapePath(pattern) : pattern;
    return [literal, `${literal}/**`];
  });
  return { targets, isExcluded: (file) => micromatch.isMatch(fromHere(file), patterns, { dot: true }) };
}

/** What exists is taken as it is spelt, even if it looks like a glob. */
export function graphFilesAt(target: string, kind: 'graphs' | 'scenarios' = 'graphs'): GraphFile[] {
  const stat = statOf(target);
  const pattern = asPattern(target);
  const isSearch = stat ? stat.isDirectory() : target !== '' && glob.isDynamicPattern(pattern);
  if (!isSearch) return [entryOf(target, true)];
  try {
    return [...new Set(stat ? inFolder(target) : matching(pattern))]
      .filter((file) => scenarioName.test(file) === (kind === 'scenarios') && statOf(file)?.isFile())
      .sort()
      .map((file) => entryOf(file, false));
  } catch (error) {
    throw new UserError(`cannot search ${target}: ${messageOf(error)}`);
  }
}
