// Which threads a wake has to look at.
import type { Comment, GitHubApi } from '../api/client.js';
import { readMarker } from '../threads/marker.js';
import type { OwnRun } from '../runs/own-run.js';

/** A little longer than a run can be re-run, so that a request which outlasts that is still told so. */
const sweptPeriod = 35 * 86_400_000;

function looksSuspended({ body }: Comment): boolean {
  const marker = readMarker(body);
  return marker?.kind === 'request' && marker.request.state === 'suspended';
}

/**
 * The comments that look like suspended requests, whoever wrote them: on the event's thread, or else anywhere.
 * Suspending edits a request, so one listing of recent comments covers every thread, open or closed.
 */
export async function candidates(
  api: GitHubApi,
  { thread }: OwnRun,
  signal: AbortSignal,
): Promise<Comment[]> {
  const comments = thread
    ? await api.comments(thread.number, signal)
    : await api.commentsSince(Date.now() - sweptPeriod, signal);
  return comments.filter(looksSuspended);
}
