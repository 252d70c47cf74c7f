// What a run has done in one repository, as a checkpoint saves it.
import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { Checkout, type CheckoutState, tipsOf } from './checkout.js';
import type { Position, RepositoryChanges, SavedRepository, SetupTrail, Sighting } from './format.js';
import { GitFailure, causeInOneLine } from './git.js';
import { OutOfRoom, type Vault, bytesOf } from './vault.js';
import type { Workspace } from './workspace.js';

export class CannotTravel extends Error {}

export const localRef = /^refs\/(heads|tags|notes)\//;
export const trackingRef = /^refs\/remotes\/(?!.*\/HEAD$)/;

export const named = (folder: string) => (folder === '.' ? 'the checkout' : `the repository in "${folder}"`);
export const digestOf = ({ entries }: CheckoutState) => createHash('sha256').update(entries).digest('hex');

export function refsLike(kind: RegExp, { refs }: Position): Position['refs'] {
  return Object.fromEntries(Object.entries(refs).filter(([name]) => kind.test(name)));
}

/** A submodule's entry names a commit of another repository. */
function blobsIn({ entries }: CheckoutState): string[] {
  const fields = entries.split('\0').map((entry) => entry.split(' '));
  return fields.flatMap(([, mode, id]) => (id && mode !== '160000' ? id : []));
}

const union = (a: readonly string[], b: readonly string[]) => [...new Set([...a, ...b])];

const nothing: CheckoutState = { branch: '', commit: '', refs: {}, entries: '' };

export class RepositoryWork {
  private trail: SetupTrail = { sightings: [], movers: [], commits: [], files: [] };
  /** Saved whether or not they differ from the start: the next runner may have them otherwise than this one. */
  private readonly doubtfulRefs = new Set<string>();
  /** What the last runner saved. */
  private inherited?: RepositoryChanges;
  /** The changes that were last saved or restored, and the index entries that they lead to. */
  private latest?: { entries: string; changes: RepositoryChanges };

  private constructor(
    private readonly vault: Vault,
    readonly folder: string,
    readonly checkout: Checkout,
    /** As the job's earlier steps left it, which they do again on a new runner. */
    readonly start: CheckoutState,
    readonly startTree: string,
  ) {}

  static async atStart(vault: Vault, workspace: Workspace, folder: string): Promise<RepositoryWork> {
    const checkout = await Checkout.open(workspace.at(folder), workspace.scratch);
    checkout.keepDepth();
    const start = await checkout.state();
    return new RepositoryWork(vault, folder, checkout, start, await checkout.treeOf(start.commit));
  }

  /** Another node may have been at work in it meanwhile, so all of its refs count as the run's. */
  static async madeInSetup(vault: Vault, workspace: Workspace, folder: string): Promise<RepositoryWork> {
    const checkout = await Checkout.open(workspace.at(folder), workspace.scratch);
    return new RepositoryWork(vault, folder, checkout, nothing, '');
  }

  get isMade(): boolean {
    return this.start === nothing;
  }

  /** `before` is absent if the repository appeared while the node ran. */
  async noteSetup(node: string, before: CheckoutState | undefined, after: CheckoutState): Promise<void> {
    const sighting = before?.commit ? this.sightingOf(node, before) : undefined;
    const others = this.trail.sightings.filter((other) => other.node !== node);
    this.trail = { ...this.trail, sightings: sighting ? [...others, sighting] : others };
    for (const name of Object.keys({ ...sighting?.refs, ...this.changedRefs(after) }))
      this.doubtfulRefs.add(name);
    if (before?.commit === after.commit) return;
    // A commit that is made meanwhile is another node's: a setup node's would not be the same next time.
    if (!this.isMade && !(after.commit && (await this.checkout.wasCheckedOut(after.commit)))) return;
    const changed = this.isMade ? [] : await this.checkout.filesBetween(before?.commit ?? '', after.commit);
    const { sightings, movers, commits, files } = this.trail;
    this.trail = {
      sightings,
      movers: union(movers, [node]),
      commits: union(commits, after.commit ? [after.commit] : []),
      files: union(files, changed),
    };
  }

  /** Goes on from what the last runner saved, once that has been put back. */
  async inherit({ changes, setup }: SavedRepository): Promise<void> {
    this.trail = setup ?? this.trail;
    if (!changes) return;
    for (const name of Object.keys(changes.position.refs)) this.doubtfulRefs.add(name);
    this.inherited = changes;
    this.latest = { entries: (await this.checkout.state()).entries, changes };
  }

