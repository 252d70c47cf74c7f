// The values of a durable run, which must come back from its journal as they went in. Outputs are there already.
// What functions do to the state is found when each of them ends, and is stored with the next event.
import type { Json } from '../base/json.js';
import type { RunEvent, StateChange } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import type { Address } from '../graph/address.js';
import { type ItemAt, LiveValues, type StateLoan } from './live-values.js';
import { StateReader, StateView, TrackedState, clone, copyAsJson } from './tracked-state.js';
import type { WorkflowState } from './types.js';

export class StoredValues extends LiveValues {
  private unstored: StateChange[] = [];
  private readonly changesBefore = new WeakMap<RunEvent, StateChange[]>();
  /** The views of the attempts that are still running, with the address of the graph whose state each shows. */
  private readonly lent = new Map<StateView, Address>();
  /** It serves until the next event, since no function can run in between. */
  private reader?: StateReader;
  /** Whether the program has put anything in a state. */
  private hasChanges = false;

  constructor() {
    super(new TrackedState(), true);
  }

  /** Starts a new run's state. Throws if JSON cannot hold it. */
  give(state: WorkflowState): void {
    for (const [key, value] of state) this.state.set(key, value);
    this.collectChanges('', (_key, error) => {
      throw error;
    });
    for (const change of this.unstored) this.trackedAt('').restore(change);
  }

  /** Takes an event from the journal, once the record has. */
  replay(event: RunEvent, record: RunRecord): void {
    if (event.state_changes) this.hasChanges = true;
    for (const change of event.state_changes ?? []) this.trackedAt(change.call).restore(change);
    this.follow(event, record);
  }

  /** The changes go on the line of an event, so that no crash can store one without the other. */
  override withChanges(events: readonly RunEvent[]): readonly RunEvent[] {
    return events.map((event) => {
      const changes = this.changesBefore.get(event);
      return changes ? { ...event, state_changes: changes } : event;
    });
  }

  override lend(call: Address): StateLoan {
    const view = new StateView(this.trackedAt(call));
    this.lent.set(view, call);
    const store = () => this.collectChanges(call, (key, error) => this.refuse(view, call, key, error));
    const end = () => {
      this.lent.delete(view);
      store();
      return view.refusal;
    };
    return { state: view.state, store, end };
  }

  override consult<T>(call: Address, ask: (state: WorkflowState) => T): T {
    const state = this.trackedAt(call);
    if (this.reader?.shared !== state) {
      // Functions that are still running may have changed the state.
      if (this.lent.size > 0) this.collectChanges(call, () => false);
      this.reader = new StateReader(state);
    }
    return this.reader.consult(ask);
  }

  override keepList(node: Address, items: readonly unknown[]): Json[] {
    const recorded = items.map((item) => copyAsJson(item, 'an item'));
    this.lists.set(node, clone(recorded));
    return recorded;
  }

  override keepOutput(_task: string, value: unknown): Json | undefined {
    return value === undefined ? undefined : copyAsJson(value, 'its output');
  }

  /** Functions get a copy of what was recorded, and so the same value before a restart and after. */
  override outputOf(_task: string, recorded: unknown): unknown {
    return clone(recorded);
  }

  /** A resumed run has only the journal's items, so every run gets copies of those. */
  override itemOf(_node: Address, item: ItemAt | undefined): unknown {
    return clone(item?.value);
  }

  override follow(event: RunEvent, record: RunRecord): void {
    this.reader = undefined;
    // The write of a field that does not persist is left out of the journal, so it must carry nothing.
    if (this.unstored.length > 0 && event.type !== 'state_delta') {
      this.changesBefore.set(event, this.unstored.splice(0));
      this.hasChanges = true;
    }
    // The end would reset the fields, but the functions of a resumed run must see what earlier ones did to them.
    if (event.type === 'run_end' && event.status !== 'succeeded' && this.hasChanges) return;
    const state = this.trackedAt(event.call);
    state.isEngineWriting = true;
    // A graph file's state is its inputs, which the program's own keys do not cover.
    if (event.type === 'run_start')
      for (const [name, value] of Object.entries(event.inputs)) if (!state.has(name)) state.set(name, value);
    super.follow(event, record);
    state.isEngineWriting = false;
  }

  protected override createState(first: Iterable<[string, unknown]>): WorkflowState {
    const state = new TrackedState();
    for (const [key, value] of first) state.restore({ key, value: value as Json });
    return state;
  }

  private trackedAt(call: Address | undefined): TrackedState {
    return this.stateOf(call) as TrackedState;
  }

  /**
   * Fails every attempt that has touched the key, since any of them may have put the value there. If `view` has not
   * and others have, it leaves the value to them, and returns false.
   */
  private refuse(view: StateView, call: Address, key: string, error: Error): boolean {
    const holders = [...this.lent].flatMap(([one, address]) =>
      address === call && one.touched.has(key) ? one : [],
    );
    if (holders.length > 0 && !view.touched.has(key)) return false;
    for (const one of [view, ...holders]) one.refusal ??= error;
    return true;
  }

  private collectChanges(call: Address, refuse: (key: string, error: Error) => boolean): void {
    const report = (change: StateChange) => this.unstored.push(call ? { ...change, call } : change);
    this.trackedAt(call).collectChanges(report, refuse);
  }
}
