// The values of a durable run, which must come back from its journal as they went in. Outputs are there already.
// What functions do to the state is found when each of them ends, and is stored with the next event.
import { type Json, isObject } from '../base/json.js';
import type { RunEvent, StateChange } from '../engine/events.js';
import type { Attempt } from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';
import type { Address } from '../graph/address.js';
import { LiveValues, isOutputKey } from './live-values.js';
import type { WorkflowState } from './types.js';

/** Describes a value that JSON would refuse or change. Returns undefined if it is none, whatever its members are. */
function describeUnstorable(value: unknown): string | undefined {
  if (typeof value === 'number') return Number.isFinite(value) ? undefined : String(value);
  if (typeof value === 'string' || typeof value === 'boolean' || value === null) return undefined;
  if (typeof value !== 'object') return value === undefined ? 'undefined' : `a ${typeof value}`;
  const prototype = Object.getPrototypeOf(value) as object | null;
  // Each realm has an Object.prototype of its own.
  const isPlain = Array.isArray(value) || !prototype || !Object.getPrototypeOf(prototype);
  return isPlain ? undefined : `an instance of ${value.constructor?.name || 'a class'}`;
}

/** Copies a value, without its undefined properties. Throws, naming the place, if JSON cannot hold a part of it. */
function copyAsJson(value: unknown, name: string, path = '', ancestors: unknown[] = []): Json {
  const problem = ancestors.includes(value) ? 'a circular reference' : describeUnstorable(value);
  if (problem)
    throw new Error(
      `${name} ${path ? `has ${problem} at ${path}` : `is ${problem}`}, which JSON cannot hold`,
    );
  if (typeof value !== 'object' || value === null) return value as Json;
  const within = [...ancestors, value];
  if (Array.isArray(value))
    return Array.from(value, (item, index) => copyAsJson(item, name, `${path}[${index}]`, within));
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  return Object.fromEntries(
    members.map(([key, member]) => [key, copyAsJson(member, name, `${path}.${key}`, within)]),
  );
}

/** Whether `copyAsJson` would give `stored` again. It copies nothing, since it runs after every function. */
function isAsStored(live: unknown, stored: Json | undefined): boolean {
  if (typeof stored !== 'object' || stored === null) return live === stored;
  if (Array.isArray(stored))
    return (
      Array.isArray(live) &&
      live.length === stored.length &&
      stored.every((item, index) => isAsStored(live[index], item))
    );
  if (!isObject(live) || describeUnstorable(live)) return false;
  const keys = Object.keys(stored);
  let matched = 0;
  for (const key of Object.keys(live)) {
    if (live[key] === undefined) continue;
    if (key !== keys[matched++] || !isAsStored(live[key], stored[key])) return false;
  }
  return matched === keys.length;
}

