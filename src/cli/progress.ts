import { Writable } from 'node:stream';
import { createLogUpdate } from 'log-update';
import prettyMilliseconds from 'pretty-ms';
import type { RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';

const frameMs = 100;
const mostRows = 8;
const spinner = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';

/** Keeps what is running, and how much is done, at the foot of a terminal while the log scrolls above it. */
export class Progress {
  /** Write the log here. */
  readonly output: Writable;
  private readonly footer: ReturnType<typeof createLogUpdate>;
  private readonly timer = setInterval(() => this.draw(), frameMs).unref();
  private readonly running = new Set<string>();
  private readonly done = new Set<string>();
  private record?: RunRecord;
  private question?: string;

  constructor(private readonly terminal: NodeJS.WriteStream) {
    // A terminal made by a container or a CI system may have no size.
    terminal.columns ||= 80;
    terminal.rows ||= 24;
    this.footer = createLogUpdate(terminal, { showCursor: true });
    this.output = new Writable({
      write: (chunk: Buffer, _encoding, written) => {
        this.footer.clear();
        terminal.write(this.question ? `\r\x1b[K${chunk.toString()}${this.question}` : chunk);
        written();
      },
    });
  }

  follow(event: RunEvent, record: RunRecord): void {
    this.record = record;
    if (event.type === 'node_start') this.running.add(event.node);
    if (event.type === 'node_end' || event.type === 'node_skip') {
      this.running.delete(event.node);
      this.done.add(event.node);
    }
  }

  /** A question takes the footer's place, since redrawing would wipe what the person is typing. */
  showQuestion(question: string | undefined): void {
    this.question = question;
    this.footer.clear();
    this.terminal.write(`\r\x1b[K${question ?? ''}`);
  }

  close(): void {
    clearInterval(this.timer);
    this.footer.clear();
  }

  private draw(): void {
    const { record } = this;
    if (!record || this.question) return;
    const now = Date.now();
    const since = (time = now): string =>
      prettyMilliseconds(now - time, { keepDecimalsOnWholeSeconds: true });
    const frame = spinner[Math.floor(now / frameMs) % spinner.length];
    const rows = [...this.running]
      .slice(0, mostRows)
      .map((id) => `${frame} ${id} ${since(record.node(id).startedAt)}`);
    const total = `${this.done.size} of ${record.nodes.size} done, ${this.running.size} running, ${since(record.startedAt)}`;
    this.footer(['', ...rows, total].map((row) => row.slice(0, this.terminal.columns)).join('\n'));
  }
}
