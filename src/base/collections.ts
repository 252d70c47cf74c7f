/** A first-in, first-out set. A plain Set rescans its deleted entries each time it is asked for the first. */
export class WorkQueue<T extends object> {
  /** This is a field of its own, since the scheduler reads it at every turn and most queues hold only one item. */
  first: T | undefined;
  private readonly places = new Map<T, number>();
  private line: T[] = [];
  private head = 0;

  get size(): number {
    return this.first ? this.places.size + 1 : 0;
  }

  add(item: T): void {
    if (!this.first) this.first = item;
    else if (item !== this.first && !this.places.has(item)) this.places.set(item, this.line.push(item) - 1);
  }

  delete(item: T): void {
    if (item === this.first) this.first = this.line.length > 0 ? this.takeNext() : undefined;
    else if (this.line.length > 0) this.places.delete(item);
  }

  private takeNext(): T | undefined {
    while (this.head < this.line.length) {
      const item = this.line[this.head] as T;
      if (this.places.get(item) === this.head++ && this.places.delete(item)) return item;
    }
    this.line = [];
    this.head = 0;
    return undefined;
  }
}

/** The loops or groups whose time is running. It remembers new members, so that the engine need not scan them all. */
export class TimedSet<T> extends Set<T> {
  private readonly newcomers: T[] = [];

  override add(item: T): this {
    this.newcomers.push(item);
    return super.add(item);
  }

  /** Returns the members that were added since the last call and are still here. */
  takeNew(): T[] {
    return this.newcomers.splice(0).filter((item) => this.has(item));
  }
}

export function addTo<Key, Value>(lists: Map<Key, Value[]>, key: Key, value: Value): void {
  const list = lists.get(key);
  if (list) list.push(value);
  else lists.set(key, [value]);
}
