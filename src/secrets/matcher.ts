// Searches text for many strings at once.
/** Up to this many strings, searching for each is faster than one indexed pass over the text. */
const FEW = 64;
const PREFIX = 4;

function prefixHash(text: string, at: number): number {
  let hash = 0;
  for (let offset = 0; offset < PREFIX; offset++)
    hash = (hash * 131 + text.charCodeAt(at + offset)) & 0x3fffffff;
  return hash;
}

/** A growing set of strings to look for. A search costs little more for thousands of them than for a few. */
export class MultiStringMatcher {
  private readonly searchedSingly = new Set<string>();
  private readonly indexed = new Set<string>();
  private readonly lengthsByPrefix = new Map<number, Set<number>>();

  get size(): number {
    return this.searchedSingly.size + this.indexed.size;
  }

  add(needle: string): void {
    if (this.searchedSingly.has(needle)) return;
    if (this.size < FEW || needle.length < PREFIX) return void this.searchedSingly.add(needle);
    const hash = prefixHash(needle, 0);
    this.indexed.add(needle);
    this.lengthsByPrefix.set(hash, (this.lengthsByPrefix.get(hash) ?? new Set<number>()).add(needle.length));
  }

  /** Reports every occurrence, overlapping ones included, in no set order. */
  search(text: string, onFind: (needle: string, at: number) => void): void {
    for (const needle of this.searchedSingly) {
      for (let at = text.indexOf(needle); at !== -1; at = text.indexOf(needle, at + 1)) onFind(needle, at);
    }
    if (this.indexed.size === 0) return;
    for (let at = 0; at + PREFIX <= text.length; at++) {
      const lengths = this.lengthsByPrefix.get(prefixHash(text, at));
      if (!lengths) continue;
      for (const length of lengths) {
        const candidate = text.slice(at, at + length);
        if (candidate.length === length && this.indexed.has(candidate)) onFind(candidate, at);
      }
    }
  }
}
