// Requests whose comments are out of date, and whose own job is not there to correct them.
import { commandToType } from '../../approval/addressing.js';
import type { ApprovalRequest } from '../../approval/evidence.js';
import { isLive } from '../../approval/timeline.js';
import { failedAs } from '../api/error.js';
import type { GitHubApi } from '../api/client.js';
import type { Origin, RequestMarker } from './marker.js';
import { describeProgress } from './progress.js';
import { restated, withCommands } from './request-text.js';
import type { Place } from '../runs/scene.js';
import type { PostedRequest, Reading } from './reader.js';

export interface Staleness {
  state: 'superseded' | 'withdrawn';
  reason: string;
}

/** Whether the pull request now has another head, or another base branch, than the run was for. */
export function pullMoved(
  asked: Pick<ApprovalRequest, 'commit' | 'head' | 'base'>,
  { head, base }: Pick<Reading, 'head' | 'base'> = {},
): Staleness | undefined {
  const moved = (what: string, from: string, to: string): Staleness => ({
    state: 'superseded',
    reason: `the pull request's ${what} moved from ${from} to ${to}`,
  });
  const watched = asked.head ?? asked.commit;
  if (head && head !== watched) return moved('head', watched.slice(0, 7), head.slice(0, 7));
  return base && asked.base && base !== asked.base ? moved('base', asked.base, base) : undefined;
}

export const replaced: Staleness = { state: 'superseded', reason: 'a newer run has taken its place' };

export function askedAgain(reason: string): Staleness {
  return { state: 'withdrawn', reason: `a new request has replaced it: ${reason}` };
}

export function threadClosed({ isPull, number }: Place): Staleness {
  return { state: 'withdrawn', reason: `${isPull ? 'pull request' : 'issue'} #${number} was closed` };
}

export function isEarlierUse({ workflowRun, job, attempt }: Origin, origin: Origin): boolean {
  return workflowRun === origin.workflowRun && job === origin.job && attempt < origin.attempt;
}

export function startedOver(marker: RequestMarker, name: string, origin: Origin): Staleness | undefined {
  return marker.request.name === name && isEarlierUse(marker.origin, origin)
    ? { state: 'withdrawn', reason: 'the run started over' }
    : undefined;
}

/** Returns the request as it now stands, whether or not this token may edit its comment. */
export async function markStale(
  api: GitHubApi,
  { comment, marker }: PostedRequest,
  { state, reason }: Staleness,
  staleSince: number,
  signal: AbortSignal,
): Promise<RequestMarker> {
  if (!isLive(marker.request)) return marker;
  const stoppedAt = Math.max(marker.request.at, staleSince);
  const marked = { ...marker, request: { ...marker.request, state, stoppedAt, revocable: undefined } };
  const progress = describeProgress(marked.request, `${state}, as ${reason}`);
  try {
    await api.editComment(comment.id, restated(comment.body, marked, progress), signal);
  } catch (error) {
    if (!failedAs(error, 'permission', 'not-found', 'invalid')) throw error;
  }
  return marked;
}

/** Has a suspended request name its run in the commands that it suggests, once another run has asked at such a gate. */
export async function updateCommands(
  api: GitHubApi,
  { comment, marker }: PostedRequest,
  requests: readonly ApprovalRequest[],
  signal: AbortSignal,
): Promise<void> {
  const { request } = marker;
  const commands = { go: commandToType(request, requests), stay: commandToType(request, requests, 'reject') };
  if (commands.go === commandToType(request, [])) return;
  const body = withCommands(comment.body, marker, commands);
  if (body === comment.body) return;
  try {
    // Its job may have taken it up again in the meantime.
    if ((await api.comment(comment.id, signal)).body === comment.body)
      await api.editComment(comment.id, body, signal);
  } catch (error) {
    if (!failedAs(error, 'permission', 'not-found', 'invalid')) throw error;
  }
}
