import { type Json, type JsonObject, isObject } from '../graph/json.js';
import type { Merge } from '../graph/model.js';
import type { StateDelta } from './events.js';

type Write = Pick<StateDelta, 'merge' | 'value' | 'order'>;

export function compareOrder(a: readonly number[], b: readonly number[]): number {
  for (const [index, step] of a.entries()) {
    const difference = step - (b[index] ?? -1);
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
      return (values as Json[][]).flat();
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
    const fresh = this.writes.slice(this.mergedCount);
    if (fresh[0]) {
      const values = fresh.map((write) => write.value);
      this.value = merged(fresh[0].merge, this.value === undefined ? values : [this.value, ...values]);
      this.mergedCount = this.writes.length;
    }
    return this.value;
  }
}

/** The declared fields. Their values depend on the order that writes declare, never on which came first. */
export class State {
  private readonly fields = new Map<string, FieldValue>();

  constructor(initial: JsonObject = {}) {
    for (const [name, value] of Object.entries(initial)) this.fields.set(name, new FieldValue(value));
  }

  write(delta: StateDelta): void {
    const field = this.fields.get(delta.field) ?? new FieldValue();
    this.fields.set(delta.field, field);
    field.add(delta);
  }

  wasWritten(name: string): boolean {
    return this.fields.get(name)?.written ?? false;
  }

  read(name: string): Json | undefined {
    return this.fields.get(name)?.read();
  }

  /** The fields that have a value. */
  snapshot(): JsonObject {
    return Object.fromEntries([...this.fields].map(([name, field]) => [name, field.read() ?? null]));
  }
}
