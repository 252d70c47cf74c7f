// Anyone with write access can edit a marker, so the run that it names is held against what GitHub says of it.
import type { WorkflowRun } from '../api/client.js';
import type { PostedRequest, Reading } from '../threads/reader.js';
import type { WakeContext } from './context.js';

/** GitHub does not say which thread such a run came from. */
const threadEvents = ['issues', 'issue_comment'];

/** A run lists no pull request that is closed or from a fork. */
function isOfPull({ event, pullRequests, headSha }: WorkflowRun, { place, head }: Reading): boolean {
  if (event && !event.startsWith('pull_request')) return false;
  return pullRequests.length > 0 ? pullRequests.includes(place.number) : headSha === head;
}

export async function belongsToThread(
  { api, reader, signal }: WakeContext,
  run: WorkflowRun,
  { comment, marker }: PostedRequest,
  reading: Reading,
): Promise<boolean> {
  if (comment.createdAt < run.createdAt) return false;
  if (reading.place.isPull) return run.event === 'issue_comment' || isOfPull(run, reading);
  const issue = await api.issue(reading.place.number, signal);
  const opener = reader.markerOf(issue);
  if (opener?.kind === 'issue' && opener.origin.workflowRun === run.id)
    return issue.createdAt >= run.createdAt;
  return (
    (!run.event || threadEvents.includes(run.event)) &&
    run.headSha === (marker.request.head ?? marker.request.commit)
  );
}
