import fs from 'node:fs';
import path from 'node:path';
import type { RunEvent } from '../../engine/events.js';
import { journalChunks } from '../journal.js';
import type { Checkpoint, Store } from '../store.js';
import { PRIVATE_FILE, syncFolder, writingTo } from './disk.js';
import { noteLeader } from './leftovers.js';
import type { Journal, RunFacts, RunFolder } from './run-folder.js';

export interface FolderStoreOptions {
  /** The facts of a new run, or the journal of one that this process already holds. */
  from: RunFacts | Journal;
  /** Called before the first event is written, when the run can no longer be refused. */
  onBegin(): void;
  note(text: string): void;
}

/** Keeps a run in its folder. It writes nothing before the first event, so a refused run leaves no trace. */
export class FolderStore implements Store {
  private descriptor?: number;
  private count: number;
  private lastType?: RunEvent['type'];
  private isRooted = false;
  /** After a write that failed part-way, another would bury the torn line in the middle. */
  private failure?: Error;

  constructor(
    private readonly run: RunFolder,
    private readonly options: FolderStoreOptions,
  ) {
    this.count = 'events' in options.from ? options.from.events.length : 0;
  }

  append(events: readonly RunEvent[]): void {
    if (this.failure) throw this.failure;
    if (events.length === 0) return;
    try {
      writingTo(this.run.path, () => {
        const descriptor = (this.descriptor ??= this.open());
        for (const chunk of journalChunks(events)) fs.writeFileSync(descriptor, chunk);
      });
    } catch (error) {
      if (this.count === 0 && fs.existsSync(this.run.path)) fs.rmSync(this.run.path, { recursive: true });
      // A Refusal says that nothing was run.
      this.failure = this.lastType ? new Error((error as Error).message) : (error as Error);
      throw this.failure;
    }
    this.count += events.length;
    this.lastType = events.at(-1)?.type;
  }

  async save(checkpoint: Checkpoint): Promise<void> {
    const { count } = this;
    const { status } = checkpoint.record;
    writingTo(this.run.path, () => this.flush());
    const hasFiles = checkpoint.patterns.length + checkpoint.pinned.length > 0;
    // A resume that gave up must not make what it found the new truth.
    if (!hasFiles || status === 'succeeded' || this.lastType === 'resume_failed') return;
    const { recordFiles } = await import('./file-record.js');
    await recordFiles(this.run, checkpoint, count);
    if (status !== 'suspended') return;
    const { unmatched } = await import('../files.js');
    for (const pattern of await unmatched(process.cwd(), checkpoint.patterns))
      this.options.note(`Warning: "${pattern}" in checkpoint.files matches nothing`);
  }

  noteProcess(task: string, leader: number): void {
    try {
      writingTo(this.run.path, () => noteLeader(this.run, task, leader));
    } catch (error) {
      // The body has started, and stopping it now would only put it in doubt.
      this.options.note(`Warning: ${(error as Error).message}`);
    }
  }

  close(): void {
    if (this.descriptor !== undefined) fs.closeSync(this.descriptor);
  }

  private open(): number {
    const { from } = this.options;
    if (!('events' in from)) this.run.create(from);
    this.options.onBegin();
    if ('events' in from) this.mendEnd(from.soundBytes);
    return fs.openSync(this.run.journalFile, 'a', PRIVATE_FILE);
  }

  /** Cuts off a torn line, and ends the last sound one. */
  private mendEnd(size: number): void {
    const descriptor = fs.openSync(this.run.journalFile, 'r+');
    try {
      fs.ftruncateSync(descriptor, size);
      const last = Buffer.alloc(1);
      fs.readSync(descriptor, last, 0, 1, size - 1);
      if (last.toString() !== '\n') fs.writeSync(descriptor, '\n', size);
    } finally {
      fs.closeSync(descriptor);
    }
  }

  private flush(): void {
    if (this.failure) throw this.failure;
    if (this.descriptor === undefined) return;
    if (fs.fstatSync(this.descriptor).nlink === 0)
      throw new Error('the journal has been deleted. If a node cleans this folder, use --state-dir');
    fs.fsyncSync(this.descriptor);
    if (this.isRooted) return;
    fs.appendFileSync(this.run.file('run.json'), '', { flush: true });
    for (const folder of [this.run.path, path.dirname(this.run.path), this.run.stateDir]) syncFolder(folder);
    this.isRooted = true;
  }
}
