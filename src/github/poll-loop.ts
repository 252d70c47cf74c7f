import { setTimeout as sleep } from 'node:timers/promises';
import type { Milliseconds } from '../graph/model.js';

function pause(time: Milliseconds, signal: AbortSignal): Promise<void> {
  return sleep(time, undefined, { signal }).catch(() => {});
}

/** Takes one turn at a time, for as long as `turn` says that there is more to do. `turn` never rejects. */
export class PollLoop {
  private readonly cutOff = new AbortController();
  private alarm = new AbortController();
  private running?: Promise<void>;
  private stopped = false;
  private busy: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly interval: Milliseconds,
    private readonly turn: (signal: AbortSignal) => Promise<boolean>,
  ) {}

  /** Has the next turn come without waiting. */
  wake(): void {
    this.alarm.abort();
    if (!this.stopped) this.running ??= this.run();
  }

  /** Does `work` when no turn is under way, and holds the next turn back until it is done. */
  between<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const result = this.busy.then(() => work(this.cutOff.signal));
    this.busy = result.catch(() => {});
    return result;
  }

  /** Cuts off what is under way, too. */
  abandon(): void {
    this.halt();
    this.cutOff.abort();
  }

  /** No turn starts after this one. */
  halt(): void {
    this.stopped = true;
    this.alarm.abort();
  }

  /** A turn that is under way gets `grace` to finish, since a write that is cut off may or may not arrive. */
  async stop(grace: Milliseconds): Promise<void> {
    this.halt();
    const timer = setTimeout(() => this.cutOff.abort(), grace);
    await Promise.all([this.running, this.busy]);
    clearTimeout(timer);
  }

  private async run(): Promise<void> {
    // Gates that become ready together are served together.
    await sleep(0);
    while (!this.stopped) {
      this.alarm = new AbortController();
      const { signal } = this.alarm;
      if (await this.between(async (cutOff) => !this.stopped && this.turn(cutOff)))
        await pause(this.interval, signal);
      else if (!signal.aborted) break;
    }
    this.running = undefined;
  }
}
