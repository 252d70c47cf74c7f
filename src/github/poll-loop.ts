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

  constructor(
    private readonly interval: Milliseconds,
    private readonly turn: (signal: AbortSignal) => Promise<boolean>,
  ) {}

  /** Has the next turn come without waiting. */
  wake(): void {
    this.alarm.abort();
    if (!this.stopped) this.running ??= this.run();
  }

  /** A turn that is under way gets `grace` to finish, since a write that is cut off may or may not arrive. */
  async stop(grace: Milliseconds): Promise<void> {
    this.stopped = true;
    this.alarm.abort();
    const timer = setTimeout(() => this.cutOff.abort(), grace);
    await this.running;
    clearTimeout(timer);
  }

  private async run(): Promise<void> {
    // Gates that become ready together are served together.
    await sleep(0);
    while (!this.stopped) {
      this.alarm = new AbortController();
      const { signal } = this.alarm;
      if (await this.turn(this.cutOff.signal)) await pause(this.interval, signal);
      else if (!signal.aborted) break;
    }
    this.running = undefined;
  }
}
