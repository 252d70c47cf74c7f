// A node with `for_each`, item by item.
import type { Json } from '../../base/json.js';
import { MAX_OUTPUT_BYTES } from '../../graph/limits.js';
import type { NodeEnd, NodeReady } from '../events.js';
import type { Run } from '../run.js';
import { mayHaveHadEffect } from '../tasks/exit-codes.js';
import { haltOf } from '../tasks/halt.js';
import { Task } from '../tasks/task-board.js';
import type { NodeState } from './flow.js';

type Failure = Pick<NodeEnd, 'status' | 'reason' | 'exit_code' | 'log' | 'tolerated'>;

function failureOf(item: number, { status, reason, exit_code, log, tolerated }: NodeEnd): Failure {
  return { status, reason: `item ${item}: ${reason}`, exit_code, log, tolerated };
}

export class FanOut {
  readonly items: readonly Json[];
  /** How each item that has succeeded ended. */
  readonly done = new Map<number, NodeEnd>();
  /** And each that has failed or was stopped. */
  readonly failed = new Map<number, NodeEnd>();
  readonly underWay = new Set<Task>();
  /** Once this is set, no more items start. */
  failure?: Failure;
  private readonly runsAll: boolean;
  private readonly leftOut: ReadonlySet<number>;
  private next = 0;
  private outputBytes = 0;

  constructor(
    private readonly run: Run,
    readonly nodeState: NodeState,
    { items = [], left_out: leftOut, reason, all_items: runsAll = false }: NodeReady,
  ) {
    this.items = items;
    this.runsAll = runsAll;
    this.leftOut = new Set(leftOut);
    if (reason) this.failure = { status: 'failed', reason, tolerated: nodeState.node.allowFailure };
  }

  get isOverLimit(): boolean {
    return this.outputBytes > MAX_OUTPUT_BYTES;
  }

  /** Queues as many items as may run, or else has the node ended once the last is over. */
  fill(): void {
    const { id, forEach, allowFailure } = this.nodeState.node;
    if (this.isOverLimit) {
      const reason = "its items' outputs together are over the limit of 16 MiB; pass large data in a file";
      this.stop({ status: 'failed', reason, tolerated: allowFailure });
    }
    const most = forEach?.maxParallel ?? Infinity;
    for (; !this.failure && this.underWay.size < most && this.next < this.items.length; this.next++) {
      const task = new Task({ node: id, item: this.next }, this.nodeState);
      const isOver = this.leftOut.has(this.next) || this.done.has(this.next) || this.failed.has(this.next);
      if (isOver || this.run.tasks.find(task.label)) continue;
      this.underWay.add(this.run.tasks.add(task));
    }
    if (this.underWay.size === 0) this.run.gatherable.add(this.nodeState);
  }

  stop(failure: Failure): void {
    if (this.failure) return;
    this.failure = failure;
    for (const task of this.underWay) {
      if (task.startedAt !== undefined) continue;
      this.run.tasks.remove(task);
      this.underWay.delete(task);
    }
  }

  take(task: Task, item: number, event: NodeEnd): void {
    this.underWay.delete(task);
    const { status, tolerated } = event;
    this.failed.delete(item);
    (status === 'succeeded' ? this.done : this.failed).set(item, event);
    const goesOn = this.runsAll && status === 'failed' && (tolerated ?? !haltOf(this.run, this.nodeState));
    if (status !== 'succeeded' && !goesOn) this.stop(failureOf(item, event));
    // What a function returns is handed on as it is, never as text.
    if (status === 'succeeded' && this.nodeState.node.body?.kind !== 'function')
      this.outputBytes += Buffer.byteLength(JSON.stringify(event.output ?? null));
    this.fill();
  }

  /** For a resume: what is done stays done, and so does a tolerated failure that may have had its effect. */
  reopen(): void {
    for (const [item, end] of this.failed)
      if (!end.tolerated || end.doubtful || !mayHaveHadEffect(this.nodeState.node, end))
        this.failed.delete(item);
    this.failure = undefined;
    this.next = 0;
    this.fill();
  }

  /** Why the node does not succeed, once its last item is over. */
  outcome(): Failure | undefined {
    const failures = [...this.failed].sort(([a], [b]) => a - b);
    const culprit = failures.find(([, { tolerated }]) => !tolerated) ?? failures[0];
    if (this.failure || !culprit) return this.failure;
    const failure = failureOf(...culprit);
    return {
      ...failure,
      reason: `${failures.length} of ${this.items.length} items failed; ${failure.reason}`,
    };
  }

  /** In item order. */
  ends(): (NodeEnd | undefined)[] {
    return this.items.map((_, item) => this.done.get(item) ?? this.failed.get(item));
  }
}
