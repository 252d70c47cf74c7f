import type { Diagnostic, Finding, Location, Place } from '../base/diagnostics.js';
import type { Entry, ExactPlace, Span, Tree } from './parse/tree.js';

const LONGEST_LINE = 200;
const LEAD_IN = 60;

/** A graph file's text, which turns places into lines. */
export class Source {
  private lineStarts?: number[];

  constructor(
    readonly file: string,
    /** Without a byte order mark, and with LF line ends. */
    readonly text: string,
    private readonly tree?: Tree,
  ) {}

  locate({ place, related, ...fault }: Diagnostic): Finding {
    const finding: Finding = { file: this.file, ...this.locationOf(place), ...fault };
    if (related)
      finding.related = related.map(({ place, message }) => ({ ...this.locationOf(place), message }));
    return finding;
  }

  private locationOf(place: Place | ExactPlace): Location {
    const span = 'span' in place ? place.span : this.spanOf(place);
    // An error at the very end belongs to the last line, not to the nothing after it.
    const start = Math.min(span.start, this.text.length - (this.text.endsWith('\n') ? 1 : 0));
    const { line, from, to } = this.lineAt(start);
    const first = to - from > LONGEST_LINE && start - from > LONGEST_LINE - LEAD_IN ? start - LEAD_IN : from;
    const last = Math.min(to, first + LONGEST_LINE);
    const lead = first > from ? '…' : '';
    return {
      line,
      column: start - from + 1,
      length: Math.max(1, Math.min(span.end, last) - start),
      sourceLine: lead + this.text.slice(first, last) + (last < to ? '…' : ''),
      ...(lead && { sourceColumn: start - first + 2 }),
    };
  }

  private spanOf(place: Place): Span {
    let tree = this.tree;
    let key: Span | undefined;
    if (!tree) return { start: 0, end: 0 };
    for (const step of place.path) {
      const entry: Entry | undefined = tree.kind === 'map' ? tree.entries.get(String(step)) : undefined;
      const child: Tree | undefined = tree.kind === 'list' ? tree.items[Number(step)] : entry?.value;
      if (!child) return tree.kind === 'scalar' ? tree : (key ?? tree);
      tree = child;
      key = entry?.key;
    }
    if (key && (place.key || tree.start === tree.end)) return key;
    return place.text ? this.narrow(tree, place.text, place.occurrence) : tree;
  }

  private narrow(span: Span, text: string, occurrence = 0): Span {
    const written = this.text.slice(span.start, span.end);
    let index = written.indexOf(text);
    for (let left = occurrence; left > 0 && index >= 0; left--)
      index = written.indexOf(text, index + text.length);
    return index < 0 ? span : { start: span.start + index, end: span.start + index + text.length };
  }

  private lineAt(offset: number): { line: number; from: number; to: number } {
    const starts = (this.lineStarts ??= [
      0,
      ...Array.from(this.text.matchAll(/\n/g), ({ index }) => index + 1),
    ]);
    let low = 0;
    let high = starts.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((starts[middle] ?? 0) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, from: starts[low] ?? 0, to: (starts[low + 1] ?? this.text.length + 1) - 1 };
  }
}
