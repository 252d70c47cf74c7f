// What a run's requests are about: which thread, which commit, and since when.
import type { GitHubApi } from '../api/client.js';
import { failedAs } from '../api/error.js';
import type { OwnRun } from './own-run.js';

export interface Place {
  number: number;
  isPull: boolean;
}

export interface RequestTarget {
  /** Absent when the run needs an issue of its own. */
  place?: Place;
  /** The commit that requests name and the commit status marks. In a run that a comment started, its checkout. */
  commit: string;
  /**
   * Present if such a run checked out another commit than the thread's. It is the pull request's head when the run
   * began, and on any other thread the workflow run's own commit.
   */
  head?: string;
  /** The base branch of the pull request that `place` is. */
  base?: string;
  fromFork: boolean;
  /** The event did not name the commit, so only the request says which it is. */
  headUnnamed?: boolean;
  self: string[];
  /** Decisions from before then are not about this run. */
  since: number;
  /** No newer run can have done anything before then. */
  searchSince: number;
}

const day = 86_400_000;

async function timesOf(api: GitHubApi, { origin }: OwnRun, attempt: number, signal: AbortSignal) {
  try {
    const first = await api.run(origin.workflowRun, signal);
    const current = first.attempt === attempt;
    const { startedAt } = current ? first : await api.attempt(origin.workflowRun, attempt, signal);
    return { createdAt: first.createdAt, startedAt };
  } catch (error) {
    if (failedAs(error, 'permission', 'not-found')) return undefined;
    throw error;
  }
}

/** When the graph's run began, which for a resumed run was in an earlier attempt. */
export interface Beginning {
  attempt: number;
  /** By the runner's clock. Where GitHub does not say when the attempt began, this is late enough to be safe. */
  at: number;
  /** The pull request's head at the time, for an event that does not name it. */
  head?: string;
  /** Its base branch at the time, likewise. */
  base?: string;
}

export async function readScene(
  api: GitHubApi,
  run: OwnRun,
  began: Beginning,
  signal: AbortSignal,
): Promise<RequestTarget> {
  const requestTarget = await readEventScene(api, run, began, signal);
  const { checkout = requestTarget.commit } = run;
  return checkout === requestTarget.commit
    ? requestTarget
    : { ...requestTarget, commit: checkout, head: requestTarget.commit };
}

/** The scene of a run that has checked out the commit that its event is about. */
async function readEventScene(
  api: GitHubApi,
  run: OwnRun,
  began: Beginning,
  signal: AbortSignal,
): Promise<RequestTarget> {
  const { thread, eventAt } = run;
  const rerun = began.attempt > 1;
  const times =
    rerun || !eventAt || !thread?.isPull ? await timesOf(api, run, began.attempt, signal) : undefined;
  const since = (rerun ? times?.startedAt : (eventAt ?? times?.createdAt)) ?? began.at;
  const searchSince = times?.createdAt ?? since - (rerun ? 30 * day : day);
  const self = [...new Set([thread?.isPull ? (thread.author ?? '') : '', run.actor])].filter(Boolean);
  const plain = { commit: run.sha, fromFork: false, self, since, searchSince };
  if (!thread || thread.closed) return plain;

  const place = { number: thread.number, isPull: thread.isPull };
  if (!thread.isPull) return { ...plain, place };
  if (thread.head && !rerun)
    return { ...plain, place, commit: thread.head.sha, base: thread.base, fromFork: thread.head.fromFork };

  const pull = await api.pullRequest(thread.number, signal);
  const head = thread.head ?? { sha: began.head ?? pull.headSha, fromFork: pull.fork };
  // A re-run has its first attempt's event, and may be of a commit that the pull request left behind.
  const closedBefore = pull.state === 'closed' && pull.closedAt !== null && pull.closedAt < since;
  if (closedBefore && head.sha === pull.headSha && !head.fromFork) return { ...plain, commit: head.sha };
  const base = thread.base ?? began.base ?? pull.baseBranch;
  return { ...plain, place, commit: head.sha, base, fromFork: head.fromFork, headUnnamed: !thread.head };
}
