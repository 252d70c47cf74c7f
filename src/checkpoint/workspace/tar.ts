// Streams files into a tar and out of one, while nodes may still be writing to them.
import fs from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import tar from 'tar-stream';
import type { Chunks } from '../git/vault.js';
import { type Roots, unlessGone } from './roots.js';
import type { Entry } from './snapshot.js';

const chunkSize = 2 ** 20;
// Opening a pipe that has taken a file's place must not block.
const readFlags = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

/** The streams of tar-stream behave as Node's do, but are not declared so. */
const writable = (stream: unknown) => stream as NodeJS.WritableStream;

function addEntry(
  pack: tar.Pack,
  header: Partial<tar.Header> & { name: string },
  content: Buffer,
): Promise<void> {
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
export function packFiles(roots: Pick<Roots, 'pathOf'>, files: ReadonlyMap<string, Entry>) {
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
    // Each chunk costs the compressor a trip to another thread, so small ones are joined.
    let chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of pack as Chunks) {
      chunks.push(chunk);
      size += chunk.length;
      if (size < chunkSize) continue;
      yield Buffer.concat(chunks);
      [chunks, size] = [[], 0];
    }
    yield Buffer.concat(chunks);
  }
  return { content: content(), packed };
}

export interface Destination {
  /** Clears the way for an entry, and gives its path. Undefined skips the entry. */
  prepare(name: string): string | undefined;
  relocate(linkTarget: string): string;
}

async function extractAll(entries: tar.Extract, destination: Destination): Promise<void> {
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
}

export async function unpackFiles(content: Chunks, destination: Destination): Promise<void> {
  const entries = tar.extract();
  const results = await Promise.allSettled([
    extractAll(entries, destination),
    pipeline(content, writable(entries)),
  ]);
  // A failed write also breaks the feed, and is the cause to report.
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
