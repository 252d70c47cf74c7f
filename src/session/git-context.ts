import { spawnSync } from 'node:child_process';
import type { JsonObject } from '../base/json.js';
import type { Graph } from '../graph/model.js';
import { sitesOf } from '../graph/sites.js';

function git(...args: string[]): string | null {
  const { status, stdout } = spawnSync('git', args, {
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  return status === 0 ? stdout.trim() : null;
}

export function headCommit(): string | null {
  return git('rev-parse', '--verify', '--quiet', 'HEAD');
}

/** The `github` context of a local run. Asking git takes time, so a graph that never reads it gets none. */
export function gitContext(graph: Graph, commit?: string | null): JsonObject {
  const reads = [...sitesOf(graph)].flatMap(({ formula }) => formula.reads);
  if (!reads.some(({ context }) => context === 'github')) return {};
  const branch = git('symbolic-ref', '--quiet', '--short', 'HEAD');
  const tag = branch ? null : git('describe', '--tags', '--exact-match');
  const [, owner, name] =
    /([^/:]+)\/([^/]+?)(?:\.git)?\/?$/.exec(git('remote', 'get-url', 'origin') ?? '') ?? [];
  return {
    event_name: 'local',
    event: {},
    workspace: process.cwd(),
    sha: commit ?? headCommit(),
    ref: branch ? `refs/heads/${branch}` : tag && `refs/tags/${tag}`,
    ref_name: branch ?? tag,
    ref_type: branch ? 'branch' : tag && 'tag',
    repository: owner ? `${owner}/${name}` : null,
    repository_owner: owner ?? null,
    actor: git('config', 'user.name'),
  };
}
