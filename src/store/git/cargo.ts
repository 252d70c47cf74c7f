// The files of a checkpoint, in archives that are kept for as long as their members do not change.
import { Refusal } from '../../graph/refusal.js';
import { packFiles, unpackFiles } from './archive.js';
import type { FileIndex, Manifest, Part } from './format.js';
import { OutOfRoom, type Vault, bytesOf } from './vault.js';
import { type FileState, type Workspace, awaitNextTick } from './workspace.js';

const mebibyte = 2 ** 20;
export const sizeLimit = 90 * mebibyte;
/** Compressing more than this only to refuse it would take minutes. */
const rawLimit = 4096 * mebibyte;
/** A file this large has an archive to itself, so that its neighbours' changes do not move it. */
const largeFile = 4 * mebibyte;
const readsOfChangingFile = 3;

type Files = Map<string, FileState>;
type FileParts = Pick<Manifest, 'index' | 'archives'>;

interface Archive {
  part: Part;
  members: Files;
  /** How much went into it, outdated members included. Unknown if an earlier attempt made it. */
  packed?: number;
  /** What an earlier attempt's index says that it holds. */
  listed?: string[];
}

/** Counts each file's tar header too. */
const weightOf = (files: Files) => [...files.values()].reduce((sum, { size }) => sum + size + 512, 0);

function tooLarge(files: Files, limit: string): Refusal {
  const largest = [...files].sort(([, a], [, b]) => b.size - a.size).slice(0, 5);
  const names = largest.map(([file, { size }]) => `${file} (${(size / mebibyte).toFixed(1)} MiB)`);
  return new Refusal(
    `the checkpoint is too large: the limit is ${limit}. Its largest files are ${names.join(', ')}. ` +
      'Narrow checkpoint.files, have git ignore what is not needed, or make it again in a setup node.',
  );
}

function batchesOf(files: Files): string[][] {
  const named = (large: boolean) =>
    [...files].filter(([, { size }]) => size >= largeFile === large).map(([file]) => file);
  return [...named(true).map((file) => [file]), named(false).sort()].filter((batch) => batch.length > 0);
}

export class Cargo {
  private archives: Archive[] = [];
  private index?: { text: string; part: Part };

  constructor(
    private readonly vault: Vault,
    private readonly workspace: Workspace,
  ) {}

  /** Reads what the checkpoint holds, for `unload`. */
  async open({ index, archives }: FileParts): Promise<FileIndex> {
    if (!index) return { members: [], deleted: [] };
    const text = (await this.vault.read(index)).toString();
    const listing = JSON.parse(text) as FileIndex;
    this.index = { text, part: index };
    this.archives = archives.map((part, place) => ({
      part,
      members: new Map(),
      listed: listing.members[place],
    }));
    return listing;
  }

  async unload(files: readonly string[]): Promise<Files> {
    const wanted = new Set(files);
    const unloaded: Files = new Map();
    for (const { part, members, listed = [] } of this.archives) {
      const names = new Set(listed.filter((file) => wanted.has(file)));
      if (names.size === 0) continue;
      await this.vault.stream(part, (content) => unpackFiles(content, this.workspace, names));
      for (const [file, state] of this.workspace.survey(names)) {
        members.set(file, state);
        unloaded.set(file, state);
      }
    }
    if (unloaded.size > 0) await awaitNextTick();
    return unloaded;
  }

  async load(files: Files, facts: Omit<FileIndex, 'members'>, room: number): Promise<FileParts> {
    if (weightOf(files) > rawLimit) throw tooLarge(files, '4 GiB before compression, and 90 MiB after');
    this.archives = await this.fit(files, room).catch((error: unknown) => {
      throw error instanceof OutOfRoom ? tooLarge(files, '90 MiB compressed') : error;
    });
    const members = this.archives.map((archive) => [...archive.members.keys()]);
    const text = JSON.stringify({ members, ...facts } satisfies FileIndex);
    if (this.index?.text !== text) this.index = { text, part: await this.vault.write(text) };
    return { index: this.index.part, archives: this.archives.map(({ part }) => part) };
  }

  /** Outdated members take up room, but are never the reason for a refusal. */
  private async fit(files: Files, room: number): Promise<Archive[]> {
    const kept = this.stillUseful(files);
    const lean = kept.filter(({ members, packed }) => weightOf(members) === packed);
    try {
      return await this.complete(kept, files, room);
    } catch (error) {
      if (!(error instanceof OutOfRoom) || lean.length === kept.length) throw error;
      return this.complete(lean, files, room);
    }
  }

  private stillUseful(files: Files): Archive[] {
    return this.archives.flatMap((archive) => {
      const members = new Map(
        [...archive.members].filter(([file, { stamp }]) => files.get(file)?.stamp === stamp),
      );
      const useful = weightOf(members) * 2 > (archive.packed ?? weightOf(archive.members));
      return useful ? [{ ...archive, members }] : [];
    });
  }

  /** Adds archives for the files that `kept` lacks. */
  private async complete(kept: readonly Archive[], files: Files, room: number): Promise<Archive[]> {
    const archives = [...kept];
    const roomLeft = () => room - bytesOf(archives.map(({ part }) => part));
    const held = new Set(kept.flatMap(({ members }) => [...members.keys()]));
    let missing = new Map([...files].filter(([file]) => !held.has(file)));
    for (let reads = 1; reads <= readsOfChangingFile && missing.size > 0; reads++) {
      await awaitNextTick();
      for (const batch of batchesOf(missing)) {
        const archive = await this.pack(batch, missing, roomLeft(), reads === readsOfChangingFile);
        if (archive.members.size > 0) archives.push(archive);
        for (const file of archive.members.keys()) missing.delete(file);
      }
      missing = this.workspace.survey(missing.keys());
    }
    if (roomLeft() < 0) throw new OutOfRoom();
    return archives;
  }

  /** A file that changed meanwhile counts only on the last read. Its old stamp has the next save read it again. */
  private async pack(batch: string[], files: Files, room: number, lastRead: boolean): Promise<Archive> {
    const { content, stamps } = packFiles(this.workspace, batch);
    const part = await this.vault.write(content, room);
    const all: Files = new Map();
    const members: Files = new Map();
    for (const file of batch) {
      const state = files.get(file);
      if (!state) continue;
      all.set(file, state);
      if (lastRead ? stamps.has(file) : stamps.get(file) === state.stamp) members.set(file, state);
    }
    return { part, members, packed: weightOf(all) };
  }
}
