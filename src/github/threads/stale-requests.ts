// Requests that still say they are waiting, though their run is stale or gone.
import type { ApprovalRequest } from '../../approval/evidence.js';
import { isOpen } from '../../approval/timeline.js';
import { failedAs } from '../api/error.js';
import type { GitHubApi } from '../api/client.js';
import type { Origin, RequestMarker } from './marker.js';
import { restated } from './request-text.js';
import type { Place } from '../runs/scene.js';
import type { PostedRequest } from './reader.js';

export interface Staleness {
  state: 'superseded' | 'withdrawn';
  reason: string;
}

export function headMoved(
  request: Pick<ApprovalRequest, 'commit'>,
  head: string | undefined,
): Staleness | undefined {
  if (head === undefined || head === request.commit) return undefined;
  const reason = `the pull request's head moved from ${request.commit.slice(0, 7)} to ${head.slice(0, 7)}`;
  return { state: 'superseded', reason };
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
  if (!isOpen(marker.request)) return marker;
  const stoppedAt = Math.max(marker.request.at, staleSince);
  const marked = { ...marker, request: { ...marker.request, state, stoppedAt } };
  try {
    await api.editComment(comment.id, restated(comment.body, marked, `${state}, as ${reason}`), signal);
  } catch (error) {
    if (!failedAs(error, 'permission', 'not-found', 'invalid')) throw error;
  }
  return marked;
}
