// Requests that no re-run can help: a newer run has overtaken theirs, or GitHub re-runs it no more.
import { isOpen } from '../../approval/timeline.js';
import { escaped } from '../../report/markdown.js';
import type { WorkflowRun } from '../api/client.js';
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
  const scene = { commit, fromFork, self: [...self], since, horizon: run.createdAt };
  const suspended = { run: { ...context.run, origin }, runId, name, scene, durable: true, spent: [] };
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

/** A new comment, so that whoever decided hears of it. */
export async function giveUp(context: WakeContext, run: WorkflowRun, reading: Reading): Promise<void> {
  const limit = isTooOld(run) ? 'for 30 days' : `${mostAttempts} times`;
  const reason = `GitHub re-runs a run only ${limit}`;
  const id = `run:${run.id}`;
  if (!reading.answered.has(id)) {
    const text = `Run ${run.id} cannot be resumed: ${reason}. Check what it has done, then start a new run.`;
    const body = `${markerLine({ kind: 'reply', to: [id] })}\n\n${escaped(text)}`;
    await context.api.createComment(reading.place.number, body, context.signal);
    reading.answered.add(id);
  }
  for (const posted of reading.posted) {
    const { origin, request } = posted.marker;
    if (origin.workflowRun !== run.id || request.state !== 'suspended') continue;
    await retire(context, posted, { state: 'withdrawn', reason });
  }
}
