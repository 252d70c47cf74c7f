/** Hands out identifiers that differ from each other by more than letter case. */
export class Names {
  private readonly taken: Set<string>;

  constructor(reserved: Iterable<string> = []) {
    this.taken = new Set(Array.from(reserved, (name) => name.toLowerCase()));
  }

  claim(wanted: string): string {
    // The expression language would read these as values.
    const base = /^(?!(true|false|null|NaN|Infinity)$)[a-z_]/i.test(wanted) ? wanted : `_${wanted}`;
    let name = base;
    for (let count = 2; this.taken.has(name.toLowerCase()); count++) name = `${base}_${count}`;
    this.taken.add(name.toLowerCase());
    return name;
  }
}

export function slugOf(text: string): string {
  return (text.match(/[a-z\d]+/gi) ?? []).slice(0, 6).join('_');
}
