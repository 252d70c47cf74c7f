import { GitHubError } from '../api/error.js';
import type { RunContext } from './context.js';
import type { Beginning } from './scene.js';

const hour = 3_600_000;
/** GitHub re-runs a run for 30 days. The last hour is left for the re-run that acts on the gate's outcome. */
const longestWait = 30 * 24 * hour - hour;

export async function latestExpiry({ api, run }: RunContext, began: Beginning): Promise<number> {
  try {
    return (await api.run(run.origin.workflowRun)).createdAt + longestWait;
  } catch (error) {
    if (!(error instanceof GitHubError)) throw error;
    return (began.attempt > 1 ? (run.eventAt ?? began.at) : began.at) + longestWait;
  }
}
