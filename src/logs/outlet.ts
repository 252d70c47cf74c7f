import { setImmediate as nextTurn } from 'node:timers/promises';

/** With more characters than this waiting for the reader, writers should pause. */
const COMFORTABLE_BACKLOG = 256 * 1024;

/** The one way to the output: keeps order, tells how far behind the reader is, and survives its leaving. */
export class Outlet {
  private closed = false;
  /** Characters that the output has yet to take, and those that wait behind a block. */
  private sent = 0;
  private held = 0;
  private queued = 0;
  private queue = Promise.resolve();
  private waiters: { ready: () => boolean; wake: () => void }[] = [];

  constructor(private readonly output: NodeJS.WritableStream) {
    const close = () => {
      this.closed = true;
      this.wakeWaiters();
    };
    output.on('error', close).on('close', close);
  }

  get congested(): boolean {
    return !this.closed && this.sent + this.held > COMFORTABLE_BACKLOG;
  }

  write(text: string): void {
    if (this.queued === 0) return this.send(text);
    this.held += text.length;
    this.enqueue(() => {
      this.held -= text.length;
      this.send(text);
    });
  }

  /** Writes the pieces with nothing between them, asking for each only when there is room. */
  writeBlock(pieces: Iterable<string>): void {
    this.enqueue(async () => {
      for (const piece of pieces) {
        this.send(piece);
        await this.until(() => this.sent <= COMFORTABLE_BACKLOG);
        // A file takes writes at once, which would leave no turn for timers and signals.
        await nextTurn();
        if (this.closed) return;
      }
    });
  }

  backlogWithin(limit = COMFORTABLE_BACKLOG): Promise<void> {
    return this.until(() => this.sent + this.held <= limit);
  }

  async flushed(): Promise<void> {
    await this.queue;
    await this.backlogWithin(0);
  }

  private enqueue(step: () => void | Promise<void>): void {
    this.queued += 1;
    this.queue = this.queue.then(step).finally(() => (this.queued -= 1));
  }

  private send(text: string): void {
    if (this.closed) return;
    const { length } = text;
    this.sent += length;
    this.output.write(text, () => {
      this.sent -= length;
      this.wakeWaiters();
    });
  }

  private until(ready: () => boolean): Promise<void> {
    if (this.closed || ready()) return Promise.resolve();
    return new Promise((wake) => this.waiters.push({ ready, wake }));
  }

  private wakeWaiters(): void {
    for (const waiter of this.waiters.splice(0)) {
      if (this.closed || waiter.ready()) waiter.wake();
      else this.waiters.push(waiter);
    }
  }
}
