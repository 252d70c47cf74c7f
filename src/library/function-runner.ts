import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Attempt, AttemptResult, Runner, RunningAttempt } from '../engine/ports.js';
import type { Redactor } from '../secrets/redactor.js';
import { describeThrown } from './listeners.js';
import type { LiveValues } from './live-values.js';
import type { NodeContext, NodeFunction } from './types.js';

/** Functions that never wait would leave no turn for timers, and so none for a timeout or a cancellation. */
const LONGEST_STRETCH_MS = 20;

/** What is costly is worked out only when read. */
function contextOf(attempt: Attempt, values: LiveValues, stopper: AbortController): NodeContext {
  const { item } = attempt;
  const list = values.lists.get(attempt.node.id);
  return {
    attempt: attempt.number,
    item: item && (list ? list[item.index] : item.value),
    index: item?.index,
    get idempotencyKey() {
      return attempt.idempotencyKey();
    },
    get signal() {
      return stopper.signal;
    },
    get iteration() {
      return (attempt.scriptScope().loop as { iteration: number } | null)?.iteration;
    },
    get failure() {
      return (attempt.scriptScope().failure ?? undefined) as NodeContext['failure'];
    },
  };
}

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
    return body.kind === 'function'
      ? this.startFunction(body.call as NodeFunction, attempt)
      : this.processes.start(attempt);
  }

  private startFunction(call: NodeFunction, attempt: Attempt): RunningAttempt {
    const { values } = this;
    const stopper = new AbortController();
    let settle: ((result: AttemptResult) => void) | undefined;
    const result = new Promise<AttemptResult>((resolve) => (settle = resolve));
    const work = async (): Promise<void> => {
      await this.nextStart();
      try {
        const output: unknown = settle && (await call(values.state, contextOf(attempt, values, stopper)));
        settle?.(this.success(attempt, output));
      } catch (thrown) {
        settle?.(this.failure(attempt, thrown));
      }
      settle = undefined;
    };
    values.thrown.delete(attempt.label);
    void work();
    // A function cannot be killed, so the run goes on without it, and what it does later is dropped.
    const stop = (): void => {
      if (!settle) return;
      settle({ cutOff: true, failure: 'was stopped' });
      settle = undefined;
      stopper.abort();
    };
    return { result, stop };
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
