// Re-runs one suspended job. GitHub takes one re-run of an attempt, which decides between wakes that race.
import { failedAs } from '../api/error.js';
import type { Job, WorkflowRun } from '../api/client.js';
import type { Reading } from '../threads/reader.js';
import { belongsToThread } from './belonging.js';
import type { WakeContext } from './context.js';
import { giveUp, isTooOld, mostAttempts, overtaken, supersede } from './dead-ends.js';
import type { DueRequest } from './due-requests.js';
import { hadItsRerun, isUnchanged, recordRerun } from './rerun-record.js';

export interface SuspendedJob {
  runId: number;
  name?: string;
  due: DueRequest[];
}

/** `busy` is worth another try. */
export type Progress = 'done' | 'busy';

/** GitHub's words when waiting will not help. A race reads "already running" or "from the current attempt". */
const lastingRefusal = /cannot be (re-run|retried)|over a month ago|disabled/i;

export function byJob(requests: readonly DueRequest[]): SuspendedJob[] {
  const jobs = new Map<string, SuspendedJob>();
  for (const request of requests) {
    const { origin, jobName: name } = request.marker;
    const key = JSON.stringify([origin.workflowRun, name]);
    const job = jobs.get(key) ?? { runId: origin.workflowRun, name, due: [] };
    job.due.push(request);
    jobs.set(key, job);
  }
  return [...jobs.values()];
}

function leave({ warn }: WakeContext, { runId, name }: SuspendedJob, why: string): Progress {
  warn(`job ${runId} ${name}`, `Run ${runId} was not re-run: ${why}.`);
  return 'done';
}

async function runOf({ api, signal }: WakeContext, id: number): Promise<WorkflowRun | undefined> {
  try {
    return await api.run(id, signal);
  } catch (error) {
    if (failedAs(error, 'not-found')) return undefined;
    throw error;
  }
}

async function rerun(context: WakeContext, run: WorkflowRun, job: Job, due: DueRequest[], reading: Reading) {
  const { api, note, signal } = context;
  // Read after the run was seen to have ended, since the job's last look may have found the decision.
  for (const request of due) if (!(await isUnchanged(context, request))) return 'busy';
  const refusal = await api.rerunJob(job.id, signal);
  if (refusal === undefined) {
    note(`Re-ran the job "${job.name}" of run ${run.id}, for #${reading.place.number}.`);
    for (const request of due) await recordRerun(context, request);
    return 'done';
  }
  const hasAttemptsLeft = run.attempt < mostAttempts;
  if (hasAttemptsLeft && !lastingRefusal.test(refusal)) return 'busy';
  if ((await api.run(run.id, signal)).attempt > run.attempt) return 'busy';
  if (hasAttemptsLeft) return leave(context, { runId: run.id, name: job.name, due }, refusal);
  await giveUp(context, run, reading);
  return 'done';
}

export async function wakeJob(context: WakeContext, job: SuspendedJob, reading: Reading): Promise<Progress> {
  const run = await runOf(context, job.runId);
  if (!run) return leave(context, job, 'it was deleted, or the token lacks "actions: write"');
  let isOwed = false;
  for (const request of job.due) {
    if (!(await belongsToThread(context, run, request, reading))) {
      return leave(
        context,
        job,
        `a request on #${reading.place.number} names it, but it does not belong there`,
      );
    }
    const stale = await overtaken(context, run, request);
    if (stale) {
      await supersede(context, request.marker.request.run, stale, reading);
      return 'done';
    }
    isOwed ||= !(await hadItsRerun(context, request));
  }
  if (!isOwed) {
    context.note(`Run ${run.id} has already been re-run for the decisions on #${reading.place.number}.`);
    return 'done';
  }
  if (run.status !== 'completed') return 'busy';
  if (isTooOld(run)) {
    await giveUp(context, run, reading);
    return 'done';
  }
  if (job.name === undefined) {
    return leave(
      context,
      job,
      'its job could not find its own name. Press Re-run, and give it "actions: read"',
    );
  }
  const jobs = await context.api.jobs(run.id, run.attempt, context.signal);
  const [found, ...namesakes] = jobs.filter(({ name }) => name === job.name);
  if (found && namesakes.length === 0) return rerun(context, run, found, job.due, reading);
  return leave(context, job, `${found ? 'more than one' : 'no'} job is called "${job.name}". Press Re-run`);
}
