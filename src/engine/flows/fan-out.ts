// A node with `for_each`, item by item.
import type { Json } from '../../graph/json.js';
import { MAX_OUTPUT_BYTES } from '../../graph/limits.js';
import type { NodeEnd, NodeReady } from '../events.js';
import type { Run } from '../run.js';
import { Task } from '../tasks/task-board.js';
import type { Flow } from './flow.js';

export class FanOut {
  readonly items: readonly Json[];
  /** How each item that has succeeded ended. */
  readonly done = new Map<number, NodeEnd>();
  readonly underWay = new Set<Task>();
  /** Once this is set, no more items start. */
  failure?: Pick<NodeEnd, 'status' | 'reason' | 'exit_code' | 'log' | 'tolerated'>;
  private readonly leftOut: ReadonlySet<number>;
  private next = 0;
  private outputBytes = 0;

  constructor(
    private readonly run: Run,
    readonly flow: Flow,
    { items = [], left_out: leftOut, reason }: NodeReady,
  ) {
    this.items = items;
    this.leftOut = new Set(leftOut);
    if (reason) this.failure = { status: 'failed', reason, tolerated: flow.node.allowFailure };
  }

  /** Queues as many items as may run, or else has the node ended once the last is over. */
  fill(): void {
    const { id, forEach, allowFailure } = this.flow.node;
    if (this.outputBytes > MAX_OUTPUT_BYTES) {
      const reason = "its items' outputs together are over the limit of 16 MiB; pass large data in a file";
      this.stop({ status: 'failed', reason, tolerated: allowFailure });
    }
    const most = forEach?.maxParallel ?? Infinity;
    for (; !this.failure && this.underWay.size < most && this.next < this.items.length; this.next++) {
      const task = new Task({ node: id, item: this.next }, this.flow);
      if (this.leftOut.has(this.next) || this.done.has(this.next) || this.run.tasks.find(task.label))
        continue;
      this.underWay.add(this.run.tasks.add(task));
    }
    if (this.underWay.size === 0) this.run.gatherable.add(this.flow);
  }

  stop(failure: FanOut['failure']): void {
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
    const { status, exit_code, log, tolerated } = event;
    if (status === 'succeeded') this.done.set(item, event);
    else this.stop({ status, reason: `item ${item}: ${event.reason}`, exit_code, log, tolerated });
    // What a function returns is handed on as it is, never as text.
    if (status === 'succeeded' && this.flow.node.body?.kind !== 'function')
      this.outputBytes += Buffer.byteLength(JSON.stringify(event.output ?? null));
    this.fill();
  }

  /** For a resume: what is done stays done. */
  reopen(): void {
    this.failure = undefined;
    this.next = 0;
    this.fill();
  }

  /** In item order. */
  ends(): (NodeEnd | undefined)[] {
    return this.items.map((_, item) => this.done.get(item));
  }
}
