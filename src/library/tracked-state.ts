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

  /** Gives the journal's own value, unless the program holds one. It must be copied before it is handed on. */
  peek(key: string): unknown {
    return this.held.has(key) ? undefined : super.get(key);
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
   * A value that cannot be stored is left for later if it `belongsToAnother`. Otherwise it is put back as it was, and
   * the first such error is thrown at the end.
   */
  collectChanges(
    report: (change: StateChange) => void,
    belongsToAnother: (key: string) => boolean,
    keys: Iterable<string> = this.held,
  ): void {
    let failure: Error | undefined;
    for (const key of keys) {
      if (!this.held.has(key)) continue;
      const live = super.get(key);
      let value = this.stored.get(key);
      // The program may go on changing an object of its own.
      let staysHeld = typeof live === 'object' && !isOutputKey(key);
      try {
        if (typeof key !== 'string') throw new Error('the state has a key that is not text');
        if (live === undefined ? this.stored.has(key) : !isAsStored(live, value)) {
          value = live === undefined ? undefined : copyAsJson(live, `the state's "${key}"`);
          report({ key, value });
        }
      } catch (error) {
        if (belongsToAnother(key)) continue;
        failure ??= error as Error;
        staysHeld = false;
      }
      if (staysHeld) this.stored.set(key, value);
      else this.restore({ key, value });
    }
    if (failure) throw failure;
  }
}

/** The shared state as one call of the program's code sees it. The call has its own copy of each output. */
export class StateView {
  /** The keys that the call has read or written, and so may have changed. */
  readonly touched = new Set<string>();
  /** The copies, by the recorded value, since a node in a loop can have a new output meanwhile. */
  private readonly copies = new Map<unknown, unknown>();
  readonly state: WorkflowState;

  constructor(private readonly shared: TrackedState) {
    const own: Pick<WorkflowState, 'get' | 'set' | 'delete'> = {
      get: (key) => this.read(key),
      set: (key, value) => (this.touch(key).set(key, value), this.state),
      delete: (key) => this.touch(key).delete(key),
    };
    this.state = new Proxy<WorkflowState>(shared, {
      get(target, name) {
        if (Object.hasOwn(own, name)) return own[name as keyof typeof own];
        // Map's own methods refuse a proxy. TrackedState writes all the others in terms of those above.
        return name === 'has' || name === 'keys'
          ? target[name].bind(target)
          : (Reflect.get(target, name) as unknown);
      },
    });
  }

  private touch(key: string): TrackedState {
    this.touched.add(key);
    return this.shared;
  }

  private read(key: string): unknown {
    const output = isOutputKey(key) ? this.shared.peek(key) : undefined;
    if (output === undefined) return this.touch(key).get(key);
    if (!this.copies.has(output)) this.copies.set(output, clone(output));
    return this.copies.get(output);
  }
}
