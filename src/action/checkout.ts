// A comment's event names no commit, and its workflow may check out any: the default branch, the pull request's head
// or merge commit, or an older one. Only the workspace can say what such a run is about.
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { UserError } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import { ownRun } from '../github/runs/own-run.js';
import { type Graph, gatesOf } from '../graph/model.js';

function headIn(folder: string): string | undefined {
  // In a container job the workspace belongs to another user. A repository around the workspace is not its checkout.
  const { status, stdout } = spawnSync('git', ['-c', 'safe.directory=*', 'rev-parse', '--verify', 'HEAD'], {
    cwd: folder,
    env: { ...process.env, GIT_CEILING_DIRECTORIES: path.dirname(process.cwd()) },
    encoding: 'utf8',
  });
  return status === 0 ? stdout.trim() : undefined;
}

/** For a run that a comment started: the commit of the workspace, or else of the checkout that holds the graph. */
export function findCheckout(graph: Graph, graphFile: string, github: JsonObject): string | undefined {
  if (github.event_name !== 'issue_comment') return undefined;
  const commit = headIn('.') ?? headIn(path.dirname(graphFile));
  if (commit || gatesOf(graph).size === 0 || !ownRun(github).thread?.isPull) return commit;
  throw new UserError(
    'A comment on a pull request started this run, so its requests must name the commit that was checked out, ' +
      'but the workspace is not a git checkout. Use actions/checkout before this step, with git on PATH.',
  );
}

/** Approvals were given for the commit that the run began with, and a branch or merge ref may have moved since. */
export function checkSameCheckout(began: string | undefined, now: string | undefined): void {
  if (began === undefined || began === now) return;
  throw new UserError(
    `The run cannot be resumed: it began at commit ${began.slice(0, 7)}, and this attempt has checked out ` +
      `${now?.slice(0, 7) ?? 'none'}. Start a new run. To avoid this, give actions/checkout a commit as its "ref".`,
  );
}
