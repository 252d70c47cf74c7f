// Which ordinary nodes were running at a given time, so that a message can name the node that changed a file.
import { quotedList } from '../../base/text.js';

/** The file system's clock lags behind ours by up to this many milliseconds. */
const clockLag = 10;

export const listAlternatives = (nodes: readonly string[]) =>
  quotedList(nodes).replace(/ and (?!.* and )/, ' or ');

export class Authors {
  private readonly spans: { node: string; from: number; to: number }[] = [];
  readonly running = new Map<string, { to: number }>();
  /** Those that no resume will run again. */
  readonly finished = new Set<string>();

  start(node: string): void {
    const span = { node, from: Date.now() - clockLag, to: Infinity };
    this.spans.push(span);
    this.running.set(node, span);
  }

  end(node: string, isFinished: boolean): void {
    const span = this.running.get(node);
    if (span) span.to = Date.now() + 1;
    this.running.delete(node);
    if (isFinished) this.finished.add(node);
  }

  at(time: number): string[] {
    const spans = this.spans.filter(({ from, to }) => from <= time && time <= to);
    return [...new Set(spans.map(({ node }) => node))];
  }
}
