import type { Attempt, AttemptResult, RunningAttempt } from '../engine/ports.js';
import type { NodeContext } from './types.js';

/** One call of a function, which cannot be killed. A stop ends the attempt, and what comes later is dropped. */
export class FunctionCall implements RunningAttempt {
  private resolve?: (result: AttemptResult) => void;
  readonly result = new Promise<AttemptResult>((resolve) => (this.resolve = resolve));
  /** Costly, and most functions never ask for its signal. */
  private stopper?: AbortController;

  get isOver(): boolean {
    return this.resolve === undefined;
  }

  get signal(): AbortSignal {
    return (this.stopper ??= new AbortController()).signal;
  }

  end(result: AttemptResult): void {
    this.resolve?.(result);
    this.resolve = undefined;
  }

  stop(): void {
    if (this.isOver) return;
    this.end({ cutOff: true, failure: 'was stopped' });
    (this.stopper ??= new AbortController()).abort();
  }
}

/** Fills in what is costly only when it is read. Unlike getters, this is cheap to set up and survives a spread. */
class OnDemand implements ProxyHandler<Partial<NodeContext>> {
  constructor(
    private readonly attempt: Attempt,
    private readonly call: FunctionCall,
  ) {}

  get(context: Partial<NodeContext>, key: keyof NodeContext): unknown {
    if (key === 'signal') return this.call.signal;
    return key === 'idempotencyKey' ? this.attempt.idempotencyKey() : context[key];
  }
}

/** `list` is the program's own, if the items came from it. */
export function contextOf(
  attempt: Attempt,
  call: FunctionCall,
  list: readonly unknown[] | undefined,
): NodeContext {
  const { item } = attempt;
  const context = {
    attempt: attempt.number,
    item: item && (list ? list[item.index] : item.value),
    index: item?.index,
    iteration: attempt.iteration,
    failure: attempt.failure,
    idempotencyKey: undefined,
    signal: undefined,
  };
  return new Proxy<Partial<NodeContext>>(context, new OnDemand(attempt, call)) as NodeContext;
}
