import { GitHubError } from '../api/error.js';
import type { RunContext } from './context.js';
import type { OwnRun } from './own-run.js';
import type { Beginning } from './scene.js';

const hour = 3_600_000;

/** How long after its creation a run can be re-run: 30 days, or less if retention deletes it sooner. */
export function rerunPeriod({ retentionDays }: OwnRun): number {
  return Math.min(retentionDays ?? 30, 30) * 24 * hour;
}

export async function latestExpiry({ api, run }: RunContext, began: Beginning): Promise<number> {
  // The last hour is left for the re-run that acts on the gate's outcome.
  const longestWait = rerunPeriod(run) - hour;
  try {
    return (await api.run(run.origin.workflowRun)).createdAt + longestWait;
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error;
    return (began.attempt > 1 ? (run.eventAt ?? began.at) : began.at) + longestWait;
  }
}
