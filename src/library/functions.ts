// Calls the functions that are nodes' bodies.
import { setImmediate as nextTurn } from 'node:timers/promises';
import { elapsed } from '../base/clock.js';
import { describeThrown } from '../base/errors.js';
import type { Attempt, AttemptResult, Runner, RunningAttempt, Usage } from '../engine/ports.js';
import { taskNamed } from '../engine/tasks/task.js';
import type { Address } from '../graph/address.js';
import type { AgentBody } from '../graph/model.js';
import { checkReport, sumUsage } from '../runners/usage.js';
import type { Redactor } from '../secrets/redactor.js';
import { type LiveValues, type StateLoan, viewOutputs } from './live-values.js';
import type { SensitiveFields } from './sensitive-fields.js';
import { bindTools } from './tools.js';
import type { NodeContext, NodeFunction, WorkflowState } from './types.js';

/** One call of a function. It cannot be killed, so a stop ends the attempt and ignores any later result. */
class FunctionCall implements RunningAttempt {
  private resolve?: (result: AttemptResult) => void;
  readonly result = new Promise<AttemptResult>((resolve) => (this.resolve = resolve));
  /** This is created on demand, because it is costly and most functions never read the signal. */
  private stopper?: AbortController;
  private usage?: Usage;
  onStop?: () => void;

  get isOver(): boolean {
    return this.resolve === undefined;
  }

  get signal(): AbortSignal {
    return (this.stopper ??= new AbortController()).signal;
  }

  reportUsage(report: unknown): void {
    this.usage = sumUsage(this.usage, checkReport(report));
  }

  end(result: AttemptResult): void {
    this.resolve?.(this.usage ? { ...result, usage: this.usage } : result);
    this.resolve = undefined;
  }

  stop(): void {
    if (this.isOver) return;
    this.end({ cutOff: true, failure: 'was stopped' });
    (this.stopper ??= new AbortController()).abort();
    this.onStop?.();
  }
}

/** Computes a context's costly members when they are read. A proxy is cheaper to set up than getters are. */
class LazyContextHandler implements ProxyHandler<Partial<NodeContext>> {
  constructor(
    private readonly attempt: Attempt,
    private readonly call: FunctionCall,
    private readonly state: WorkflowState,
  ) {}

  get(context: Partial<NodeContext>, key: keyof NodeContext): unknown {
    if (key === 'reportUsage') return (report: unknown) => this.call.reportUsage(report);
    if (key === 'signal') return this.call.signal;
    if (key === 'outputs') return viewOutputs(this.state);
    return key === 'idempotencyKey' ? this.attempt.idempotencyKey() : context[key];
  }
}

function createNodeContext(
  attempt: Attempt,
  call: FunctionCall,
  state: WorkflowState,
  item: unknown,
): NodeContext {
  const context = {
    attempt: attempt.number,
    item,
    index: attempt.item?.index,
    iteration: attempt.iteration,
    failure: attempt.failure,
    request: attempt.request,
    idempotencyKey: undefined,
    signal: undefined,
    outputs: undefined,
    reportUsage: undefined,
  };
  return new Proxy<Partial<NodeContext>>(
    context,
    new LazyContextHandler(attempt, call, state),
  ) as NodeContext;
}

/** Surrounds the start of an attempt that runs the program's code. */
export type Enclosure = <T>(attempt: { readonly isOver: boolean }, work: () => T) => T;

/** The runner yields this often. Otherwise functions that never await would hold up timeouts and cancellation. */
const YIELD_INTERVAL_MS = 20;

/** Calls function bodies in this process, and passes every other kind of body to `processes`. */
export class FunctionRunner implements Runner {
  private turn = Promise.resolve();
  private yieldAt = elapsed() + YIELD_INTERVAL_MS;

  constructor(
    private readonly values: LiveValues,
    private readonly redactor: Redactor,
    private readonly sensitiveFields: SensitiveFields,
    private readonly processes: Runner,
    private readonly enclose?: Enclosure,
  ) {}

  start(attempt: Attempt): RunningAttempt {
    const { body } = attempt;
    if (body.kind === 'agent') return this.startAgent(attempt, body);
    if (body.kind !== 'function') return this.processes.start(attempt);
    const call = new FunctionCall();
    this.values.thrown.delete(attempt.label);
    void this.nextStart().then(() => call.isOver || this.invoke(call, body.call as NodeFunction, attempt));
    return call;
  }

  private startAgent(attempt: Attempt, body: AgentBody): RunningAttempt {
    const address = taskNamed(attempt.label).node;
    const caller = address.slice(0, -attempt.node.id.length - 1);
    const item = this.values.itemOf(address, attempt.item);
    const loan = this.values.lend(caller);
    const bound = bindTools(attempt, body, loan.state, item, () => {
      this.sensitiveFields.learn(this.values.stateOf(caller));
      loan.store();
    });
    const progress = { isOver: false };
    const start = () => this.processes.start(bound);
    const running = this.enclose ? this.enclose(progress, start) : start();
    const result = running.result.then((ended) => {
      progress.isOver = true;
      const refusal = this.endLoan(loan, caller);
      if (!refusal || ended.failure !== undefined) return ended;
      return { ...ended, output: undefined, ...this.refuse(attempt, refusal) };
    });
    return { result, stop: (...how) => running.stop(...how) };
  }

  private invoke(call: FunctionCall, work: NodeFunction, attempt: Attempt): void {
    const { label, node } = attempt;
    const address = label === node.id ? label : taskNamed(label).node;
    const caller = address.slice(0, -node.id.length - 1);
    const loan = this.values.lend(caller);
    const { state } = loan;
    // A function that has been stopped may go on, so its changes are taken again when it ends.
    call.onStop = () => this.endLoan(loan, caller);
    const succeed = (output: unknown) => {
      const refusal = this.endLoan(loan, caller);
      if (!call.isOver) call.end(refusal ? this.refuse(attempt, refusal) : this.success(attempt, output));
    };
    const fail = (thrown: unknown) => {
      this.endLoan(loan, caller);
      if (!call.isOver) call.end(this.failure(attempt, thrown));
    };
    try {
      const context = createNodeContext(attempt, call, state, this.values.itemOf(address, attempt.item));
      const output = this.enclose ? this.enclose(call, () => work(state, context)) : work(state, context);
      Promise.resolve(output).then(succeed, fail);
    } catch (thrown) {
      fail(thrown);
    }
  }

  private endLoan(loan: StateLoan, caller: Address): Error | undefined {
    this.sensitiveFields.learn(this.values.stateOf(caller));
    return loan.end();
  }

  private success(attempt: Attempt, value: unknown): AttemptResult {
    let output;
    try {
      output = this.values.keepOutput(attempt.label, value);
    } catch (refusal) {
      return this.refuse(attempt, refusal);
    }
    if (attempt.sensitiveIn) this.redactor.add(attempt.sensitiveIn(output));
    return { output };
  }

  /** The attempt has done its work, as a process that exits with 0 has, so its effect must not be repeated. */
  private refuse(attempt: Attempt, refusal: unknown): AttemptResult {
    return { ...this.failure(attempt, refusal), exitCode: 0 };
  }

  private failure({ label }: Attempt, thrown: unknown): AttemptResult {
    this.values.thrown.set(label, thrown);
    return { failure: this.redactor.text(describeThrown(thrown)) };
  }

  private nextStart(): Promise<void> {
    if (elapsed() > this.yieldAt) {
      this.yieldAt = Infinity;
      this.turn = nextTurn().then(() => void (this.yieldAt = elapsed() + YIELD_INTERVAL_MS));
    }
    return this.turn;
  }
}
