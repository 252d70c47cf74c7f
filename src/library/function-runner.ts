import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Attempt, AttemptResult, Runner, RunningAttempt } from '../engine/ports.js';
import type { Redactor } from '../secrets/redactor.js';
import { FunctionCall, contextOf } from './function-call.js';
import { describeThrown } from './listeners.js';
import type { LiveValues } from './live-values.js';
import type { NodeFunction } from './types.js';

/** Functions that never wait would leave no turn for timers, and so none for a timeout or a cancellation. */
const LONGEST_STRETCH_MS = 20;

/** Calls function bodies in this process, and hands any other to `processes`. */
export class FunctionRunner implements Runner {
  private turn = Promise.resolve();
  private yieldAt = performance.now() + LONGEST_STRETCH_MS;

  constructor(
    private readonly values: LiveValues,
    private readonly redactor: Redactor,
    private readonly processes: Runner,
  ) {}

  start(attempt: Attempt): RunningAttempt {
    const { body } = attempt;
    if (body.kind !== 'function') return this.processes.start(attempt);
    const call = new FunctionCall();
    this.values.thrown.delete(attempt.label);
    void this.nextStart().then(() => call.isOver || this.make(call, body.call as NodeFunction, attempt));
    return call;
  }

  private make(call: FunctionCall, work: NodeFunction, attempt: Attempt): void {
    const { state, lists } = this.values;
    const succeed = (output: unknown) => call.isOver || call.end(this.success(attempt, output));
    const fail = (thrown: unknown) => call.isOver || call.end(this.failure(attempt, thrown));
    try {
      Promise.resolve(work(state, contextOf(attempt, call, lists.get(attempt.node.id)))).then(succeed, fail);
    } catch (thrown) {
      fail(thrown);
    }
  }

  private success({ label, sensitiveIn }: Attempt, value: unknown): AttemptResult {
    this.values.returned.set(label, value);
    const output = this.values.view(value);
    if (sensitiveIn) this.redactor.add(sensitiveIn(output));
    return { output };
  }

  private failure({ label }: Attempt, thrown: unknown): AttemptResult {
    this.values.thrown.set(label, thrown);
    return { failure: this.redactor.text(describeThrown(thrown)) };
  }

  private nextStart(): Promise<void> {
    if (performance.now() > this.yieldAt) {
      this.yieldAt = Infinity;
      this.turn = nextTurn().then(() => void (this.yieldAt = performance.now() + LONGEST_STRETCH_MS));
    }
    return this.turn;
  }
}
