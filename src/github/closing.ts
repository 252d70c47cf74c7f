import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../base/errors.js';
import type { Warn } from '../logs/warnings.js';
import { failedAs } from './api/error.js';
import type { GatePoll } from './requests/gate-poll.js';

export interface CleanupTask {
  work: () => Promise<unknown>;
  pending: () => boolean;
}

const retryAfter = 250;

/** A parked run's requests are left as they are, and a run that can be resumed keeps its issue. */
export function threadChores(
  gates: GatePoll,
  { parked, resumable }: { parked: boolean; resumable?: boolean },
  signal: AbortSignal,
): CleanupTask[] {
  const { otherRuns, thread } = gates;
  return [
    { work: () => gates.poll(signal), pending: () => !parked && gates.pending },
    { work: async () => otherRuns?.markOlder(signal), pending: () => otherRuns?.pending ?? false },
    { work: () => thread.close(signal), pending: () => !resumable && thread.needsClosing },
  ];
}

/** Works until nothing is pending. The run has its result already, so a failure is only a warning. */
export async function finish({ work, pending }: CleanupTask, warn: Warn, signal: AbortSignal): Promise<void> {
  try {
    while (pending()) {
      await work().catch((error) => {
        if (!failedAs(error, 'transient')) throw error;
      });
      if (pending()) await sleep(retryAfter, undefined, { signal });
    }
  } catch (error) {
    const why = signal.aborted ? 'It did not answer in time.' : messageOf(error);
    warn('closing', `GitHub may not show that this run has ended. ${why}`);
  }
}
