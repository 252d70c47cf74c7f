// No decision is lost in the gap: one made before the mark is seen by the last look, and `wake` sees any other.
import type { GatePoll } from './gate-poll.js';
import type { GateWait } from './gate-wait.js';

/** Whether the request could be left to `wake`. */
export const isRestful = ({ over, quiet, comment }: GateWait): boolean => !over && quiet && comment.published;

/** Marks the requests as suspended and looks once more. Unless it resolves to true, they wait again. */
export async function park(
  gates: GatePoll,
  waits: readonly GateWait[],
  signal: AbortSignal,
): Promise<boolean> {
  let parked = false;
  try {
    if (waits.length === 0 || !waits.every(isRestful)) return false;
    for (const wait of waits) wait.setSuspended(true);
    for (const { comment } of waits) await comment.save(signal);
    parked = !(await gates.poll(signal)) && waits.every(isRestful);
    return parked;
  } finally {
    if (!parked) for (const wait of waits) wait.setSuspended(false);
  }
}

export function doneOrAborted(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const stop = () => resolve();
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    work.finally(() => signal.removeEventListener('abort', stop)).then(resolve, reject);
  });
}
