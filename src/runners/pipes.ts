import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import net from 'node:net';
import path from 'node:path';

const BATCH = 8;

export interface Pipe {
  reader: net.Socket;
  /** The descriptor to give a child, and then to close. */
  writer: number;
}

/**
 * Real pipes for a child's output. Node's own are sockets, on which Linux refuses `echo > /dev/stderr`.
 * Making one costs a process, so they are made in batches and reused.
 */
export class Pipes {
  private readonly free: string[] = [];
  private made = 0;
  private available = process.platform === 'linux';

  constructor(private readonly folder: string) {}

  /** Undefined where Node's own pipes are good enough, or are all there is. */
  open(): Pipe | undefined {
    if (this.available && this.free.length === 0) this.makeMore();
    const name = this.free.pop();
    if (name === undefined) return undefined;
    const fd = fs.openSync(name, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const writer = fs.openSync(name, fs.constants.O_WRONLY);
    const reader = new net.Socket({ fd, readable: true, writable: false });
    reader.once('close', () => reader.readableEnded && this.free.push(name));
    return { reader, writer };
  }

  private makeMore(): void {
    const names = Array.from({ length: BATCH }, () => path.join(this.folder, `pipe-${this.made++}`));
    this.available = spawnSync('mkfifo', names, { stdio: 'ignore' }).status === 0;
    if (this.available) this.free.push(...names);
  }
}
