import { type Json, type JsonObject, isObject } from '../../base/json.js';
import type { Merge } from '../../graph/model.js';
import type { StateDelta } from '../events.js';

type Write = Pick<StateDelta, 'merge' | 'value' | 'order'>;

export function compareOrder(a: readonly number[], b: readonly number[]): number {
  for (const [index, transition] of a.entries()) {
    const difference = transition - (b[index] ?? -1);
    if (difference !== 0) return difference;
  }
  return a.length - b.length;
}

function identityOf(value: Json): string {
  return JSON.stringify(value, (_, part: Json) =>
    isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
}

/** Merges many writes in one step, so that n appends cost n and not n squared. The checks vouch for the types. */
function merged(merge: Merge, values: Json[]): Json {
  switch (merge) {
    case 'replace':
    case 'reject-conflict':
      return values.at(-1) ?? null;
    case 'append':
      // The list so far comes first, and `concat` copies it far faster than `flat` does.
      return (values[0] as Json[]).concat((values.slice(1) as Json[][]).flat());
    case 'union':
      return [...new Map((values as Json[][]).flat().map((item) => [identityOf(item), item])).values()];
    case 'merge':
      return Object.fromEntries((values as JsonObject[]).flatMap((object) => Object.entries(object)));
    case 'sum':
      return (values as number[]).reduce((a, b) => a + b);
    case 'min':
      return (values as number[]).reduce((a, b) => Math.min(a, b));
    case 'max':
      return (values as number[]).reduce((a, b) => Math.max(a, b));
  }
}

function mergedOnto(value: Json | undefined, writes: readonly Write[]): Json | undefined {
  const values = writes.map((write) => write.value);
  return writes[0] ? merged(writes[0].merge, value === undefined ? values : [value, ...values]) : value;
}

class FieldValue {
  private readonly writes: Write[] = [];
  private mergedCount = 0;
  private value: Json | undefined;

  constructor(private readonly initial?: Json) {
    this.value = initial;
  }

  get written(): boolean {
    return this.writes.length > 0;
  }

  add(write: Write): void {
    const place = this.writes.findLastIndex((other) => compareOrder(other.order, write.order) <= 0) + 1;
    this.writes.splice(place, 0, write);
    if (place < this.mergedCount) {
      this.mergedCount = 0;
      this.value = this.initial;
    }
  }

  read(): Json | undefined {
    this.value = mergedOnto(this.value, this.writes.slice(this.mergedCount));
    this.mergedCount = this.writes.length;
    return this.value;
  }
}

/** The declared fields. Their values depend on the order that writes declare, never on which came first. */
export class State {
  private fields = new Map<string, FieldValue>();
  private log: StateDelta[] = [];
  /** By scope, the writes that a branch has made and only it can see. */
  private readonly held = new Map<string, Map<string, StateDelta[]>>();

  constructor(private readonly initial: JsonObject = {}) {
    this.keepFirst(0);
  }

  get writeCount(): number {
    return this.log.length;
  }

  write(delta: StateDelta): void {
    if (delta.scope !== undefined) return this.hold(delta, delta.scope);
    const field = this.fields.get(delta.field) ?? new FieldValue();
    this.fields.set(delta.field, field);
    field.add(delta);
    this.log.push(delta);
  }

  /** Passes the writes of `scopes`, in that order, to the scope `into` or else to the fields themselves. */
  release(scopes: readonly string[], into: string | undefined): void {
    for (const scope of scopes) {
      for (const delta of [...(this.held.get(scope)?.values() ?? [])].flat())
        this.write({ ...delta, scope: into });
      this.held.delete(scope);
    }
  }

  /** Gives a way to get the state as it is now, for a reader in `scopes`, whatever is written later. */
  freeze(scopes: readonly string[] = []): () => State {
    const { initial, log, writeCount } = this;
    const held = scopes.flatMap((scope) => [...(this.held.get(scope)?.values() ?? [])].flat());
    let frozen: State | undefined;
    return () => {
      if (frozen) return frozen;
      frozen = new State(initial);
      for (const delta of [...log.slice(0, writeCount), ...held]) frozen.write(delta);
      return frozen;
    };
  }

  keepFirst(count: number): void {
    const kept = this.log.slice(0, count);
    this.fields = new Map(Object.entries(this.initial).map(([name, value]) => [name, new FieldValue(value)]));
    this.log = [];
    for (const delta of kept) this.write(delta);
  }

  /** `scopes` are those of the branches that the reader is in, outermost first. */
  wasWritten(name: string, scopes: readonly string[] = []): boolean {
    return (this.fields.get(name)?.written ?? false) || this.heldIn(scopes, name).length > 0;
  }

  read(name: string, scopes: readonly string[] = []): Json | undefined {
    return mergedOnto(this.fields.get(name)?.read(), this.heldIn(scopes, name));
  }

  /** The fields that have a value. */
  snapshot(): JsonObject {
    return Object.fromEntries([...this.fields].map(([name, field]) => [name, field.read() ?? null]));
  }

  private hold(delta: StateDelta, scope: string): void {
    const byField = this.held.get(scope) ?? new Map<string, StateDelta[]>();
    const writes = byField.get(delta.field) ?? [];
    this.held.set(scope, byField.set(delta.field, writes));
    writes.push(delta);
  }

  private heldIn(scopes: readonly string[], name: string): StateDelta[] {
    return scopes.flatMap((scope) => this.held.get(scope)?.get(name) ?? []);
  }
}
