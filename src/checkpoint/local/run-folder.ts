// The folder of one local run, and how to find it.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import { UserError, messageOf } from '../../base/errors.js';
import type { RunEvent } from '../../engine/events.js';
import type { NodeId, Policy } from '../../graph/model.js';
import { readJournalFile } from '../journal.js';
import { PRIVATE_FILE, makeFolder, namesIn, readJson, writeJson, writingTo } from './disk.js';
import { RunLock } from './hold.js';
import type { Revisit } from './revisits.js';

/** What commands need to know of a run even when its graph has changed or gone. */
export interface RunFacts {
  /** Where the run was started. */
  folder: string;
  gates: [NodeId, Policy['fields']][];
  /** Of the gates. */
  revisits?: Revisit[];
}

export interface Journal {
  events: RunEvent[];
  soundBytes: number;
}

const factsShape = z.object({
  folder: z.string(),
  gates: z.array(z.tuple([z.string(), z.array(z.object({ name: z.string(), type: z.string() }))])),
  revisits: z.optional(z.array(z.object({ node: z.string(), until: z.optional(z.string()) }))),
});

export class RunFolder {
  readonly path: string;
  readonly journalFile: string;
  readonly hold: RunLock;

  private constructor(
    readonly stateDir: string,
    readonly id: string,
  ) {
    this.path = path.join(stateDir, 'runs', id);
    this.journalFile = this.file('journal.jsonl');
    this.hold = new RunLock(this.path);
  }

  /** Touches nothing yet. Ids sort by the time that the run began. */
  static fresh(stateDir: string): RunFolder {
    const stamp = new Date()
      .toISOString()
      .replace(/[-:.Z]/g, '')
      .replace('T', '-');
    return new RunFolder(path.resolve(stateDir), `${stamp}-${randomBytes(2).toString('hex')}`);
  }

  /** Oldest first. */
  static list(stateDir: string): RunFolder[] {
    return namesIn(path.join(stateDir, 'runs')).map((name) => new RunFolder(path.resolve(stateDir), name));
  }

  /** The newest, unless `id` is given. */
  static find(stateDir: string, id?: string): RunFolder {
    const runs = RunFolder.list(stateDir);
    const newest = runs.findLast((run) => fs.existsSync(run.journalFile));
    if (!newest) throw new UserError(`there are no runs in ${stateDir}. Start one with: graphgate run FILE`);
    const found = id === undefined ? newest : runs.find((run) => run.id === id);
    if (!found) throw new UserError(`there is no run "${id}" in ${stateDir}. The newest is ${newest.id}`);
    return found;
  }

  file(name: string): string {
    return path.join(this.path, name);
  }

  /** Makes the folder, held by this process. */
  create(facts: RunFacts): void {
    makeFolder(this.path);
    this.hideFromGit();
    this.hold.take();
    // A project that is moved takes its runs along.
    const isInside = this.stateDir.startsWith(facts.folder + path.sep);
    const back = path.relative(this.stateDir, facts.folder);
    const folder = isInside ? back : facts.folder;
    writeJson(this.file('run.json'), { ...facts, folder }, { flush: false });
  }

  facts(): RunFacts {
    const facts = readJson<RunFacts>(this.file('run.json'), factsShape);
    return { ...facts, folder: path.resolve(this.stateDir, facts.folder) };
  }

  /** The commit at which the run last stopped, if its nodes had moved it from where it began. */
  movedHead(): string | undefined {
    const file = this.file('head.json');
    return fs.existsSync(file) ? readJson<string>(file, z.string()) : undefined;
  }

  noteMovedHead(commit: string): void {
    writingTo(this.path, () => writeJson(this.file('head.json'), commit));
  }

  async readJournal(): Promise<Journal> {
    try {
      return await readJournalFile(this.journalFile);
    } catch (error) {
      throw error instanceof UserError
        ? error
        : new UserError(`cannot read the journal: ${messageOf(error)}`);
    }
  }

  /** A state folder that also holds the user's own files must not hide those. */
  private hideFromGit(): void {
    const isOurs = fs.readdirSync(this.stateDir).every((name) => name === 'runs' || name === '.gitignore');
    const file = path.join(isOurs ? this.stateDir : path.dirname(this.path), '.gitignore');
    if (!fs.statSync(file, { throwIfNoEntry: false })?.size)
      fs.writeFileSync(file, '*\n', { mode: PRIVATE_FILE });
  }
}
