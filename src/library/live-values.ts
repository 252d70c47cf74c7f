// The engine handles only JSON, so a program's own values are kept beside it.
import type { Json } from '../base/json.js';
import type { NodeEnd, RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import { labelOf } from '../engine/tasks/task.js';
import type { Address } from '../graph/address.js';
import type { NodeContext, WorkflowState } from './types.js';

/**
 * Copies a value as JSON, for expressions and events. A cycle or a value with no JSON form becomes null.
 * `convert` may give an object another form.
 */
export function jsonView(value: unknown, convert?: (part: unknown) => unknown): Json {
  const ancestors: unknown[] = [];
  function replace(this: Record<string, unknown>, key: string, part: unknown): unknown {
    if (typeof part === 'bigint') return String(part);
    if (typeof part !== 'object' || part === null) return part;
    ancestors.length = ancestors.lastIndexOf(this) + 1;
    if (ancestors.includes(part)) return null;
    const converted = convert?.(this[key]) ?? part;
    ancestors.push(part, converted);
    return converted;
  }
  try {
    return JSON.parse(JSON.stringify(value, replace) ?? 'null') as Json;
  } catch {
    // A getter that throws must not fail a node that has done its work.
    return null;
  }
}

/** An item of a `forEach` node, as the engine has it. */
export interface ItemAt {
  index: number;
  value: unknown;
}

/** The state, as a node's function or an agent's tools have it during one attempt. */
export interface StateLoan {
  readonly state: WorkflowState;
  /** Takes the changes so far. */
  store(): void;
  /** The same, once the attempt is over. Returns an error if one of its changes has been refused. */
  end(): Error | undefined;
}

type StateWatcher = (state: WorkflowState) => void;

const doNothing = () => undefined;

/** Holds the program's own values for one run, and keeps them in step with the engine's events. */
export class LiveValues {
  /** What each task's latest attempt returned or threw, by label. A `forEach` node has a list of results. */
  readonly returned = new Map<string, unknown>();
  readonly thrown = new Map<string, unknown>();
  /** The items of `forEach` nodes whose list came from the program. */
  readonly lists = new Map<Address, readonly unknown[]>();
  /** The thrown value that made each node fail, and the first one that a guard threw. */
  readonly causes = new Map<Address, unknown>();
  guardCause?: unknown;
  /** Each call has a state of its own, by its address. */
  private readonly calledStates = new Map<Address, WorkflowState>();
  private watch?: StateWatcher;

  /** Values are copied as JSON only if `isObserving` is set, since copying takes time and calls getters. */
  constructor(
    readonly state: WorkflowState,
    readonly isObserving: boolean,
  ) {}

  /** The state of the graph at `call`. For the run's own graph, that is empty or absent. */
  stateOf(call: Address | undefined): WorkflowState {
    return (call && this.calledStates.get(call)) || this.state;
  }

  /** Calls `watch` with every state, and with each that is made later. */
  watchStates(watch: StateWatcher): void {
    this.watch = watch;
    for (const state of [this.state, ...this.calledStates.values()]) watch(state);
  }

  /** Gives the state of the graph at `call` to an attempt. */
  lend(call: Address): StateLoan {
    return { state: this.stateOf(call), store: doNothing, end: doNothing };
  }

  /** Calls code that answers at once, such as a guard, with the state of the graph at `call`. */
  consult<T>(call: Address, ask: (state: WorkflowState) => T): T {
    return ask(this.stateOf(call));
  }

  /** Takes the items that the program has given, and gives the engine's copies. Throws if it refuses one. */
  keepList(node: Address, items: readonly unknown[]): Json[] {
    this.lists.set(node, items);
    return items.map((item) => this.view(item));
  }

  /** Takes what a function has returned, and gives the engine's copy. Throws if it refuses. */
  keepOutput(task: string, value: unknown): Json | undefined {
    this.returned.set(task, value);
    return this.view(value);
  }

  /** Adds to the events what the program did to its state before each, if that is to be stored. */
  withChanges(events: readonly RunEvent[]): readonly RunEvent[] {
    return events;
  }

  /** Returns the value that the task's function returned, or else the output that the engine recorded. */
  outputOf(task: string, recorded: unknown): unknown {
    return this.returned.has(task) ? this.returned.get(task) : recorded;
  }

  /** Returns an attempt's item as the program gave it, if the list came from the program. */
  itemOf(node: Address, item: ItemAt | undefined): unknown {
    const list = this.lists.get(node);
    return item && (list ? list[item.index] : item.value);
  }

  follow(event: RunEvent, record: RunRecord): void {
    const { call } = event;
    const state = this.stateOf(call);
    switch (event.type) {
      case 'call_start': {
        const first = structuredClone({ ...event.state, ...event.inputs });
        const called = this.createState(Object.entries(first));
        this.calledStates.set(event.address, called);
        return this.watch?.(called);
      }
      case 'run_start':
      case 'run_end':
        for (const [name, value] of Object.entries(record.state.snapshot())) this.state.set(name, value);
        return;
      case 'state_delta':
        return void state.set(
          event.field,
          ((call && record.calls.get(call)) || record).state.read(event.field),
        );
      case 'node_ready':
        return void this.causes.delete(event.node);
      case 'node_skip':
        return event.role ? undefined : void state.delete(toStateKey(event));
      case 'node_end':
        return event.role ? undefined : this.recordEnd(event, record, state);
      default:
    }
  }

  protected createState(first: Iterable<[string, unknown]>): WorkflowState {
    return new Map(first);
  }

  private view(value: unknown): Json {
    return this.isObserving ? jsonView(value) : null;
  }

  private recordEnd(event: NodeEnd & { call?: Address }, record: RunRecord, state: WorkflowState): void {
    const { node, status, output } = event;
    if (status === 'failed' && !this.causes.has(node))
      this.causes.set(node, this.findCause(labelOf(event), record));
    if (event.item !== undefined) return;
    if (status !== 'succeeded' && output === undefined) return void state.delete(toStateKey(event));
    const items = record
      .node(node)
      .items?.map((work, item) =>
        work.status === 'succeeded'
          ? this.outputOf(labelOf({ node, item, key: work.key }), work.output)
          : null,
      );
    if (items) this.returned.set(node, items);
    state.set(toStateKey(event), this.outputOf(node, output));
  }

  /** The cause of a call's failure is that of the node which failed inside it. */
  private findCause(task: string, record: RunRecord): unknown {
    const culprit = record.calls.get(task)?.error?.node;
    return culprit === undefined ? this.thrown.get(task) : this.causes.get(toAddress(task, culprit));
  }
}

export const toAddress = (call: Address, id: string): Address => (call ? `${call}.${id}` : id);

const OUTPUT_PREFIX = 'workflow:';

export const isOutputKey = (key: unknown): boolean => String(key).startsWith(OUTPUT_PREFIX);

function toStateKey({ node, call }: { node: Address; call?: Address }): string {
  return OUTPUT_PREFIX + (call ? node.slice(call.length + 1) : node);
}

/** Shows the outputs in a state by their nodes' ids. */
export function viewOutputs(state: WorkflowState): NodeContext['outputs'] {
  const has = (id: string | symbol) => typeof id === 'string' && state.has(OUTPUT_PREFIX + id);
  const get = (id: string | symbol): unknown =>
    typeof id === 'string' ? state.get(OUTPUT_PREFIX + id) : undefined;
  return new Proxy(
    {},
    {
      get: (_target, id) => get(id),
      has: (_target, id) => has(id),
      set: () => false,
      ownKeys: () =>
        [...state.keys()].flatMap((key) => (isOutputKey(key) ? key.slice(OUTPUT_PREFIX.length) : [])),
      getOwnPropertyDescriptor: (_target, id) =>
        has(id) ? { value: get(id), enumerable: true, configurable: true } : undefined,
    },
  );
}
