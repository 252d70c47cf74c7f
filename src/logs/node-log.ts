import type { Readable } from 'node:stream';
import type { Redactor } from '../secrets/redactor.js';
import { LineStream } from './line-stream.js';
import type { Outlet } from './outlet.js';

const TAIL_BYTES = 16 * 1024;
/** More than a pipe and its stream can hold between them. */
const PIPE_BYTES = 2 * 1024 * 1024;
/** How long we read on after the process has exited, if a background child keeps its pipes open. */
const LAST_READ_MS = 20;
/** Short nodes finish without ever being paused. This bounds what they can pile up before a slow reader. */
const LARGEST_BACKLOG = 16 * 1024 * 1024;

/** Where a node's redacted lines go. */
export interface Sink {
  /** Whether the lines go straight to the outlet, and so must wait for its reader. */
  readonly direct: boolean;
  write(lines: string): void;
  /** The node is done. Its background children may still write. */
  finish(): void;
}

interface Source {
  stream: Readable;
  lines: LineStream;
  closed: Promise<void>;
  /** Bytes to read even if the outlet is congested. */
  allowance: number;
}

/** The log of one attempt. */
export class NodeLog {
  private readonly sources: Source[] = [];
  private tail = '';
  private withheld = false;

  constructor(
    private readonly sink: Sink,
    private readonly outlet: Outlet,
    private readonly redactor: Redactor,
  ) {}

  follow(stream: Readable): void {
    const lines = new LineStream(this.redactor, (text) => this.take(text));
    const closed = new Promise<void>((resolve) => {
      const end = () => {
        lines.end();
        resolve();
      };
      stream.on('error', end).on('close', end);
    });
    const source = { stream, lines, closed, allowance: 0 };
    this.sources.push(source);
    stream.on('data', (chunk: Buffer) => {
      lines.write(chunk);
      source.allowance -= chunk.length;
      if (source.allowance > 0 || !this.sink.direct || !this.outlet.congested) return;
      stream.pause();
      void this.outlet.backlogWithin().then(() => stream.resume());
    });
  }

  /** Once the process has exited: reads what it left in the pipes, however slow the output is. */
  async drain(): Promise<void> {
    for (const source of this.sources) {
      source.allowance = PIPE_BYTES;
      source.stream.resume();
    }
    await new Promise<void>((resolve) => {
      // Pipes are polled between timers and immediates, so they are read even if the timer is late.
      const timer = setTimeout(() => setImmediate(resolve), LAST_READ_MS);
      void this.ended().then(() => {
        clearTimeout(timer);
        resolve();
      });
    });
    for (const source of this.sources) source.lines.flush();
  }

  /** Shows nothing of a held log, now or later. */
  withhold(): void {
    this.withheld = true;
  }

  /** Gives the last 16 KiB. */
  async finish(): Promise<string> {
    if (this.withheld) return '';
    this.sink.finish();
    // Again, for masks that came after the lines did.
    const bytes = Buffer.from(this.redactor.text(this.tail));
    await this.outlet.backlogWithin(LARGEST_BACKLOG);
    if (bytes.length <= TAIL_BYTES) return bytes.toString();
    return bytes
      .subarray(-TAIL_BYTES)
      .toString()
      .replace(/^\uFFFD+/, '');
  }

  /** Resolves when no process holds its pipes any longer. */
  async ended(): Promise<void> {
    await Promise.all(this.sources.map((source) => source.closed));
  }

  /** Lets go of the pipes, which a process beyond our reach could otherwise hold for ever. */
  async close(): Promise<void> {
    await this.drain();
    for (const { stream } of this.sources) stream.destroy();
  }

  private take(lines: string): void {
    if (this.withheld) return;
    const kept = 2 * TAIL_BYTES;
    this.tail = (lines.length >= kept ? lines : this.tail + lines).slice(-kept);
    this.sink.write(lines);
  }
}
