// Re-runs one suspended job. GitHub takes one re-run of an attempt, which decides between wakes that race.
import type { Job, WorkflowRun } from '../api/client.js';
import type { Reading } from '../threads/reader.js';
import { belongsToThread } from './belonging.js';
import type { WakeContext } from './context.js';
import { giveUp, isTooOld, mostAttempts, overtaken, supersede } from './dead-ends.js';
import type { DueRequest } from './due-requests.js';
import { isUnchanged, nextTry, recordRerun, wasOverruled } from './rerun-record.js';

export interface SuspendedJob {
  runId: number;
  name?: string;
  due: DueRequest[];
}

export type Progress =
  | { state: 'done' }
  /** It is worth another try at once. */
  | { state: 'busy'; reason: string }
  | { state: 'postponed'; until: number };

const done: Progress = { state: 'done' };
const stillGoing = ({ id }: WorkflowRun): Progress => ({
  state: 'busy',
  reason: `GitHub will not re-run run ${id} while any of its jobs is going.`,
});

/** GitHub's words when waiting will not help. A race reads "already running" or "from the current attempt". */
const lastingRefusal = /cannot be (re-run|retried)|over a month ago|disabled/i;

/** Newest run first, so that an older run waits for it and is not cancelled by it. */
export function byJob(requests: readonly DueRequest[]): SuspendedJob[] {
  const jobs = new Map<string, SuspendedJob>();
  for (const request of requests) {
    const { origin, jobName: name } = request.marker;
    const key = JSON.stringify([origin.workflowRun, name]);
    const job = jobs.get(key) ?? { runId: origin.workflowRun, name, due: [] };
    job.due.push(request);
    jobs.set(key, job);
  }
  return [...jobs.values()].sort((a, b) => b.runId - a.runId);
}

function leave({ warn }: WakeContext, { runId, name }: SuspendedJob, why: string): Progress {
  warn(`job ${runId} ${name}`, `Run ${runId} was not re-run: ${why}.`);
  return done;
}

/** A pull request's runs have its merge ref, though GitHub reports the same head branch as for a push. */
function hasSameRef(a: WorkflowRun, b: WorkflowRun): boolean {
  const isForPull = ({ event }: WorkflowRun) => event.startsWith('pull_request');
  return (
    a.headBranch === b.headBranch && a.headRepository === b.headRepository && isForPull(a) === isForPull(b)
  );
}

/** A re-run enters its `concurrency:` group as the newest arrival, and so could cancel the run that this finds. */
async function findNewerRunGoing(context: WakeContext, run: WorkflowRun): Promise<WorkflowRun | undefined> {
  const runs = await context.api.runsSince(run, context.signal);
  // A wake job may be part of the same workflow, and must not wait for itself.
  const others = runs.filter(({ id }) => id !== context.run.origin.workflowRun);
  return others.find((other) => other.id > run.id && other.status !== 'completed' && hasSameRef(other, run));
}

async function rerun(context: WakeContext, run: WorkflowRun, job: Job, due: DueRequest[], reading: Reading) {
  const { api, note, signal } = context;
  const newer = await findNewerRunGoing(context, run);
  if (newer) {
    return {
      state: 'busy',
      reason: `Re-running run ${run.id} now could cancel the newer run ${newer.id}.`,
    } as const;
  }
  // Read after the run was seen to have ended, since the job's last look may have found the decision.
  for (const request of due) if (!(await isUnchanged(context, request))) return stillGoing(run);
  const refusal = await api.rerunJob(job.id, signal);
  if (refusal === undefined) {
    note(`Re-ran the job "${job.name}" of run ${run.id}, for #${reading.place.number}.`);
    for (const request of due) await recordRerun(context, request);
    return done;
  }
  const hasAttemptsLeft = run.attempt < mostAttempts;
  if (hasAttemptsLeft && !lastingRefusal.test(refusal)) return stillGoing(run);
  if ((await api.run(run.id, signal)).attempt > run.attempt) return stillGoing(run);
  if (hasAttemptsLeft) return leave(context, { runId: run.id, name: job.name, due }, refusal);
  await giveUp(context, run, reading);
  return done;
}

export async function wakeJob(
  context: WakeContext,
  job: SuspendedJob,
  run: WorkflowRun,
  reading: Reading,
): Promise<Progress> {
  let isOwed = false;
  const tries: number[] = [];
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
      return done;
    }
    const next = nextTry(request);
    if (next !== undefined) tries.push(next);
    else isOwed ||= !(await wasOverruled(context, request));
  }
  if (!isOwed) {
    context.note(`Run ${run.id} has already been re-run for the decisions on #${reading.place.number}.`);
    // A re-run that is still going is expected to take the request up, so nothing is scheduled for it.
    const hasFailed = tries.length > 0 && run.status === 'completed';
    return hasFailed ? { state: 'postponed', until: Math.min(...tries) } : done;
  }
  if (run.status !== 'completed') return stillGoing(run);
  if (isTooOld(run)) {
    await giveUp(context, run, reading);
    return done;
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
