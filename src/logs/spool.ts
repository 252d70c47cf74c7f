import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const CHUNK = 64 * 1024;

/** Holds a log until it is printed: a short one in memory, a longer one on disk. */
export class Spool {
  private recent = '';
  private file?: number;
  private spilled = 0;

  get empty(): boolean {
    return this.spilled === 0 && this.recent === '';
  }

  /** Throws if the disk refuses, and even then keeps the text. */
  append(text: string): void {
    this.recent += text;
    if (this.recent.length < CHUNK) return;
    this.file ??= openNameless();
    fs.writeFileSync(this.file, this.recent);
    this.spilled += Buffer.byteLength(this.recent);
    this.recent = '';
  }

  /** Can be read once. Each chunk is valid until the next is asked for. */
  *chunks(): Generator<Buffer> {
    if (this.file !== undefined) {
      const buffer = Buffer.allocUnsafe(CHUNK);
      try {
        for (let at = 0; at < this.spilled; at += CHUNK) {
          const length = fs.readSync(this.file, buffer, 0, Math.min(CHUNK, this.spilled - at), at);
          yield buffer.subarray(0, length);
        }
      } finally {
        fs.closeSync(this.file);
      }
    }
    yield Buffer.from(this.recent);
  }
}

/** With no name, the file is gone when we are, however we end. */
function openNameless(): number {
  const name = path.join(os.tmpdir(), `graphgate-log-${randomUUID()}`);
  const file = fs.openSync(name, 'wx+', 0o600);
  fs.unlinkSync(name);
  return file;
}
