// The engine deals in JSON. The program's own values are kept here, in step with the engine's events.
import type { Json } from '../base/json.js';
import type { NodeEnd, RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import { labelOf } from '../engine/task-name.js';
import type { NodeId } from '../graph/model.js';
import { jsonView } from './json-view.js';
import type { WorkflowState } from './types.js';

export class LiveValues {
  /** By a task's label: what its latest attempt returned, or threw. A node with items has their list. */
  readonly returned = new Map<string, unknown>();
  readonly thrown = new Map<string, unknown>();
  /** The items of `forEach` nodes whose list came from the program. */
  readonly lists = new Map<NodeId, readonly unknown[]>();
  /** What made each node fail, and what made a guard. */
  readonly causes = new Map<NodeId, unknown>();
  guardCause?: unknown;

  /** Values are copied as JSON only if something `isObserving` them, since that takes time and calls getters. */
  constructor(
    readonly state: WorkflowState,
    private readonly isObserving: boolean,
  ) {}

  view(value: unknown): Json {
    return this.isObserving ? jsonView(value) : null;
  }

  /** The very value that a function returned, or else what the engine has recorded. */
  outputOf(task: string, recorded: unknown): unknown {
    return this.returned.has(task) ? this.returned.get(task) : recorded;
  }

  follow(event: RunEvent, record: RunRecord): void {
    switch (event.type) {
      case 'run_start':
      case 'run_end':
        for (const [name, value] of Object.entries(record.state.snapshot())) this.state.set(name, value);
        return;
      case 'state_delta':
        return void this.state.set(event.field, record.state.read(event.field));
      case 'node_ready':
        return void this.causes.delete(event.node);
      case 'node_skip':
        return event.role ? undefined : void this.state.delete(`workflow:${event.node}`);
      case 'node_end':
        return event.role ? undefined : this.takeEnd(event, record);
      default:
    }
  }

  private takeEnd(event: NodeEnd, record: RunRecord): void {
    const { node, status, output } = event;
    if (status === 'failed' && !this.causes.has(node)) this.causes.set(node, this.thrown.get(labelOf(event)));
    if (event.item !== undefined) return;
    if (status !== 'succeeded' && output === undefined) return void this.state.delete(`workflow:${node}`);
    const items = record
      .node(node)
      .items?.map((work, item) =>
        work.status === 'succeeded' ? this.outputOf(labelOf({ node, item }), work.output) : null,
      );
    if (items) this.returned.set(node, items);
    this.state.set(`workflow:${node}`, this.outputOf(node, output));
  }
}