/** Copies what the journal holds. A function may read a long list for each item, and `structuredClone` is far slower. */
function clone<T>(value: T): T {
  if (typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map(clone) as T;
  const copy = { ...value };
  for (const key in copy) if (typeof copy[key] === 'object') copy[key] = clone(copy[key]);
  return copy;
}

/**
 * A state that knows what the journal has for each key. The program never gets the journal's own objects: a value is
 * copied when it is first read, by whatever means.
 */
class TrackedState extends Map<string, unknown> {
  isEngineWriting = false;
  private readonly stored = new Map<string, Json | undefined>();
  /** The keys whose values the program may have changed, and how it came by them. */
  private readonly held = new Map<string, 'read' | 'written'>();

  override get(key: string): unknown {
    const value = super.get(key);
    if (typeof value !== 'object' || this.held.has(key)) return value;
    this.held.set(key, 'read');
    super.set(key, clone(value));
    return super.get(key);
  }

  override set(key: string, value: unknown): this {
    if (this.isEngineWriting) {
      this.held.delete(key);
      this.stored.set(key, value as Json | undefined);
    } else this.held.set(key, 'written');
    return super.set(key, value);
  }

  override delete(key: string): boolean {
    if (this.isEngineWriting) {
      this.held.delete(key);
      this.stored.delete(key);
    } else this.held.set(key, 'written');
    return super.delete(key);
  }

  override clear(): void {
    for (const key of this.keys()) this.delete(key);
  }

  override *entries(): MapIterator<[string, unknown]> {
    for (const key of this.keys()) yield [key, this.get(key)];
  }

  override *values(): MapIterator<unknown> {
    for (const key of this.keys()) yield this.get(key);
  }

  override [Symbol.iterator](): MapIterator<[string, unknown]> {
    return this.entries();
  }

  override forEach(visit: (value: unknown, key: string, state: this) => void, receiver?: unknown): void {
    for (const [key, value] of this) visit.call(receiver, value, key, this);
  }

  /** Takes a value from the journal. */
  restore({ key, value }: StateChange): void {
    this.held.delete(key);
    if (value === undefined) {
      this.stored.delete(key);
      super.delete(key);
    } else {
      this.stored.set(key, value);
      super.set(key, value);
    }
  }

  /**
   * Reports what differs from the journal. It compares values, since a function may change an object in place.
   * A value that cannot be stored is put back as it was, and the first such error is thrown at the end.
   */
  collectChanges(report: (change: StateChange) => void): void {
    let failure: Error | undefined;
    for (const [key, how] of this.held) {
      const live = super.get(key);
      let value = this.stored.get(key);
      // The program may go on changing an object of its own. A copy of an output is dropped, with any change to it.
      let staysHeld = typeof live === 'object' && !isOutputKey(key);
      try {
        if (typeof key !== 'string') throw new Error('the state has a key that is not text');
        const isChanged = live === undefined ? this.stored.has(key) : !isAsStored(live, value);
        if ((how === 'written' || staysHeld) && isChanged) {
          value = live === undefined ? undefined : copyAsJson(live, `the state's "${key}"`);
          report({ key, value });
        }
      } catch (error) {
        failure ??= error as Error;
        staysHeld = false;
      }
      if (staysHeld) this.stored.set(key, value);
      else this.restore({ key, value });
    }
    if (failure) throw failure;
  }
}

export class StoredValues extends LiveValues {
  private unstored: StateChange[] = [];
  /** Whether the program has put anything in a state. */
  private hasChanges = false;

  constructor() {
    super(new TrackedState(), true);
  }

  /** Starts a new run's state. Throws if JSON cannot hold it. */
  give(state: WorkflowState): void {
    for (const [key, value] of state) this.state.set(key, value);
    this.collectChanges('');
    for (const change of this.unstored) this.trackedAt('').restore(change);
  }

  /** Takes an event from the journal, once the record has. */
  replay(event: RunEvent, record: RunRecord): void {
    if (event.state_changes) this.hasChanges = true;
    for (const change of event.state_changes ?? []) this.trackedAt(change.call).restore(change);
    this.follow(event, record);
  }

  /** The changes go on the line of an event, so that no crash can store one without the other. */
  withChanges(events: readonly RunEvent[]): readonly RunEvent[] {
    const [first] = events;
    if (!first || this.unstored.length === 0) return events;
    this.hasChanges = true;
    return events.with(0, { ...first, state_changes: this.unstored.splice(0) });
  }

  override view(value: unknown): Json {
    return copyAsJson(value, 'an item');
  }

  override keepOutput(_task: string, value: unknown, call: Address): Json | undefined {
    this.collectChanges(call);
    return value === undefined ? undefined : copyAsJson(value, 'its output');
  }

  override keepState(call: Address): void {
    try {
      this.collectChanges(call);
    } catch {
      // The attempt has a result of its own, and the value has been put back.
    }
  }

  /** Functions get a copy of what was recorded, and so the same value before a restart and after. */
  override outputOf(_task: string, recorded: unknown): unknown {
    return clone(recorded);
  }

  /** A resumed run has only the journal's items, so every run gets copies of those. */
  override itemOf(_node: Address, item: Attempt['item']): unknown {
    return clone(item?.value);
  }

  override follow(event: RunEvent, record: RunRecord): void {
    // The end would reset the fields, but the functions of a resumed run must see what earlier ones did to them.
    const isChanged = this.hasChanges || this.unstored.length > 0;
    if (event.type === 'run_end' && event.status !== 'succeeded' && isChanged) return;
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

  private collectChanges(call: Address): void {
    this.trackedAt(call).collectChanges((change) => this.unstored.push(call ? { ...change, call } : change));
  }
}
