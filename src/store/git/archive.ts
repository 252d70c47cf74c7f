// Streams files into a tar and out of one, while nodes may still be writing to them.
import fs from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { promisify } from 'node:util';
import tar from 'tar-stream';
import type { Chunks } from './vault.js';
import { type Workspace, stampOf, unlessGone } from './workspace.js';

const read = promisify(fs.read);
const chunkSize = 2 ** 18;
// Opening a pipe that has taken a file's place must not block.
const readFlags = fs.constants.O_RDONLY | fs.constants.O_NOFOLLOW | fs.constants.O_NONBLOCK;

/** The streams of tar-stream behave as Node's do, but are not declared so. */
const writable = (stream: unknown) => stream as NodeJS.WritableStream;

/** Tells whether the file still had all the bytes that its header promised. Zeros make up for the rest. */
async function addContent(pack: tar.Pack, name: string, fd: number, stats: fs.BigIntStats): Promise<boolean> {
  const size = Number(stats.size);
  let complete = true;
  async function* content() {
    for (let position = 0; position < size; position += chunkSize) {
      const chunk = Buffer.alloc(Math.min(chunkSize, size - position));
      const { bytesRead } = await read(fd, chunk, 0, chunk.length, position);
      complete &&= bytesRead === chunk.length;
      yield chunk;
    }
  }
  // The type bits keep a mode of 000 from being taken for no mode.
  const entry = pack.entry({ name, type: 'file', size, mode: Number(stats.mode) });
  await pipeline(Readable.from(content(), { objectMode: false }), writable(entry));
  return complete;
}

/** Gives the stamp that the file had when it was read to the end, or nothing if it vanished or shrank. */
async function addFile(pack: tar.Pack, workspace: Workspace, name: string): Promise<string | undefined> {
  const listed = workspace.resolve(name) === name ? workspace.lstat(name) : undefined;
  if (!listed) return undefined;
  if (listed.isSymbolicLink()) {
    const linkname = unlessGone(() => fs.readlinkSync(workspace.at(name)));
    if (!linkname) return undefined;
    await new Promise<void>((resolve, reject) => {
      pack.entry({ name, type: 'symlink', linkname }, (error) => (error ? reject(error) : resolve()));
    });
    return stampOf(listed);
  }
  const fd = unlessGone(() => fs.openSync(workspace.at(name), readFlags));
  if (fd === undefined) return undefined;
  try {
    const stats = fs.fstatSync(fd, { bigint: true });
    if (!stats.isFile() || !(await addContent(pack, name, fd, stats))) return undefined;
    return stampOf(fs.fstatSync(fd, { bigint: true }));
  } finally {
    fs.closeSync(fd);
  }
}

/** `stamps` fills as `content` is read, and holds the files that are in it whole. */
export function packFiles(workspace: Workspace, files: readonly string[]) {
  const pack = tar.pack();
  const stamps = new Map<string, string>();
  async function addAll() {
    for (const file of files) {
      const stamp = await addFile(pack, workspace, file);
      if (stamp) stamps.set(file, stamp);
    }
    pack.finalize();
  }
  async function* content() {
    addAll().catch((error: Error) => pack.destroy(error));
    yield* pack as Chunks;
  }
  return { content: content(), stamps };
}

async function createFile(target: string, content: Chunks, mode: number): Promise<void> {
  const fd = fs.openSync(target, 'wx', 0o600);
  try {
    for await (const chunk of content) fs.writeFileSync(fd, chunk);
    fs.fchmodSync(fd, mode & 0o777);
  } finally {
    fs.closeSync(fd);
  }
}

async function extractAll(entries: tar.Extract, workspace: Workspace, members: ReadonlySet<string>) {
  for await (const entry of entries) {
    const { name, type, linkname, mode } = entry.header;
    if (!members.has(name)) {
      entry.resume();
      continue;
    }
    workspace.vacate(name);
    const target = workspace.at(name);
    if (type === 'symlink') {
      fs.symlinkSync(linkname, target);
      entry.resume();
    } else {
      await createFile(target, entry as Chunks, mode);
    }
  }
}

export async function unpackFiles(content: Chunks, workspace: Workspace, members: ReadonlySet<string>) {
  const entries = tar.extract();
  const [extracted, fed] = await Promise.allSettled([
    extractAll(entries, workspace, members),
    pipeline(content, writable(entries)),
  ]);
  // A failed write also breaks the feed, and is the cause to report.
  for (const result of [extracted, fed]) if (result.status === 'rejected') throw result.reason;
}
