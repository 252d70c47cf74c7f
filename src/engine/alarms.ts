import type { Clock } from '../base/clock.js';

/** Timers that can all be cancelled at once. */
export class Alarms {
  private readonly cancellers = new Set<() => void>();

  constructor(private readonly clock: Clock) {}

  /** Returns what cancels it. */
  set(time: number, ring: () => void): () => void {
    const cancelTimer = this.clock.at(time, () => {
      this.cancellers.delete(cancel);
      ring();
    });
    const cancel = (): void => {
      this.cancellers.delete(cancel);
      cancelTimer();
    };
    this.cancellers.add(cancel);
    return cancel;
  }

  cancelAll(): void {
    for (const cancel of this.cancellers) cancel();
  }
}
