// Packs a step's files into tar archives, while nodes may still be writing to them, and unpacks them.
// Later saves reuse an archive for as long as its members do not change.
import fs from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import tar from 'tar-stream';
import { unlessGone } from '../../base/files.js';
import { type Chunks, consumeThrough } from '../../base/streams.js';
import { type EncryptedBlobStore, OutOfRoom, chunkSize, joinChunks, totalBytes } from '../git/blobs.js';
import { CannotSave, type SavedArchive } from './format.js';
import { type Roots, parentName, tempName } from './roots.js';
import { type Entry, changeStamp } from './snapshot.js';

const mebibyte = 2 ** 20;
export const sizeLimit = 90 * mebibyte;
/** Compressing more than this only to refuse it would take minutes. */
const rawLimit = 4096 * mebibyte;
/** A file this large has an archive to itself, so that a change to a neighbour does not upload it again. */
const largeFile = 4 * mebibyte;

type Files = ReadonlyMap<string, Entry>;

/** Returns the size of the files in a tar, headers included. */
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
  stamps = new Map<string, string>();

  constructor(
    private readonly blobs: EncryptedBlobStore,
    private readonly roots: Roots,
  ) {}

  /** Takes over `archives`, whose members are now on disk as `files`. */
  adopt(archives: readonly SavedArchive[], files: ReadonlyMap<string, Entry | undefined>): void {
    this.archives = archives;
    this.stamps = new Map(Array.from(files, ([name, entry]) => [name, entry ? changeStamp(entry) : '']));
  }

  /** Whether the file is as it was last packed or restored. */
  holds(name: string, entry: Entry | undefined): boolean {
    return entry !== undefined && this.stamps.get(name) === changeStamp(entry);
  }

  /** A file that a running node removes or shortens meanwhile is in none of the archives. */
  async save(files: Files, room: number): Promise<SavedArchive[]> {
    if (weigh(files.keys(), files) > rawLimit) throw tooLarge(this.roots, files, '4 GiB before compression');
    const current = this.archives.map((archive) => {
      const members = archive.members.filter((name) => this.holds(name, files.get(name)));
      return { archive: { ...archive, members }, share: weigh(members, files) / archive.weight };
    });
    // Archives that are mostly current are reused. If their outdated members leave too little room, they are
    // repacked.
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
    const roomLeft = () => room - totalBytes(archives.map(({ part }) => part));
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

// Opening a pipe that has taken a file's place must not block.
const readFlags = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

/** The streams of tar-stream behave as Node's do, but are not declared so. */
const writable = (stream: unknown) => stream as NodeJS.WritableStream;

function addEntry(pack: tar.Pack, header: Parameters<tar.Pack['entry']>[0], content: Buffer): Promise<void> {
  return new Promise((resolve, reject) => {
    pack.entry(header, content, (error) => (error ? reject(error) : resolve()));
  });
}

/** Returns false if the file has vanished or shrunk since it was listed. Zeros then make up its size. */
async function addFile(pack: tar.Pack, name: string, file: string, { size, mode }: Entry): Promise<boolean> {
  const fd = unlessGone(() => fs.openSync(file, readFlags));
  if (fd === undefined) return false;
  let isWhole = true;
  const readAt = (position: number) => {
    const chunk = Buffer.alloc(Math.min(chunkSize, size - position));
    isWhole &&= fs.readSync(fd, chunk, 0, chunk.length, position) === chunk.length;
    return chunk;
  };
  function* readAll() {
    for (let position = 0; position < size; position += chunkSize) yield readAt(position);
  }
  // The type bits keep a mode of 000 from being taken for no mode.
  const header = { name, type: 'file', size, mode: mode | fs.constants.S_IFREG } as const;
  try {
    if (size <= chunkSize) await addEntry(pack, header, readAt(0));
    else await pipeline(Readable.from(readAll(), { objectMode: false }), writable(pack.entry(header)));
    return isWhole;
  } finally {
    fs.closeSync(fd);
  }
}

async function addLink(pack: tar.Pack, name: string, file: string): Promise<boolean> {
  const linkname = unlessGone(() => fs.readlinkSync(file));
  if (linkname) await addEntry(pack, { name, type: 'symlink', linkname }, Buffer.alloc(0));
  return linkname !== undefined;
}

/** `packed` fills as `content` is read, and holds the files that are in the tar whole. */
export function packFiles(roots: Pick<Roots, 'pathOf'>, files: Files) {
  const pack = tar.pack();
  const packed = new Set<string>();
  async function addAll() {
    for (const [name, entry] of files) {
      const add = entry.kind === 'link' ? addLink : addFile;
      if (await add(pack, name, roots.pathOf(name), entry)) packed.add(name);
    }
    pack.finalize();
  }
  async function* content() {
    addAll().catch((error: Error) => pack.destroy(error));
    yield* joinChunks(pack as Chunks);
  }
  return { content: content(), packed };
}

export interface Destination {
  /** Clears the way for an entry, and gives its path. Undefined skips the entry. */
  prepare(name: string): string | undefined;
  relocate(linkTarget: string): string;
}

export function unpackFiles(content: Chunks, destination: Destination): Promise<void> {
  return consumeThrough(content, tar.extract(), async (entries) => {
    for await (const entry of entries) {
      const { name, type, linkname, mode } = entry.header;
      const file = destination.prepare(name);
      if (file === undefined || type === 'symlink') {
        if (file) fs.symlinkSync(destination.relocate(linkname), file);
        entry.resume();
        continue;
      }
      const fd = fs.openSync(file, 'wx', 0o600);
      try {
        for await (const chunk of entry as Chunks) fs.writeFileSync(fd, chunk);
        fs.fchmodSync(fd, mode & 0o7777);
      } finally {
        fs.closeSync(fd);
      }
    }
  });
}
