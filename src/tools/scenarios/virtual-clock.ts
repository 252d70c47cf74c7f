// The time of a run that is only played.
import { setImmediate as settled } from 'node:timers/promises';
import TinyQueue from 'tinyqueue';
import type { Clock } from '../../base/clock.js';

interface Timer {
  time: number;
  /** Timers for one instant fire in the order that they were set. */
  serial: number;
  callback?: () => void;
}

export class StuckError extends Error {}

/** A clock that jumps to the next timer whenever nothing else can happen. */
export class VirtualClock implements Clock {
  private readonly timers = new TinyQueue<Timer>([], (a, b) => a.time - b.time || a.serial - b.serial);
  private serial = 0;

  constructor(private time: number) {}

  now(): number {
    return this.time;
  }

  at(time: number, callback: () => void): () => void {
    const timer: Timer = { time, serial: this.serial++, callback };
    this.timers.push(timer);
    return () => (timer.callback = undefined);
  }

  /** Jumps from timer to timer until `work` is over. */
  async runUntil<T>(work: Promise<T>): Promise<T> {
    let isOver = false;
    const end = () => (isOver = true);
    work.then(end, end);
    for (await settled(); !isOver; await settled()) this.fireNext();
    return work;
  }

  private fireNext(): void {
    for (let timer = this.timers.pop(); timer; timer = this.timers.pop()) {
      if (!timer.callback) continue;
      this.time = Math.max(this.time, timer.time);
      return timer.callback();
    }
    throw new StuckError('the run is stuck');
  }
}
