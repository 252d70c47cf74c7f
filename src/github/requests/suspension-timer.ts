import { once } from 'node:events';
import { systemClock } from '../../base/clock.js';
import type { Milliseconds } from '../../graph/model.js';

const firstRetry = 1000;
const longestRetry = 900_000;

/** Says when to try suspending. Each try that leaves the run in place doubles the wait for the next. */
export class SuspensionTimer {
  private tries = 0;

  constructor(
    private readonly suspendAfter: Milliseconds,
    private readonly pollInterval: Milliseconds,
  ) {}

  /** Resolves once the time is up and `isReady` holds. Rejects when `signal` is aborted. */
  async due(isReady: () => boolean, signal: AbortSignal): Promise<void> {
    const retry = Math.max(firstRetry, this.pollInterval) * 2 ** (this.tries - 1);
    await pause(Math.max(this.suspendAfter, this.tries > 0 ? Math.min(retry, longestRetry) : 0), signal);
    while (!isReady()) await pause(Math.min(this.pollInterval, 100), signal);
    this.tries++;
  }

  /** The run has moved on, so the last try did not fail. */
  reset(): void {
    this.tries = 0;
  }
}

/** `suspend-after` may be longer than setTimeout can count. */
async function pause(time: Milliseconds, signal: AbortSignal): Promise<void> {
  const alarm = new EventTarget();
  const cancel = systemClock.at(Date.now() + time, () => alarm.dispatchEvent(new Event('due')));
  await once(alarm, 'due', { signal }).finally(cancel);
}
