// What the workspace and the temporary folder hold at one moment.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import glob from 'fast-glob';
import { errorCode, tryOrUndefined } from '../../base/errors.js';
import { unlessGone } from '../../base/files.js';
import { Checkout, type CheckoutState } from './checkout.js';
import type { Fingerprint } from './format.js';
import { type Roots, childName, parentName, tempName } from './roots.js';

/**
 * Git already has hashes of clean files. Other files are hashed up to these limits, shallowest first, and the rest
 * are compared by size.
 */
const hashing = { files: 2000, bytes: 32 * 2 ** 20 };

export interface Entry extends Readonly<typeof noStats> {
  /** A `repository` is a `.git` whose content is left to git. */
  kind: 'file' | 'folder' | 'link' | 'repository' | 'unreadable';
  /** The blob id of a file that a snapshot found to be as git's index has it. */
  cleanId?: string;
}

const ownName = (name: string) => (parentName(name) ? name.slice(name.lastIndexOf('/') + 1) : name);

export class Listing {
  /** What each folder holds, outermost folders first. A later listing shares the map of an unchanged folder. */
  readonly folders = new Map<string, Map<string, Entry>>();
  /** The files that `checkpoint.files` or a gate names. */
  readonly named = new Set<string>();
  /** The paths of named files that a link puts out of a checkpoint's reach. */
  readonly outside: string[] = [];

  constructor(private readonly before?: Listing) {}

  get(name: string): Entry | undefined {
    return this.folders.get(parentName(name))?.get(ownName(name));
  }

  count(folder: string): number {
    return this.folders.get(folder)?.size ?? 0;
  }

  /** A shared map is copied first, so that the earlier listing stays as it was. */
  set(name: string, entry: Entry): void {
    const folder = parentName(name);
    const known = this.folders.get(folder);
    const entries = known && known !== this.before?.folders.get(folder) ? known : new Map(known);
    this.folders.set(folder, entries.set(ownName(name), entry));
  }
}

/** File times advance in ticks, so they show a later write only once the present tick has passed. */
export const awaitTick = (delay = 0) => sleep(Math.max(delay, 0) + 15);

/** Returns a text that differs after any change to the entry. */
export const changeStamp = ({ ino, size, mtimeMs, ctimeMs }: Entry) => [ino, size, mtimeMs, ctimeMs].join();

/** Inode numbers are reused, so birth times are compared too. Where there are none, Node reports the last change. */
export function isSameInode(before: Entry, now: Entry): boolean {
  return before.ino === now.ino && [before.birthtimeMs, now.ctimeMs].includes(now.birthtimeMs);
}

const noStats = { ino: 0, mode: 0, size: 0, mtimeMs: 0, ctimeMs: 0, birthtimeMs: 0 };
const unreadable: Entry = { kind: 'unreadable', ...noStats };

/** Gives `known` itself if nothing has changed. Undefined for what is gone, and for pipes, sockets and devices. */
export function readEntry(file: string, known?: Entry): Entry | undefined {
  let stats;
  try {
    stats = fs.lstatSync(file);
  } catch (error) {
    // A name that is not UTF-8 is listed with a replacement character, and then not found.
    return errorCode(error) === 'EACCES' || file.includes('\uFFFD') ? unreadable : undefined;
  }
  if (known?.ctimeMs === stats.ctimeMs && known.ino === stats.ino) return known;
  const kind = stats.isFile() ? 'file' : stats.isDirectory() ? 'folder' : stats.isSymbolicLink() && 'link';
  if (!kind) return undefined;
  const { ino, mode, size, mtimeMs, ctimeMs, birthtimeMs } = stats;
  return { kind, ino, mode: mode & 0o7777, size, mtimeMs, ctimeMs, birthtimeMs, cleanId: undefined };
}

/** A repository that `before` lacks was made by a node since, so its `.git` is listed like any other folder. */
function readFolder(roots: Roots, folder: string, before: Listing | undefined): Map<string, Entry> {
  const folderPath = roots.pathOf(folder) + path.sep;
  const earlier = before?.folders.get(folder);
  const entries = new Map<string, Entry>();
  for (const found of unlessGone(() => fs.readdirSync(folderPath)) ?? []) {
    const child = folder ? found : childName('', found);
    const known = earlier?.get(child);
    if (!known && child !== '.git' && roots.skips(childName(folder, child), folderPath + child)) continue;
    const entry = readEntry(folderPath + child, known);
    if (!entry) continue;
    if (child === '.git' && (!before || (known && isSameInode(known, entry)))) entry.kind = 'repository';
    entries.set(child, entry);
  }
  return entries;
}

/** Whether everything that a folder held is still as it was. */
function isUnchanged(folderPath: string, entries: Map<string, Entry>): boolean {
  for (const [child, known] of entries) if (readEntry(folderPath + child, known) !== known) return false;
  return true;
}

function walk(roots: Roots, listing: Listing, before: Listing | undefined): void {
  const folders = ['', tempName];
  for (const folder of folders) {
    const own = listing.get(folder);
    const earlier = own && own === before?.get(folder) && before.folders.get(folder);
    const isShared = earlier && isUnchanged(roots.pathOf(folder) + path.sep, earlier);
    const entries = isShared ? earlier : tryOrUndefined(() => readFolder(roots, folder, before));
    if (entries) listing.folders.set(folder, entries);
    else listing.set(folder, { ...(own ?? noStats), kind: 'unreadable' });
    entries?.forEach(({ kind }, child) => kind === 'folder' && folders.push(childName(folder, child)));
  }
}

