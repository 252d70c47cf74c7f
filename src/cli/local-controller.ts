import { setImmediate as nextTurn } from 'node:timers/promises';
import { DecisionQueue } from '../approval/decision-queue.js';
import type { Answer, Controller, GateRequest } from '../engine/ports.js';
import { systemClock } from '../session/clock.js';
import type { Prompt } from './prompt.js';

/** Decisions come from flags, then from the prompt if there is one. When they run out, the run suspends. */
export class LocalController implements Controller {
  readonly queue = new DecisionQueue(systemClock);
  private readonly interviews = new Set<Promise<void>>();

  constructor(private readonly prompt?: Prompt) {}

  async ask(request: GateRequest, signal: AbortSignal): Promise<Answer> {
    const answer = this.queue.ask(request, signal);
    if (!this.prompt || !this.queue.isAsking(request.node)) return answer;
    const settled = new AbortController();
    signal.addEventListener('abort', () => settled.abort());
    const interview = this.prompt.decide(request, settled.signal).then((decision) => {
      this.interviews.delete(interview);
      if (decision && !settled.signal.aborted) this.queue.post(decision);
    });
    this.interviews.add(interview);
    return answer.finally(() => settled.abort());
  }

  async suspension(): Promise<void> {
    await Promise.all(this.interviews);
    // Lets an answer that is on its way reach the engine first.
    await nextTurn();
  }
}
