/** The loops or groups whose time is running. It remembers the newcomers, so that no step has to go over them all. */
export class TimedSet<T> extends Set<T> {
  private readonly newcomers: T[] = [];

  override add(item: T): this {
    this.newcomers.push(item);
    return super.add(item);
  }

  /** Those added since the last call that are still here. */
  takeNew(): T[] {
    return this.newcomers.splice(0).filter((item) => this.has(item));
  }
}
