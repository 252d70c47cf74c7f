// What nodes have changed in the files since a snapshot, and how a new runner makes the same changes.
import fs from 'node:fs';
import path from 'node:path';
import { addTo } from '../../base/collections.js';
import { quotedList } from '../../base/text.js';
import type { EncryptedBlobStore } from '../git/blobs.js';
import { unpackFiles } from './archives.js';
import { CannotSave, type Dated, type FileChanges } from './format.js';
import { type Roots, childName, parentName, tempName } from './roots.js';
import { type Entry, type Listing, type Snapshot, awaitTick, isSameInode, readEntry } from './snapshot.js';

const day = 86_400_000;
/** The milliseconds between the times of two restored files. Node sets times to the microsecond. */
const timeStep = 0.004;

export interface Difference extends Pick<FileChanges, 'removed' | 'folders' | 'modes'> {
  /** The files and links whose content must be saved. */
  written: Map<string, Entry>;
  /** For each written file that existed before, its earlier entry. */
  edited: Map<string, Entry>;
}

/** A time long before the step or in the future was set on purpose, as for a reproducible build. */
export function dateEntry(name: string, { mtimeMs: time }: Entry, { takenAt }: Snapshot): Dated {
  return { name, time, isFixed: time < takenAt - day || time > Date.now() + 60_000 || undefined };
}

/** An unchanged modification time proves nothing, since a node can set it back, so the content is compared too. */
function hasSameContent(snapshot: Snapshot, name: string, before: Entry, now: Entry): boolean {
  if (!isSameInode(before, now) || before.size !== now.size || before.mtimeMs !== now.mtimeMs) return false;
  return now.kind === 'link' || snapshot.holdsNow(name, snapshot.recall(name, before));
}

/** A `.git` file names a folder of another repository, which is saved only if a node made that one too. */
function checkSavable(roots: Roots, name: string, { kind }: Entry, listing: Listing): void {
  const file = roots.pathOf(name);
  if (kind === 'unreadable' || kind === 'repository') {
    throw new CannotSave(
      `a checkpoint cannot read "${name}". If no later node needs it, add to the graph: ${roots.describeExclusion([name])}`,
    );
  }
  if (kind !== 'file' || path.basename(file) !== '.git') return;
  const [, target] = /^gitdir: (.+)/.exec(fs.readFileSync(file, 'utf8')) ?? [];
  if (target && !listing.get(roots.nameOf(path.resolve(file, '..', target)) ?? '')) {
    throw new CannotSave(
      `a checkpoint cannot carry the submodule or worktree in "${parentName(name)}". Make it in a node with "setup: true"`,
    );
  }
}

export function compareFiles(roots: Roots, snapshot: Snapshot, listing: Listing): Difference {
  const found: Difference = { removed: [], folders: [], modes: [], written: new Map(), edited: new Map() };
  // If a folder was recreated, all of its content is new, whatever the old one held.
  const newFolders = new Set<string>();
  function compare(name: string, now: Entry, before: Entry | undefined): void {
    if (before === now || (before && now.kind === 'repository')) return;
    if (before && (before.kind !== now.kind || (now.kind === 'folder' && !isSameInode(before, now)))) {
      found.removed.push(name);
      before = undefined;
    }
    checkSavable(roots, name, now, listing);
    if (now.kind === 'folder') {
      if (!before) newFolders.add(name);
      found.folders.push({ ...dateEntry(name, now, snapshot), mode: now.mode });
    } else if (before && hasSameContent(snapshot, name, before, now)) {
      if (before.mode !== now.mode) found.modes.push({ name, mode: now.mode });
    } else {
      found.written.set(name, now);
      if (before?.kind === 'file') found.edited.set(name, before);
    }
  }
  for (const [folder, entries] of listing.folders) {
    const earlier = newFolders.has(folder) ? undefined : snapshot.listing.folders.get(folder);
    if (entries === earlier) continue;
    for (const [child, now] of entries) compare(childName(folder, child), now, earlier?.get(child));
  }
  for (const [folder, earlier] of snapshot.listing.folders) {
    const goesWithFolder = snapshot.listing.get(folder) && listing.get(folder)?.kind !== 'folder';
    const entries = listing.folders.get(folder);
    if (entries === earlier || goesWithFolder || newFolders.has(folder)) continue;
    for (const child of earlier.keys())
      if (!entries?.has(child)) found.removed.push(childName(folder, child));
  }
  return found;
}

/** Throws if a file that a node removed is absent and another has taken its place, as happens with random names. */
export function checkRemovals({ listing }: Snapshot, { removed, removedFrom }: FileChanges): void {
  const absentByFolder = new Map<string, string[]>();
  for (const name of removed) if (!listing.get(name)) addTo(absentByFolder, parentName(name), name);
  const countsBefore = new Map(removedFrom);
  for (const [folder, names] of absentByFolder) {
    if (listing.count(folder) <= (countsBefore.get(folder) ?? Infinity) - names.length) continue;
    throw new Error(
      `a node removed ${quotedList(names)}, and this time a setup node or an earlier step has made files ` +
        'with other names there. Remove them in a node with "setup: true". Then start a new workflow run',
    );
  }
}

