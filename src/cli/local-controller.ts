import { setImmediate as nextTurn } from 'node:timers/promises';
import { DecisionQueue, type QueueOptions } from '../approval/decision-queue.js';
import { systemClock } from '../base/clock.js';
import type { Answer, Controller, Doubt, Effect, GateRequest, Resolution, Veto } from '../engine/ports.js';
import type { Prompt } from './prompt.js';

const POLL_MS = 100;

/** Decisions come from the inbox, and from the prompt if there is one. When they run out, the run suspends. */
export class LocalController implements Controller {
  private readonly queue: DecisionQueue;
  private readonly interviews = new Set<Promise<void>>();
  private poller?: NodeJS.Timeout;
  private answeredAtSuspension = 0;

  constructor(
    options: QueueOptions,
    private readonly prompt?: Prompt,
  ) {
    this.queue = new DecisionQueue(systemClock, options);
  }

  async ask(request: GateRequest, signal: AbortSignal): Promise<Answer> {
    this.poller ??= setInterval(() => this.queue.refresh(), POLL_MS);
    const answer = this.queue.ask(request, signal);
    if (!this.prompt || !this.queue.isAsking(request.node)) return answer;
    const settled = new AbortController();
    signal.addEventListener('abort', () => settled.abort());
    const interview = this.prompt.decide(request, settled.signal).then((decision) => {
      this.interviews.delete(interview);
      if (decision && !settled.signal.aborted) this.queue.post({ ...decision, round: request.round });
    });
    this.interviews.add(interview);
    return answer.finally(() => settled.abort());
  }

  resolve(doubt: Doubt, signal: AbortSignal): Promise<Resolution> {
    return this.queue.resolve(doubt, signal);
  }

  confirm(effect: Effect): Promise<Veto | undefined> {
    return this.queue.confirm(effect);
  }

  async suspension(): Promise<void> {
    await Promise.all(this.interviews);
    this.queue.refresh();
    // Lets an answer that is on its way reach the engine first.
    await nextTurn();
    this.answeredAtSuspension = this.queue.answered;
  }

  /** What comes after this last look stays in the inbox for the next resume. */
  park(): Promise<boolean> {
    this.queue.refresh();
    const isIdle = this.queue.answered === this.answeredAtSuspension;
    if (isIdle) this.close();
    return Promise.resolve(isIdle);
  }

  close(): void {
    clearInterval(this.poller);
    this.queue.close();
  }
}
