// No decision is lost in the gap: one made before the mark is seen by the last look, and `wake` sees any other.
import { messageOf } from '../../base/errors.js';
import type { Warn } from '../../logs/warnings.js';
import type { PollLoop } from '../poll-loop.js';
import type { GatePoll } from './gate-poll.js';
import type { GateWait } from './gate-wait.js';
import type { SuspensionTimer } from './suspension-timer.js';

/** Whether the request could be left to `wake`. */
const isRestful = ({ over, quiet, comment }: GateWait): boolean => !over && quiet && comment.published;

function doneOrAborted(work: Promise<void>, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const stop = () => resolve();
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    work.finally(() => signal.removeEventListener('abort', stop)).then(resolve, reject);
  });
}

/** Hands a suspending run's requests over to `wake`. */
export class SuspendHandshake {
  parked = false;
  /** The waits that the suspension is being saved with. */
  private waits: GateWait[] = [];
  private readonly stopped = new AbortController();

  constructor(
    private readonly timer: SuspensionTimer,
    private readonly loop: PollLoop,
    private readonly warn: Warn,
  ) {}

  /**
   * Not before every request is posted and judged, so a run stays in place while GitHub is failing.
   * `gates` gives nothing while a request has yet to reach them.
   */
  async due(gates: () => GatePoll | undefined, signal: AbortSignal): Promise<void> {
    await this.timer.due(() => gates()?.waiting.every(isRestful) ?? false, signal);
    this.waits = gates()?.waiting ?? [];
  }

  runMovedOn(): void {
    this.timer.reset();
  }

  async park(gates: GatePoll | undefined): Promise<boolean> {
    const parking = this.loop.between(async (cutOff) => {
      const signal = AbortSignal.any([cutOff, this.stopped.signal]);
      try {
        if (gates) await this.markAndLook(gates, signal);
        if (this.parked) this.loop.halt();
      } catch (error) {
        if (signal.aborted) return;
        this.warn('parking', `The run cannot suspend yet, so it waits in place. ${messageOf(error)}`);
      }
    });
    await doneOrAborted(parking, this.stopped.signal);
    this.loop.wake();
    return this.parked;
  }

  stop(): void {
    this.stopped.abort();
  }

  /** Unless that leaves the run parked, its requests wait again. */
  private async markAndLook(gates: GatePoll, signal: AbortSignal): Promise<void> {
    const { waits } = this;
    try {
      if (waits.length === 0 || !waits.every(isRestful)) return;
      for (const wait of waits) wait.setSuspended(true);
      gates.setUnwatched(true);
      await gates.save(signal);
      this.parked = !(await gates.poll(signal)) && waits.every(isRestful);
    } finally {
      if (!this.parked) {
        for (const wait of waits) wait.setSuspended(false);
        gates.setUnwatched(false);
      }
    }
  }
}