  /** The files that setup nodes will check out otherwise than they are now, by their paths in the repository. */
  async filesUnlikeSetup(): Promise<string[]> {
    const { checkout } = this;
    const commits = [...(await checkout.tipsAmong(this.trail.commits))];
    const tracked = await Promise.all(commits.map((commit) => checkout.filesUnlike(commit)));
    return [...tracked.flat(), ...(this.isMade ? await checkout.untrackedFiles() : [])];
  }

  /** Throws CannotTravel if a new runner could not be brought to where the repository is. */
  async save(room: number): Promise<SavedRepository> {
    const state = await this.checkout.state();
    if (state.unfinished && !this.start.unfinished) {
      throw new CannotTravel(
        `a checkpoint cannot carry the unfinished ${state.unfinished} in ${named(this.folder)}. ` +
          'Finish or abort it in the node that begins it',
      );
    }
    return {
      folder: this.folder,
      base: this.start.commit,
      tree: this.startTree,
      made: this.isMade || undefined,
      tracking: refsLike(trackingRef, state),
      setup: this.trail,
      changes: await this.changesIn(state, room),
    };
  }

  private changedRefs(now: CheckoutState): Position['refs'] {
    const { start, doubtfulRefs } = this;
    const names = [...Object.keys({ ...start.refs, ...now.refs }), ...doubtfulRefs].filter(
      (name) => localRef.test(name) && (doubtfulRefs.has(name) || start.refs[name] !== now.refs[name]),
    );
    return Object.fromEntries(names.map((name) => [name, now.refs[name] ?? null]));
  }

  /** Nothing if the run has changed nothing. */
  private positionOf(now: CheckoutState): Position | undefined {
    const { branch, commit, entries } = now;
    const { start } = this;
    const refs = this.changedRefs(now);
    const isAsAtStart = branch === start.branch && commit === start.commit && entries === start.entries;
    return isAsAtStart && Object.keys(refs).length === 0 ? undefined : { branch, commit, refs };
  }

  private sightingOf(node: string, state: CheckoutState): Sighting | undefined {
    const position = this.positionOf(state);
    return position && { node, ...position, index: digestOf(state) };
  }

  private async changesIn(state: CheckoutState, room: number): Promise<RepositoryChanges | undefined> {
    const { latest } = this;
    const position = this.positionOf(state);
    if (!position) return undefined;
    const isSaved = latest?.entries === state.entries && isDeepStrictEqual(latest.changes.position, position);
    if (isSaved && bytesOf([latest.changes.pack]) <= room) return latest.changes;
    const changes = await this.pack(position, state, room).catch((error: unknown) => {
      if (!(error instanceof OutOfRoom || error instanceof GitFailure)) throw error;
      const why = error instanceof OutOfRoom ? 'it would be too large' : causeInOneLine(error);
      throw new CannotTravel(
        `a checkpoint cannot carry the new commits and tags of ${named(this.folder)} (${why}). ` +
          'If a node fetches history, do that in an earlier step of the job',
      );
    });
    this.latest = { entries: state.entries, changes };
    return changes;
  }

  private async pack(position: Position, now: CheckoutState, room: number): Promise<RepositoryChanges> {
    const { checkout, start, inherited, vault } = this;
    // This runner may have fetched what the last one packed, from a branch that the next will not find.
    const earlier = inherited ? [...(inherited.earlier ?? []), inherited.pack] : [];
    const left = room - bytesOf(earlier);
    const isIndexAsAtStart = !this.isMade && now.entries === start.entries;
    const index = isIndexAsAtStart ? undefined : await vault.write(await checkout.readIndex(), left);
    const staged = isIndexAsAtStart ? [] : await this.stagedBlobs(now);
    const sighted = await checkout.tipsAmong(this.isMade ? [] : this.trail.sightings.flatMap(tipsOf));
    const wanted = [...tipsOf(position), ...sighted, ...staged];
    const known = [...this.tipsOfNextRunner(position, now), ...(inherited ? tipsOf(inherited.position) : [])];
    const pack = await checkout.pack(wanted, known, (bytes) =>
      vault.write(bytes, left - (index?.bytes ?? 0)),
    );
    return { position, pack, index, earlier };
  }

  private async stagedBlobs(now: CheckoutState): Promise<string[]> {
    const committed = new Set([...blobsIn(this.start), ...(await this.checkout.objectsIn(now.commit))]);
    return blobsIn(now).filter((id) => !committed.has(id));
  }

  private tipsOfNextRunner(position: Position, now: CheckoutState): string[] {
    // New commits in a repository that the run has made keep it on its runner, so a clone will have this one.
    if (this.isMade) return tipsOf({ ...now, refs: refsLike(trackingRef, now) });
    const unchanged = Object.entries(this.start.refs).filter(([name]) => !(name in position.refs));
    return tipsOf({ ...this.start, refs: Object.fromEntries(unchanged) });
  }
}