/** Throws if an edit would be put on top of another file than the one that it was made to. */
export function checkEdits(roots: Roots, snapshot: Snapshot, { written }: FileChanges): void {
  const clashes = written.filter(({ name, edit }) => edit && !snapshot.holds(name, edit.was));
  if (clashes.length === 0) return;
  const names = clashes.map(({ name }) => name);
  const nodes = [...new Set(clashes.flatMap(({ edit }) => edit?.by ?? []))];
  throw new Error(
    `${quotedList(nodes, 5, 'or') || 'a node'} edited ${quotedList(names)}, which a setup ` +
      'node or an earlier step has made differently this time, so neither version can be trusted. Make the edit ' +
      'in a node with "setup: true", or to use the new version without the edit, add to the graph: ' +
      `${roots.describeExclusion(names.slice(0, 5))}. Then start a new workflow run`,
  );
}

/**
 * Dates the restored entries in their original order, later than every existing file and earlier than any future
 * write.
 */
async function setTimes(roots: Roots, entries: readonly Dated[]): Promise<void> {
  const times = [...new Set(entries.map(({ time }) => time))].sort((a, b) => a - b);
  const ranks = new Map(times.map((time, rank) => [time, rank]));
  const start = Date.now() + 1;
  for (const { name, time, isFixed } of entries) {
    const date = isFixed ? new Date(time) : (start + (ranks.get(time) ?? 0) * timeStep) / 1000;
    fs.lutimesSync(roots.pathOf(name), date, date);
  }
  if (entries.length > 0) await awaitTick(start + times.length * timeStep - Date.now());
}

/** Makes a folder writable, with all the folders in it. */
function unlockAll(folder: string): void {
  if (~fs.statSync(folder).mode & 0o700) fs.chmodSync(folder, 0o700);
  for (const child of fs.readdirSync(folder, { withFileTypes: true }))
    if (child.isDirectory()) unlockAll(path.join(folder, child.name));
}

/** Writes inside the roots only: a link where a folder should be is replaced, never followed. */
export async function restoreFiles(
  roots: Roots,
  blobs: EncryptedBlobStore,
  snapshot: Snapshot,
  { removed, folders, written, modes, archives }: FileChanges,
): Promise<void> {
  const isDirect = (name: string) => roots.nameOf(roots.pathOf(name)) === name;
  const relocate = (target: string) => roots.relocate(target);
  /** The modes that folders get in the end. Until then they are writable. */
  const finalModes = new Map<string, number>();
  function unlock(folder: string, mode: number): void {
    finalModes.set(folder, mode);
    fs.chmodSync(folder, mode | 0o700);
  }
  /** Removes what has this name, and returns its path. */
  function clearPlace(name: string): string {
    const file = roots.pathOf(name);
    const parent = readEntry(path.dirname(file));
    if (parent?.kind === 'folder' && !(parent.mode & 0o200)) unlock(path.dirname(file), parent.mode);
    const stats = fs.lstatSync(file, { throwIfNoEntry: false });
    if (stats?.isDirectory()) unlockAll(file);
    if (stats) fs.rmSync(file, { recursive: true, force: true });
    return file;
  }
  const made = new Set(['', tempName]);
  function makeFolder(name: string): void {
    if (made.has(name)) return;
    makeFolder(parentName(name));
    made.add(name);
    if (readEntry(roots.pathOf(name))?.kind !== 'folder') fs.mkdirSync(clearPlace(name));
  }

  for (const name of removed.filter(isDirect)) clearPlace(name);
  for (const { name, mode } of folders) {
    makeFolder(name);
    unlock(roots.pathOf(name), mode);
  }
  const wanted = written.filter(({ name, same }) => !same || !snapshot.holds(name, same));
  const names = new Set(wanted.map(({ name }) => name));
  for (const { part, members } of archives) {
    const own = new Set(members.filter((name) => names.has(name)));
    const prepare = (name: string) => {
      if (!own.has(name)) return undefined;
      makeFolder(parentName(name));
      return clearPlace(name);
    };
    if (own.size > 0) await blobs.stream(part, (content) => unpackFiles(content, { prepare, relocate }));
  }
  for (const { name, mode } of modes) {
    const file = roots.pathOf(name);
    if (readEntry(file)?.kind === 'file' && isDirect(name)) fs.chmodSync(file, mode);
  }
  await setTimes(roots, [...wanted, ...folders]);
  for (const [file, mode] of [...finalModes].reverse())
    if (readEntry(file)?.kind === 'folder') fs.chmodSync(file, mode);
}
