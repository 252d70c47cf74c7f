/** A first-in, first-out set. A plain Set rescans its deleted entries each time it is asked for the first. */
export class Agenda<T> {
  private readonly places = new Map<T, number>();
  private line: T[] = [];
  private head = 0;

  get size(): number {
    return this.places.size;
  }

  add(item: T): void {
    if (!this.places.has(item)) this.places.set(item, this.line.push(item) - 1);
  }

  delete(item: T): void {
    if (this.places.delete(item) && this.places.size === 0) {
      this.line = [];
      this.head = 0;
    }
  }

  first(): T | undefined {
    for (; this.head < this.line.length; this.head++) {
      const item = this.line[this.head] as T;
      if (this.places.get(item) === this.head) return item;
    }
    return undefined;
  }
}
