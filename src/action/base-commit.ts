// Reads graphs as they were at a pull request's base, from the checkout alone.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import glob from 'fast-glob';
import { MAX_FILE_BYTES } from '../graph/limits.js';
import { loadGraph, loadGraphFile } from '../graph/load.js';
import { headCommit } from '../session/git-context.js';
import { splitTargets } from '../session/graph-files.js';
import { isComparable } from '../tools/diff/diff.js';
import type { Revision, Revisions } from '../tools/diff/summary.js';
import { githubContext } from './github-context.js';

const BASE_IS_MISSING =
  'Changes are not shown, as the base commit is not in the checkout: give `actions/checkout` `fetch-depth: 0`.';
const HEAD_IS_MISSING =
  'Changes are not shown, as the checkout is the base commit: validate on `pull_request`.';

class Unread extends Error {}

function git(...args: string[]): string {
  // In a container job the checkout belongs to another user. A partial clone would fetch what it lacks.
  const { status, stdout } = spawnSync('git', ['-c', 'safe.directory=*', ...args], {
    encoding: 'utf8',
    env: { ...process.env, GIT_NO_LAZY_FETCH: '1', GIT_ALLOW_PROTOCOL: '' },
    maxBuffer: 2 * MAX_FILE_BYTES,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  if (status !== 0) throw new Unread();
  return stdout;
}

function baseOfPullRequest(): string | undefined {
  const event = githubContext(process.env).event as { pull_request?: { base?: { sha?: unknown } } } | null;
  const sha = event?.pull_request?.base?.sha;
  return typeof sha === 'string' && /^[\da-f]{40,64}$/.test(sha) ? sha : undefined;
}

function revisionOf(file: string, base: string): Revision[] {
  const tracked = path.relative(process.cwd(), fs.realpathSync(file)).replaceAll(path.sep, '/');
  const existed = git('ls-tree', base, '--', `:(literal)${tracked}`) !== '';
  const old = existed ? loadGraph(file, git('show', `${base}:./${tracked}`)) : undefined;
  const now = loadGraphFile(file);
  return old?.source.text === now.source.text ? [] : [{ file, old, now }];
}

function deletedAt(given: readonly string[], base: string): Revision[] {
  const { targets, isExcluded } = splitTargets(given);
  const pathspecs = targets.flatMap((target) => [
    `:(literal)${target}`,
    ...glob
      .generateTasks(target)
      .flatMap(({ positive }) => positive.flatMap((one) => [`:(glob)${one}`, `:(glob)${one}/**`])),
  ]);
  return git(
    'diff',
    '--name-only',
    '--diff-filter=D',
    '--no-renames',
    '--relative',
    '-z',
    base,
    '--',
    ...pathspecs,
  )
    .split('\0')
    .filter((file) => /\.(ya?ml|json)$/i.test(file) && !isExcluded(file))
    .map((file) => ({ file, old: loadGraph(file, git('show', `${base}:./${file}`)) }))
    .filter(({ old }) => isComparable(old));
}

/** Undefined unless the event is about a pull request. */
export function revisionsSinceBase(
  targets: readonly string[],
  files: readonly string[],
): Revisions | undefined {
  const base = baseOfPullRequest();
  if (!base) return undefined;
  if (process.env.GITHUB_EVENT_NAME === 'pull_request_target' && headCommit() === base)
    return HEAD_IS_MISSING;
  let problem = BASE_IS_MISSING;
  try {
    git('cat-file', '-e', `${base}^{tree}`);
    problem =
      'Changes are not shown, as git cannot read these paths at the base commit: keep them inside the repository, and check it out with no `filter`.';
    return [...deletedAt(targets, base), ...files.flatMap((file) => revisionOf(file, base))];
  } catch (error) {
    if (error instanceof Unread) return problem;
    throw error;
  }
}
