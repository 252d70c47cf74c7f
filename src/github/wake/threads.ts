// Which threads a wake has to look at.
import type { Comment, GitHubApi } from '../api/client.js';
import { readMarker } from '../threads/marker.js';
import type { OwnRun } from '../runs/own-run.js';

/** A little longer than a run can be re-run, so that a request which outlasts that is still told so. */
const sweptPeriod = 35 * 86_400_000;

function requestState({ body }: Comment): string | undefined {
  const marker = readMarker(body);
  return marker?.kind === 'request' ? marker.request.state : undefined;
}

/**
 * The comments that look like requests, whoever wrote them. On the event's thread a request in any state counts,
 * since a late command needs an answer. Without such a thread, the suspended requests of every thread count.
 * Suspending edits a request, so one listing of recent comments covers every thread, open or closed.
 */
export async function candidates(
  api: GitHubApi,
  { thread }: OwnRun,
  signal: AbortSignal,
): Promise<Comment[]> {
  if (thread) return (await api.comments(thread.number, signal)).filter(requestState);
  const recent = await api.commentsSince(Date.now() - sweptPeriod, signal);
  return recent.filter((comment) => requestState(comment) === 'suspended');
}
