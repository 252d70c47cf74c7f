import { setTimeout as sleep } from 'node:timers/promises';
import { failedAs } from './error.js';

const retryAfter = 250;
const longestPause = 4000;

/** Tries `work` again after each transient failure. Once `signal` is aborted, the last failure stands. */
export async function persistently<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (let pause = retryAfter; ; pause = Math.min(pause * 2, longestPause)) {
    try {
      return await work();
    } catch (error) {
      if (!failedAs(error, 'transient')) throw error;
      await sleep(pause, undefined, { signal }).catch(() => {});
      if (signal.aborted) throw error;
    }
  }
}
