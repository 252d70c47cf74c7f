// Packs a step's files into archives, which later saves use again for as long as their members do not change.
import { type EncryptedBlobStore, OutOfRoom, bytesOf } from '../git/vault.js';
import { CannotSave, type SavedArchive } from './format.js';
import { type Roots, parentName, tempName } from './roots.js';
import { type Entry, stampOf } from './snapshot.js';
import { packFiles } from './tar.js';

const mebibyte = 2 ** 20;
export const sizeLimit = 90 * mebibyte;
/** Compressing more than this only to refuse it would take minutes. */
const rawLimit = 4096 * mebibyte;
/** A file this large has an archive to itself, so that a change to a neighbour does not upload it again. */
const largeFile = 4 * mebibyte;

type Files = ReadonlyMap<string, Entry>;

/** Counts each file's tar header too. */
function weigh(names: Iterable<string>, files: Files): number {
  return [...names].reduce((sum, name) => sum + (files.get(name)?.size ?? 0) + 512, 0);
}

/** The innermost folders or files that each make up most of a large entry of the workspace. */
function findLargest(files: Files): [name: string, weight: number][] {
  const weights = new Map<string, number>();
  for (const [file, { size }] of files) {
    for (let name = file; name && name !== tempName; name = parentName(name))
      weights.set(name, (weights.get(name) ?? 0) + size + 512);
  }
  const total = weigh(files.keys(), files);
  const large = [...weights].filter(([, weight]) => weight > total / 20).sort(([, a], [, b]) => b - a);
  const outermost = large.filter(([name]) => !weights.has(parentName(name))).slice(0, 5);
  return outermost.map(([top, whole]) => {
    const inner = large.filter(([name, weight]) => name.startsWith(`${top}/`) && weight > whole * 0.9);
    return inner.sort(([a], [b]) => b.length - a.length)[0] ?? [top, whole];
  });
}

function tooLarge(roots: Roots, files: Files, limit = '90 MiB compressed'): CannotSave {
  const largest = findLargest(files);
  const sizes = largest.map(([name, weight]) => `${name} (${(weight / mebibyte).toFixed(1)} MiB)`);
  const advice =
    largest.length === 0
      ? 'Exclude what no later node needs'
      : `Most of it is ${sizes.join(', ')}. If no later node needs that, add to the graph: ` +
        roots.describeExclusion(largest.map(([name]) => name));
  return new CannotSave(
    `what the nodes have written is too large for a checkpoint, whose limit is ${limit}. ${advice}. ` +
      'Or have a node with "setup: true" make it',
    true,
  );
}

export class Archives {
  private archives: readonly SavedArchive[] = [];
  /** The stamp that each member had when it was packed or restored. */
  private stamps = new Map<string, string>();

  constructor(
    private readonly blobs: EncryptedBlobStore,
    private readonly roots: Roots,
  ) {}

  /** Goes on from `archives`, whose members are now `files`. */
  adopt(archives: readonly SavedArchive[], files: Files): void {
    this.archives = archives;
    this.stamps = new Map(Array.from(files, ([name, entry]) => [name, stampOf(entry)]));
  }

  /** Whether the file is as it was last packed or restored. */
  holds(name: string, entry: Entry | undefined): boolean {
    return entry !== undefined && this.stamps.get(name) === stampOf(entry);
  }

  /** A file that a running node removes or shortens meanwhile is in none of the archives. */
  async save(files: Files, room: number): Promise<SavedArchive[]> {
    if (weigh(files.keys(), files) > rawLimit) throw tooLarge(this.roots, files, '4 GiB before compression');
    const current = this.archives.map((archive) => {
      const members = archive.members.filter((name) => this.holds(name, files.get(name)));
      return { archive: { ...archive, members }, share: weigh(members, files) / archive.weight };
    });
    // Outdated members take up room, but are never the reason for a refusal.
    const useful = current.filter(({ share }) => share > 0.5);
    const lean = useful.filter(({ share }) => share >= 1);
    for (const kept of lean.length < useful.length ? [useful, lean] : [useful]) {
      try {
        const archives = kept.map(({ archive }) => archive);
        await this.addMissing(archives, files, room);
        this.adopt(archives, files);
        return archives;
      } catch (error) {
        if (!(error instanceof OutOfRoom)) throw error;
      }
    }
    throw tooLarge(this.roots, files);
  }

  private async addMissing(archives: SavedArchive[], files: Files, room: number): Promise<void> {
    const roomLeft = () => room - bytesOf(archives.map(({ part }) => part));
    const held = new Set(archives.flatMap(({ members }) => members));
    const missing = [...files].filter(([name]) => !held.has(name));
    const large = missing.filter(([, { size }]) => size >= largeFile).map((file) => [file]);
    const small = missing.filter(([, { size }]) => size < largeFile);
    for (const batch of [...large, small].filter(({ length }) => length > 0)) {
      const batchFiles = new Map(batch);
      const { content, packed } = packFiles(this.roots, batchFiles);
      const part = await this.blobs.write(content, roomLeft());
      archives.push({ part, members: [...packed], weight: weigh(batchFiles.keys(), files) });
    }
    if (roomLeft() < 0) throw new OutOfRoom();
  }
}
