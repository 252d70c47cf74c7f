// A durable run's state. It finds what the program has changed, and gives each call of the program's code a view of
// its own, so that copies and faults stay with the call that they belong to.
import { type Json, isObject } from '../base/json.js';
import type { StateChange } from '../engine/events.js';
import { isOutputKey } from './live-values.js';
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
export function copyAsJson(value: unknown, name: string, path = '', ancestors: unknown[] = []): Json {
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
export function clone<T>(value: T): T {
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
export class TrackedState extends Map<string, unknown> {
  isEngineWriting = false;
  private readonly stored = new Map<string, Json | undefined>();
  /** The keys whose values the program may have changed. */
  private readonly held = new Set<string>();

  override get(key: string): unknown {
    const value = super.get(key);
    if (typeof value !== 'object' || this.held.has(key)) return value;
    this.held.add(key);
    super.set(key, clone(value));
    return super.get(key);
  }

  override set(key: string, value: unknown): this {
    if (this.isEngineWriting) {
      this.held.delete(key);
      this.stored.set(key, value as Json | undefined);
    } else this.held.add(key);
    return super.set(key, value);
  }

  override delete(key: string): boolean {
    if (this.isEngineWriting) {
      this.held.delete(key);
      this.stored.delete(key);
    } else this.held.add(key);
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

  isHeld(key: string): boolean {
    return this.held.has(key);
  }

  /** Gives the journal's own value, which must be copied before it is handed on. */
  recorded(key: string): Json | undefined {
    return this.stored.get(key);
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
   * A value that cannot be stored is put back as it was if `refuse` returns true, and is otherwise left for later.
   */
  collectChanges(
    report: (change: StateChange) => void,
    refuse: (key: string, error: Error) => boolean,
  ): void {
    for (const key of this.held) {
      const live = super.get(key);
      let value = this.stored.get(key);
      // The object stays: the program may compare it by identity, or change it after its attempt has ended.
      let staysHeld = typeof live === 'object' && !isOutputKey(key);
      try {
        if (typeof key !== 'string') throw new Error('the state has a key that is not text');
        if (live === undefined ? this.stored.has(key) : !isAsStored(live, value)) {
          value = live === undefined ? undefined : copyAsJson(live, `the state's "${key}"`);
          report({ key, value });
        }
      } catch (error) {
        if (!refuse(key, error as Error)) continue;
        staysHeld = false;
      }
      if (staysHeld) this.stored.set(key, value);
      else this.restore({ key, value });
    }
  }
}

function copyOnce(copies: Map<Json | undefined, unknown>, value: Json | undefined): unknown {
  if (!copies.has(value)) copies.set(value, clone(value));
  return copies.get(value);
}

type Accessors = Pick<WorkflowState, 'get' | 'set' | 'delete'>;

/** Returns the state with these in place of its own. TrackedState writes its other methods in terms of them. */
function withAccessors(shared: TrackedState, own: Accessors): WorkflowState {
  return new Proxy<WorkflowState>(shared, {
    get(target, name) {
      if (Object.hasOwn(own, name)) return own[name as keyof Accessors];
      // Map's own methods refuse a proxy.
      return name === 'has' || name === 'keys'
        ? target[name].bind(target)
        : (Reflect.get(target, name) as unknown);
    },
  });
}

/** The shared state as one attempt sees it. The attempt has its own copy of each output. */
export class StateView {
  /** The keys that the attempt has read or written, and so may have changed. */
  readonly touched = new Set<string>();
  /** Why a key that it has touched was put back. */
  refusal?: Error;
  /** The copies, by the recorded value, since a node in a loop can have a new output meanwhile. */
  private readonly copies = new Map<Json | undefined, unknown>();
  readonly state: WorkflowState;

  constructor(private readonly shared: TrackedState) {
    this.state = withAccessors(shared, {
      get: (key) => this.read(key),
      set: (key, value) => (this.touch(key).set(key, value), this.state),
      delete: (key) => this.touch(key).delete(key),
    });
  }

  private touch(key: string): TrackedState {
    this.touched.add(key);
    return this.shared;
  }

  private read(key: string): unknown {
    if (!isOutputKey(key) || this.shared.isHeld(key)) return this.touch(key).get(key);
    return copyOnce(this.copies, this.shared.recorded(key));
  }
}

/**
 * Calls code that answers at once, such as a guard, with the state as the journal has it. Such code may only read:
 * it can be asked again after a failure, and would then repeat its change.
 */
export class StateReader {
  /** The copies, by the recorded value. A guard that is asked for each of many items uses them again. */
  private readonly copies = new Map<Json | undefined, unknown>();

  constructor(readonly shared: TrackedState) {}

  consult<T>(ask: (state: WorkflowState) => T): T {
    const read = new Set<string>();
    const refuse = (key: string): never => {
      throw new Error(
        `it changed the state's "${key}", which in a durable run only a node's function may do`,
      );
    };
    const get = (key: string) => {
      read.add(key);
      return copyOnce(this.copies, this.shared.recorded(key));
    };
    const answer = ask(withAccessors(this.shared, { get, set: refuse, delete: refuse }));
    for (const key of read) {
      const value = this.shared.recorded(key);
      if (isAsStored(this.copies.get(value), value)) continue;
      this.copies.delete(value);
      // A change to the copy of an output is lost, as it is in a function.
      if (!isOutputKey(key)) refuse(key);
    }
    return answer;
  }
}
