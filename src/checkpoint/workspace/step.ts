// One step of a run's history: all that ordinary nodes change between two setup nodes.
import { type EncryptedBlobStore, totalBytes } from '../git/blobs.js';
import { Archives } from './archives.js';
import { Checkout } from './checkout.js';
import { checkEdits, checkRemovals, compareFiles, dateEntry, restoreFiles } from './file-changes.js';
import { type SavedStep, type WrittenFile, listParts } from './format.js';
import { GitChanges, restoreRepository, returnToBase } from './git-changes.js';
import type { Authors, OutsideFiles } from './outside.js';
import { type Roots, childName, parentName } from './roots.js';
import { type Listing, Snapshot, awaitTick, changeStamp, listFiles, readEntry } from './snapshot.js';

export interface StepContext {
  roots: Roots;
  blobs: EncryptedBlobStore;
  authors: Authors;
  outside: OutsideFiles;
  /** The stamps of the files that earlier steps hold. */
  carried: Map<string, string>;
  note: (text: string) => void;
}

export type StepPlace = Pick<SavedStep, 'after' | 'windDown' | 'isOpening'>;

export class StepRecorder {
  private readonly archives: Archives;
  private readonly repositories = new Map<string, GitChanges>();
  private latest?: SavedStep;
  /** A node has run since the files were last listed. */
  private hasWorked = false;

  private constructor(
    private readonly context: StepContext,
    readonly place: StepPlace,
    private readonly snapshot: Snapshot,
    private readonly restored?: SavedStep,
  ) {
    this.archives = new Archives(context.blobs, context.roots);
    this.latest = restored;
    for (const [folder, { checkout }] of snapshot.repositories)
      context.outside.watchGitConfig(folder, checkout.pathOf('config'));
  }

  static async begin(context: StepContext, place: StepPlace): Promise<StepRecorder> {
    const snapshot = await Snapshot.take(context.roots, place.isOpening === true);
    const step = new StepRecorder(context, place, snapshot);
    for (const [folder, { checkout, state }] of snapshot.repositories)
      step.repositories.set(folder, new GitChanges(context.blobs, folder, checkout, state));
    return step;
  }

  /**
   * Makes the changes of a saved step, and gives a recorder that adds to it. `history` is all the steps.
   * `mustMatch` is false when only `finally` nodes are left to run, which run even if the files differ.
   */
  static async replay(
    context: StepContext,
    saved: SavedStep,
    history: readonly SavedStep[],
    mustMatch: boolean,
  ): Promise<StepRecorder> {
    const { roots, blobs } = context;
    const { after, windDown, isOpening, files } = saved;
    for (const repository of saved.repositories) {
      const { folder } = repository;
      const all = history.flatMap(({ repositories }) => repositories.filter((one) => one.folder === folder));
      const work = all.flatMap((one) => one.work ?? []);
      const checkout = await Checkout.open(roots.pathOf(folder), roots.scratch);
      await returnToBase(blobs, checkout, repository, work, after === 0);
    }
    const snapshot = await Snapshot.take(roots, isOpening === true);
    if (mustMatch) {
      checkEdits(roots, snapshot, files);
      checkRemovals(snapshot, files);
    }
    await restoreFiles(roots, blobs, snapshot, files);

    const step = new StepRecorder(context, { after, windDown, isOpening }, snapshot, saved);
    for (const [folder, found] of snapshot.repositories) {
      const restored = saved.repositories.find((one) => one.folder === folder);
      const gitFolder = childName(folder, '.git');
      if (files.removed.some((name) => `${gitFolder}/`.startsWith(`${name}/`))) continue;
      const state = restored ? await restoreRepository(context, found, restored) : found.state;
      step.repositories.set(folder, new GitChanges(blobs, folder, found.checkout, state, restored));
    }
    const entries = files.written.map(({ name }) => [name, readEntry(roots.pathOf(name))] as const);
    step.archives.adopt(files.archives, new Map(entries));
    return step;
  }

  noteWork(): void {
    this.hasWorked = true;
  }

  /** Packs the changes so far. Throws CannotSave if a new runner could not make them. */
  async save(room: number): Promise<SavedStep> {
    if (this.latest && !this.hasWorked) return this.latest;
    const isUntouched = !this.latest && !this.hasWorked;
    this.hasWorked = false;
    try {
      const before = this.snapshot.listing;
      const listing = isUntouched ? before : await listFiles(this.context.roots, false, before);
      if (!isUntouched) await awaitTick();
      return (this.latest = await this.pack(listing, isUntouched, room));
    } catch (error) {
      this.hasWorked ||= !isUntouched;
      throw error;
    }
  }

  /** Saves the step for the last time. */
  async close(room: number): Promise<SavedStep> {
    const saved = await this.save(room);
    for (const [name, stamp] of this.archives.stamps) this.context.carried.set(name, stamp);
    return saved;
  }

  private async pack(listing: Listing, isUntouched: boolean, room: number): Promise<SavedStep> {
    const { context, snapshot, restored } = this;
    context.outside.check(listing.outside);
    const { written, edited, ...changes } = compareFiles(context.roots, snapshot, listing);
    const records = new Map<string, WrittenFile>();
    const earlier = new Map((this.latest?.files.written ?? []).map((file) => [file.name, file]));
    for (const [name, entry] of written) {
      const before = edited.get(name);
      const known = this.archives.holds(name, entry) ? earlier.get(name) : undefined;
      const edit = known
        ? known.edit
        : before && { was: snapshot.recall(name, before), by: context.authors.at(entry.ctimeMs) };
      records.set(name, { ...dateEntry(name, entry, snapshot), edit, same: known?.same });
    }
    // What was approved must come back even if a setup node or an earlier step makes it differently next time.
    for (const name of listing.named) {
      const entry = listing.get(name);
      if (entry?.kind !== 'file' || written.has(name) || snapshot.listing.get(name)?.cleanId) continue;
      if (context.carried.get(name) === changeStamp(entry)) continue;
      written.set(name, entry);
      records.set(name, { ...dateEntry(name, entry, snapshot), same: snapshot.fingerprint(name, entry) });
    }
    const archives = await this.archives.save(written, room);
    // Earlier removals are kept: a file that this runner never had may be there on the next one.
    const removed = [...new Set([...(restored?.files.removed ?? []), ...changes.removed])];
    const counts = changes.removed.map(parentName).map((one) => [one, snapshot.listing.count(one)] as const);
    const removedFrom = [...new Map([...counts, ...(restored?.files.removedFrom ?? [])])];
    const packed = archives.flatMap(({ members }) => members.flatMap((name) => records.get(name) ?? []));
    const files = { ...changes, removed, removedFrom, written: packed, archives };
    const step: SavedStep = { ...this.place, files, repositories: [] };
    for (const [folder, repository] of this.repositories) {
      if (listing.get(childName(folder, '.git'))?.kind !== 'repository') continue;
      if (!isUntouched) await repository.update(room - totalBytes(listParts([step])));
      step.repositories.push(repository.saved);
    }
    return step;
  }
}
