// `wake` re-runs a job by the name that the API gives it, which the runner does not tell the job.
import { failedAs } from '../api/error.js';
import type { Job } from '../api/client.js';
import type { RunContext } from './context.js';

export interface JobClues {
  /** `job.check_run_id`, which older servers do not have. */
  id?: number;
  runner?: string;
}

/** Those of an attempt's jobs that fit the clues. */
export function possibleOwnJobs(jobs: readonly Job[], { id, runner }: JobClues): Job[] {
  const exact = jobs.filter((job) => job.id === id);
  return exact.length > 0
    ? exact
    : jobs.filter((job) => job.status === 'in_progress' && job.runnerName === runner);
}

/** Null, after a warning, when there is no telling. */
export async function ownJobName(
  context: RunContext,
  clues: JobClues,
  signal: AbortSignal,
): Promise<string | null> {
  let why: string;
  try {
    const { workflowRun, attempt } = context.run.origin;
    const [job, ...more] = possibleOwnJobs(await context.api.jobs(workflowRun, attempt, signal), clues);
    if (job && more.length === 0) return job.name;
    why = `${job ? 'More than one' : 'No'} job of this run is on the runner "${clues.runner ?? ''}".`;
  } catch (error) {
    if (!failedAs(error, 'permission', 'not-found')) throw error;
    why = error.kind === 'permission' ? error.message : `${error.message} It takes "actions: read".`;
  }
  context.warn(
    'own job',
    `This job cannot find its own name, so a decision will not wake it. The Re-run button still resumes it. ${why}`,
  );
  return null;
}