/** Finds the repositories where `actions/checkout` puts them, without a walk over all files. */
function findCheckouts(roots: Roots, listing: Listing): void {
  const options = { dot: true, onlyDirectories: true, followSymbolicLinks: false, suppressErrors: true };
  for (const folder of ['', ...glob.sync(['*', '*/*'], { ...options, cwd: roots.workspace })]) {
    const name = childName(folder, '.git');
    if (!roots.excludes(folder) && fs.existsSync(roots.pathOf(name)))
      listing.set(name, { kind: 'repository', ...noStats });
  }
}

/** With `isOpening`, only the named files and the job's checkouts are listed. */
export async function listFiles(roots: Roots, isOpening: boolean, before?: Listing): Promise<Listing> {
  const listing = new Listing(before);
  (isOpening ? findCheckouts : walk)(roots, listing, before);
  for (const file of await roots.findNamed()) {
    const name = roots.nameOf(file);
    const entry = name && (listing.get(name) ?? readEntry(file, before?.get(name)));
    if (name === undefined) listing.outside.push(file);
    if (!name || !entry) continue;
    if (entry !== listing.get(name)) listing.set(name, entry);
    listing.named.add(name);
  }
  return listing;
}

function hashAsBlob(file: string, size: number, algorithm = 'sha1'): string | undefined {
  const hash = createHash(algorithm).update(`blob ${size}\0`);
  const chunk = Buffer.allocUnsafe(Math.min(size, 2 ** 20) || 1);
  const fd = tryOrUndefined(() => fs.openSync(file, 'r'));
  if (fd === undefined) return undefined;
  for (let count; (count = fs.readSync(fd, chunk)) > 0;) hash.update(chunk.subarray(0, count));
  fs.closeSync(fd);
  return hash.digest('hex');
}

/** A listing, with enough about the files' contents to tell later what they held. */
export class Snapshot {
  readonly takenAt = Date.now();
  readonly repositories = new Map<string, { checkout: Checkout; state: CheckoutState }>();
  private readonly hashed = new Map<string, string | undefined>();

  private constructor(
    private readonly roots: Roots,
    readonly listing: Listing,
  ) {}

  static async take(roots: Roots, isOpening: boolean): Promise<Snapshot> {
    const snapshot = new Snapshot(roots, await listFiles(roots, isOpening));
    const nextTick = awaitTick();
    for (const [folder, entries] of snapshot.listing.folders)
      if (entries.get('.git')?.kind === 'repository') await snapshot.addRepository(folder, isOpening);
    await nextTick;
    if (!isOpening) snapshot.hashUntracked();
    return snapshot;
  }

  /** What the file held when the snapshot was taken. */
  recall(name: string, { size, cleanId }: Entry): Fingerprint {
    return { size, id: cleanId ?? this.hashed.get(name) };
  }

  /** Hashes a file, which must not have changed since the snapshot. */
  fingerprint(name: string, { size }: Entry): Fingerprint {
    if (!this.hashed.has(name)) this.hashed.set(name, hashAsBlob(this.roots.pathOf(name), size));
    return { size, id: this.hashed.get(name) };
  }

  /** Whether a file that has not changed since the snapshot holds this. */
  holds(name: string, content: Fingerprint): boolean {
    const entry = this.listing.get(name);
    if (entry?.kind !== 'file' || entry.size !== content.size) return false;
    return content.id === entry.cleanId || this.holdsNow(name, content);
  }

  /** Whether the file on disk has this content now. The caller must have compared the sizes. */
  holdsNow(name: string, { size, id }: Fingerprint): boolean {
    return !id || id === hashAsBlob(this.roots.pathOf(name), size, id.length === 64 ? 'sha256' : 'sha1');
  }

  private async addRepository(folder: string, isOpening: boolean): Promise<void> {
    const checkout = await Checkout.open(this.roots.pathOf(folder), this.roots.scratch);
    if (!checkout) return;
    const state = await checkout.readState();
    this.repositories.set(folder, { checkout, state });
    if (isOpening && this.listing.named.size === 0) return;
    let lastChange = 0;
    const mark = (file: string, cleanId?: string) => {
      const entry = this.listing.get(childName(folder, file));
      if (entry?.kind !== 'file') return;
      entry.cleanId = cleanId;
      lastChange = Math.max(lastChange, entry.ctimeMs);
    };
    for (const [, id, file = ''] of state.entries.matchAll(/(?:^|\0)H 100\d+ (\w+) 0\t([^\0]+)/g))
      mark(file, id);
    for (const file of await checkout.listModified(lastChange)) mark(file);
  }

  private hashUntracked(): void {
    let { bytes } = hashing;
    for (const [folder, entries] of this.listing.folders) {
      for (const [child, entry] of entries) {
        if (entry.kind !== 'file' || entry.cleanId || entry.size > bytes) continue;
        this.fingerprint(childName(folder, child), entry);
        bytes -= entry.size;
        if (this.hashed.size === hashing.files) return;
      }
    }
  }
}
