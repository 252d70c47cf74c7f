// What a re-run has to learn from GitHub before it runs anything.
import { isRefusal } from '../../approval/policy.js';
import { isOpen } from '../../approval/timeline.js';
import type { Ending } from '../../engine/ports.js';
import type { RunRecord } from '../../engine/record.js';
import { failedAs } from '../api/error.js';
import type { GatePoll } from '../requests/gate-poll.js';
import type { PostedRequest, Reading } from '../threads/reader.js';
import { restated } from '../threads/request-text.js';
import {
  type Staleness,
  isEarlierUse,
  markStale,
  pullMoved,
  threadClosed,
} from '../threads/stale-requests.js';
import { PermissionCache } from '../threads/standings.js';
import type { Connection } from './context.js';

async function overtaken({ otherRuns }: GatePoll, record: RunRecord, signal: AbortSignal) {
  for (const [id, { request }] of record.nodes) {
    const stale = request && (await otherRuns?.newerAtOrPast(id, signal));
    if (stale) return stale;
  }
  return undefined;
}

/** "Close with comment" may have rejected a gate, which the resumed run then settles in the usual way. */
async function isRefused(
  { api, warn }: Connection,
  own: PostedRequest[],
  reading: Reading,
  signal: AbortSignal,
) {
  const written = { ...reading, requests: reading.posted.map(({ marker }) => marker.request) };
  const standings = new PermissionCache(api, warn);
  for (const { marker } of own) {
    const isUnsettled = isOpen(marker.request) || marker.claiming;
    if (isUnsettled && isRefusal(await standings.judge(marker.request, written, signal))) return true;
  }
  return false;
}

/** Why a saved run must not carry on, if that is so. Its open requests are then marked. */
export async function endingOnResume(
  gates: GatePoll,
  record: RunRecord,
  signal: AbortSignal,
): Promise<Ending | undefined> {
  const { context } = gates;
  const { api, reader, runId, requestTarget } = context;
  const isWaiting = record.waiting().length > 0;
  const place = await gates.thread.recover(isWaiting, signal);
  const reading = place && (await reader.read(place, signal));
  const own = reading?.posted.filter(({ marker }) => marker.request.run === runId) ?? [];

  // An older checkpoint of a run that a comment started does not record the base branch, but its requests do.
  const began = {
    commit: requestTarget.head ?? requestTarget.commit,
    base: own[0]?.marker.request.base ?? requestTarget.base,
  };
  let stale: Staleness | undefined = pullMoved(began, reading) ?? (await overtaken(gates, record, signal));
  if (own.some(({ marker }) => marker.request.state === 'superseded' && !marker.request.doubt)) {
    stale ??= { state: 'superseded', reason: 'a newer run has taken its place' };
  }
  if (!stale && isWaiting && reading?.closed && !(await isRefused(context, own, reading, signal))) {
    stale = threadClosed(reading.place);
  }
  if (!stale) return undefined;
  for (const posted of own) await markStale(api, posted, stale, Date.now(), signal);
  return { ending: stale.state === 'superseded' ? 'superseded' : 'cancelled', reason: stale.reason };
}

/** After these the run is over, and a re-run would start over anyway. */
const finalStates = ['rejected', 'expired', 'aborted', 'superseded'];

async function disown({ api }: Connection, { comment, marker }: PostedRequest, signal: AbortSignal) {
  const stopped = isOpen(marker.request) ? ({ state: 'withdrawn', stoppedAt: Date.now() } as const) : {};
  const marked = { ...marker, checkpointed: false, request: { ...marker.request, ...stopped } };
  const standing = `withdrawn, as the run's checkpoint is gone`;
  try {
    await api.editComment(comment.id, restated(comment.body, marked, standing), signal);
  } catch (error) {
    if (!failedAs(error, 'not-found')) throw error;
  }
}

/** The requests of this job's earlier attempts which say that there is a checkpoint, and what withdraws them. */
export async function checkpointedRequests(context: Connection, signal: AbortSignal) {
  const { api, reader, run, name, requestTarget } = context;
  const issues = (requestTarget.place ? [] : await api.issuesSince(requestTarget.searchSince, signal)).filter(
    (issue) => {
      const marker = reader.markerOf(issue);
      return marker?.kind === 'issue' && marker.name === name && isEarlierUse(marker.origin, run.origin);
    },
  );
  const found: PostedRequest[] = [];
  for (const { number } of run.thread ? [run.thread, ...issues] : issues) {
    found.push(...reader.requestsIn(await api.comments(number, signal)));
  }
  const requests = found.filter(
    ({ marker: { checkpointed, origin, request } }) =>
      checkpointed &&
      request.name === name &&
      isEarlierUse(origin, run.origin) &&
      !finalStates.includes(request.state),
  );
  const withdraw = async (): Promise<void> => {
    for (const posted of requests) await disown(context, posted, signal);
    for (const { number, state } of issues) if (state === 'open') await api.closeIssue(number, signal);
  };
  return { requests, withdraw };
}
