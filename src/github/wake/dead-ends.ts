// Requests that no re-run can help: a newer run has overtaken theirs, GitHub re-runs it no more, or it is gone.
import { isOpen } from '../../approval/timeline.js';
import { escaped } from '../../report/markdown.js';
import type { WorkflowRun } from '../api/client.js';
import { failedAs } from '../api/error.js';
import { markerLine } from '../threads/marker.js';
import { OtherRuns } from '../runs/other-runs.js';
import type { Staleness } from '../threads/stale-requests.js';
import type { PostedRequest, Reading } from '../threads/reader.js';
import type { WakeContext } from './context.js';
import { retire } from './due-requests.js';

const rerunPeriod = 30 * 86_400_000;
export const mostAttempts = 50;

export const isTooOld = (run: WorkflowRun): boolean => Date.now() - run.createdAt > rerunPeriod;

/** Asks as the suspended run would. */
export async function overtaken(
  context: WakeContext,
  run: WorkflowRun,
  { marker: { origin, request, onPull } }: PostedRequest,
): Promise<Staleness | undefined> {
  if (onPull || request.doubt) return undefined;
  const { run: runId, name, commit, fromFork, self, since } = request;
  const requestTarget = { commit, fromFork, self: [...self], since, searchSince: run.createdAt };
  const suspended = { run: { ...context.run, origin }, runId, name, requestTarget, durable: true, spent: [] };
  return new OtherRuns({ ...context, ...suspended }).newerAt(request.gate, context.signal);
}

/** The run is not re-run for this, so it cannot close its own issue. */
export async function supersede(context: WakeContext, runId: string, stale: Staleness, reading: Reading) {
  const { api, reader, signal } = context;
  const open = reading.posted.filter(({ marker }) => marker.request.run === runId && isOpen(marker.request));
  const gates = open.filter(({ marker }) => !marker.request.doubt);
  for (const posted of gates) await retire(context, posted, stale);
  if (reading.closed || gates.length < open.length) return;
  const opener = reader.markerOf(await api.issue(reading.place.number, signal));
  if (opener?.kind === 'issue' && opener.run === runId) await api.closeIssue(reading.place.number, signal);
}

/** Writes a new comment, so that people are notified, unless the thread has had the one with this id. */
export async function tellOnce(
  context: WakeContext,
  reading: Reading,
  id: string,
  text: string,
): Promise<void> {
  if (reading.answered.has(id)) return;
  const body = `${markerLine({ kind: 'reply', to: [id] })}\n\n${escaped(text)}`;
  try {
    await context.api.createComment(reading.place.number, body, context.signal);
  } catch (error) {
    // A thread can stay locked for good, and must not fail every sweep.
    if (!failedAs(error, 'permission') || !/\blocked\b/i.test(error.reason)) throw error;
    context.warn(
      `${reading.place.number} ${id}`,
      `#${reading.place.number} is locked, so it was not told: ${text}`,
    );
  }
  reading.answered.add(id);
}

/** Tells the thread that a run cannot be resumed, and withdraws its open requests. */
async function abandon(context: WakeContext, runId: number, reason: string, reading: Reading): Promise<void> {
  const text = `Run ${runId} cannot be resumed: ${reason}. Check what it has done, then start a new run.`;
  await tellOnce(context, reading, `run:${runId}`, text);
  for (const posted of reading.posted) {
    const { origin, request } = posted.marker;
    if (origin.workflowRun === runId && isOpen(request))
      await retire(context, posted, { state: 'withdrawn', reason });
  }
}

export function giveUp(context: WakeContext, run: WorkflowRun, reading: Reading): Promise<void> {
  const limit = isTooOld(run) ? 'for 30 days' : `${mostAttempts} times`;
  return abandon(context, run.id, `GitHub re-runs a run only ${limit}`, reading);
}

/** Reads a run that a request names. If the run is gone, it tells the thread and returns undefined. */
export async function findRun(
  context: WakeContext,
  id: number,
  reading: Reading,
): Promise<WorkflowRun | undefined> {
  const { api, warn, signal } = context;
  try {
    return await api.run(id, signal);
  } catch (error) {
    if (!failedAs(error, 'not-found')) throw error;
  }
  // GitHub also answers 404 to some tokens that may not read runs.
  if (await api.canSeeRuns(signal)) {
    await abandon(
      context,
      id,
      "it was deleted, by a person or by the repository's retention period",
      reading,
    );
  } else {
    warn(`run ${id}`, `Run ${id} was not re-run: the token cannot see it. It needs "actions: write".`);
  }
  return undefined;
}
