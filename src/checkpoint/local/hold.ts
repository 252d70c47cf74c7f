// One process holds a run. Each holder has a numbered file, and the highest counts. A taker must create the next
// number, so of two that both find the holder dead only one succeeds. An empty file has been let go.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import * as z from 'zod/mini';
import { UserError } from '../../base/errors.js';
import { codeOf, makeFolder, namesIn, readJson, writeJson, writingTo } from './disk.js';
import { type ProcessMark, isAlive, markOf } from './processes.js';

export interface Holder extends ProcessMark {
  host: string;
}

const holderShape = z.object({ pid: z.int(), birth: z.string(), host: z.string() });

function holderIn(file: string): Holder | undefined {
  const isLetGo = (): boolean => !fs.statSync(file, { throwIfNoEntry: false })?.size;
  try {
    const holder = readJson<Holder>(file, holderShape);
    // Another machine's processes cannot be seen from here, so they count as alive.
    return holder.host !== os.hostname() || isAlive(holder) ? holder : undefined;
  } catch (error) {
    if (isLetGo()) return undefined;
    throw error;
  }
}

export class RunLock {
  private readonly folder: string;
  private own?: number;

  constructor(runFolder: string) {
    this.folder = path.join(runFolder, 'holders');
  }

  holder(): Holder | undefined {
    return holderIn(this.fileOf(this.latest()));
  }

  take(): void {
    const self: Holder = { ...markOf(process.pid), host: os.hostname() };
    while (this.own === undefined) {
      const latest = this.latest();
      this.refuseIfHeld(this.fileOf(latest));
      if (writingTo(this.folder, () => this.claim(latest + 1, self))) this.own = latest + 1;
    }
  }

  release(): void {
    try {
      if (this.own !== undefined) fs.truncateSync(this.fileOf(this.own));
    } catch {
      // A node may have removed the folder. Either way the hold ends with this process.
    }
  }

  private claim(number: number, self: Holder): boolean {
    makeFolder(this.folder);
    try {
      writeJson(this.fileOf(number), self, { exclusive: true, flush: false });
      return true;
    } catch (error) {
      if (codeOf(error) === 'EEXIST') return false;
      throw error;
    }
  }

  private refuseIfHeld(file: string): void {
    const holder = holderIn(file);
    if (!holder) return;
    const where =
      holder.host === os.hostname() ? '' : ` on ${holder.host}. If that has ended, delete ${file}`;
    throw new UserError(`the run is already running: it is held by process ${holder.pid}${where}`);
  }

  private latest(): number {
    return Math.max(0, ...namesIn(this.folder).map(Number).filter(Number.isInteger));
  }

  private fileOf(number: number): string {
    return path.join(this.folder, String(number));
  }
}
