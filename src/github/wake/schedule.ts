// Work that has to wait is left to two schedules: a daily sweep, and a frequent wake that is enabled only while needed.
//
// The frequent wake is never left off while work is due. A wake enables it after seeing the work, and only the frequent
// wake disables it, after which it looks again. So work whose enabling was overwritten is seen by that second look.
import type { JsonObject } from '../../base/json.js';
import type { GitHubApi } from '../api/client.js';
import { persistently } from '../api/persistence.js';

/** The only workflow that is ever enabled or disabled. No other wake workflow has a way to be enabled again. */
export const frequentWorkflow = 'graphgate-wake-while-due.yml';
export const reviewWorkflow = 'graphgate-wake-review.yml';

/** Something that a later wake has to do. Every sweep derives it anew from the threads, so it is stored nowhere. */
export interface PendingWork {
  /** When it can be done. The first sweep after that does it, up to a day later. */
  at: number;
  /** When it must have been done, for work that cannot always wait for a daily sweep. */
  deadline?: number;
}

const hour = 3_600_000;
/** Work that is this near is worth the few jobs that waiting for it takes. */
const near = hour;
/** The longest time to the next daily sweep, which GitHub may start late. */
const sweepInterval = 25 * hour;
const timeToSwitch = 30_000;

function needsFrequentWake(pending: readonly PendingWork[]): boolean {
  const now = Date.now();
  return pending.some(({ at, deadline = Infinity }) => at <= now + near || deadline <= now + sweepInterval);
}

/** `github` is the context of that name. */
export function isFrequentWake({ workflow_ref: ref }: JsonObject): boolean {
  return typeof ref === 'string' && ref.includes(`/.github/workflows/${frequentWorkflow}@`);
}

/** Whether a review without a command starts no wake. Sets of workflows without a frequent wake start one for every review. */
export async function missesReviews(api: GitHubApi, signal: AbortSignal): Promise<boolean> {
  return (
    (await api.hasWorkflow(frequentWorkflow, signal)) && !(await api.hasWorkflow(reviewWorkflow, signal))
  );
}

interface ScheduleOptions {
  api: GitHubApi;
  /** Does the work that is due, and returns the rest. */
  look: () => Promise<PendingWork[]>;
  /** Only for the frequent wake itself, whose look covers every thread. */
  maySwitchOff: boolean;
  note: (text: string) => void;
}

/** Looks for work, and leaves the frequent wake enabled if any of what remains needs it. */
export async function keepSchedule({ api, look, maySwitchOff, note }: ScheduleOptions): Promise<void> {
  // Switching has a time limit of its own, because it matters most when the look has run out of time.
  const retried = <T>(work: () => Promise<T>) => persistently(work, AbortSignal.timeout(timeToSwitch));
  let isNeeded = needsFrequentWake(await look());
  try {
    if (isNeeded || !maySwitchOff) return;
    // If either step below fails, nobody knows that nothing is due.
    isNeeded = true;
    await retried(() => api.disableWorkflow(frequentWorkflow));
    isNeeded = needsFrequentWake(await look());
    if (!isNeeded) note(`Nothing is due, so ${frequentWorkflow} is now disabled.`);
  } finally {
    if (isNeeded && (await retried(() => api.enableWorkflow(frequentWorkflow)))) {
      note(`${frequentWorkflow} is enabled until nothing is due.`);
    }
  }
}
