// Where any process leaves decisions for a run. Nothing is ever taken out: the journal says what has been used.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import * as z from 'zod/mini';
import { makeFolder, namesIn, readJson, writeJson, writingTo } from './disk.js';

const common = { id: z.string(), replaces: z.optional(z.array(z.string())) };
const by = z.array(z.string());
const decision = z.object({
  status: z.enum(['approved', 'rejected']),
  by,
  reason: z.nullable(z.string()),
  fields: z.object({}),
  at: z.string(),
});
const letterShape = z.array(
  z.union([
    z.object({ ...common, gate: z.string(), round: z.optional(z.int()), decision }),
    z.object({ ...common, task: z.string(), action: z.enum(['retry', 'assume-done']), by }),
  ]),
);

export class Inbox<Entry> {
  private readonly folder: string;
  private readonly seen = new Set<string>();

  constructor(runFolder: string) {
    this.folder = path.join(runFolder, 'inbox');
  }

  post(entries: readonly Entry[]): void {
    if (entries.length === 0) return;
    writingTo(this.folder, () => {
      makeFolder(this.folder);
      const place = String(namesIn(this.folder).length + 1).padStart(6, '0');
      writeJson(path.join(this.folder, `${place}-${randomUUID()}.json`), entries);
    });
  }

  /** What has come since the last call, oldest first. */
  collect(): Entry[] {
    const names = namesIn(this.folder).filter((name) => !this.seen.has(name));
    const entries = names.flatMap((name) => readJson<Entry[]>(path.join(this.folder, name), letterShape));
    for (const name of names) this.seen.add(name);
    return entries;
  }
}
