// Which ordinary nodes were running at a given time, so that a message can name the node that changed a file.
import { quotedList } from '../../engine/phrases.js';

/** The file system's clock lags behind ours by up to this many milliseconds. */
const clockLag = 10;

export const listAlternatives = (nodes: readonly string[]) =>
  quotedList(nodes).replace(/ and (?!.* and )/, ' or ');

export class Authors {
  private readonly spans: { node: string; from: number; to: number }[] = [];
  private readonly open = new Map<string, { to: number }>();
  private readonly finished = new Set<string>();

  get running(): string[] {
    return [...this.open.keys()];
  }

  start(node: string): void {
    const span = { node, from: Date.now() - clockLag, to: Infinity };
    this.spans.push(span);
    this.open.set(node, span);
  }

  /** `isFinished` says that no resume will run the node again. */
  end(node: string, isFinished: boolean): void {
    const span = this.open.get(node);
    if (span) span.to = Date.now() + 1;
    this.open.delete(node);
    if (isFinished) this.finished.add(node);
  }

  hasFinished(node: string): boolean {
    return this.finished.has(node);
  }

  at(time: number): string[] {
    return [
      ...new Set(this.spans.filter(({ from, to }) => from <= time && time <= to).map(({ node }) => node)),
    ];
  }
}
