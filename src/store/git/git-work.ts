// What a run has done in git: commits, branches, tags and staged changes. A new runner gets all of it or is
// refused, since a node that pushed without it would succeed, and publish something other than was approved.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { Refusal, messageOf } from '../../graph/refusal.js';
import { Checkout, type CheckoutState, tipsOf } from './checkout.js';
import { type Position, type RepositoryChanges, type SavedGitWork, partsOf } from './format.js';
import { GitFailure } from './git.js';
import { NewRepositories } from './new-repositories.js';
import type { Selection } from './selection.js';
import { OutOfRoom, type Vault, bytesOf } from './vault.js';
import type { Workspace } from './workspace.js';

interface Tracked {
  checkout: Checkout;
  /** As the job's earlier steps left it, which they do again on a new runner. */
  start: CheckoutState;
  startTree: string;
  /** The changes that were last saved or restored, and the state that they lead to. */
  latest?: { state: CheckoutState; changes: RepositoryChanges };
  /** The refs that earlier attempts carried. This runner may happen to have them, and the next not. */
  inherited?: Position['refs'];
}

/** Remote-tracking refs are left out: they only mirror the remote. */
const carriedRef = /^refs\/(heads|tags|notes)\//;

const short = (commit: string) => commit.slice(0, 7) || 'no commit';
const named = (folder: string) => (folder === '.' ? 'the checkout' : `the repository in "${folder}"`);

class CannotTravel extends Error {}

/** A submodule's entry names a commit of another repository. */
function stagedBlobs(start: CheckoutState, now: CheckoutState): string[] {
  const known = new Set(start.entries.split('\0'));
  const staged = now.entries.split('\0').filter((entry) => !known.has(entry));
  return staged
    .map((entry) => entry.split(' '))
    .flatMap(([, mode, id]) => (id && mode !== '160000' ? id : []));
}

function changedRefs({ start, inherited = {} }: Tracked, now: CheckoutState): Position['refs'] {
  const names = Object.keys({ ...start.refs, ...now.refs, ...inherited }).filter(
    (name) => carriedRef.test(name) && (name in inherited || start.refs[name] !== now.refs[name]),
  );
  return Object.fromEntries(names.map((name) => [name, now.refs[name] ?? null]));
}

export class GitWork {
  /** Saved work that waits for the setup nodes, which find each repository as they did the first time. */
  private pending?: SavedGitWork;

  private constructor(
    private readonly vault: Vault,
    /** By folder. */
    private readonly repositories: ReadonlyMap<string, Tracked>,
    private readonly made: NewRepositories,
  ) {}

  static async from(vault: Vault, workspace: Workspace, folders: readonly string[]): Promise<GitWork> {
    const repositories = new Map<string, Tracked>();
    for (const folder of folders) {
      const checkout = await Checkout.open(workspace.at(folder), workspace.scratch);
      const start = await checkout.state();
      repositories.set(folder, { checkout, start, startTree: await checkout.treeOf(start.commit) });
    }
    return new GitWork(vault, repositories, new NewRepositories(workspace));
  }

  async load(present: Selection['repositories'], room: number): Promise<SavedGitWork> {
    if (this.pending) return this.pending;
    const saved: SavedGitWork = { repositories: [] };
    try {
      for (const [folder, isCarried] of present) {
        const tracked = this.repositories.get(folder);
        if (tracked) {
          const changes = await this.changesIn(folder, tracked, room - bytesOf(partsOf(saved)));
          saved.repositories.push({ folder, base: tracked.start.commit, tree: tracked.startTree, changes });
          continue;
        }
        const loss = await this.made.lossIn(folder, isCarried);
        if (loss) throw new CannotTravel(`a checkpoint cannot carry ${loss}`);
        if (isCarried) (saved.stripped ??= []).push(folder);
      }
      return saved;
    } catch (error) {
      if (error instanceof CannotTravel) return { repositories: [], obstacle: error.message };
      throw error;
    }
  }

  /** Throws a Refusal if this runner cannot be brought to where the run was. */
  check({ repositories, obstacle }: SavedGitWork): void {
    if (obstacle) throw new Refusal(`the run cannot be resumed: ${obstacle}. Start a new workflow run.`);
    for (const { folder, base, tree, changes } of repositories) {
      const tracked = this.repositories.get(folder);
      const found = tracked?.start.commit;
      // A branch that the run has pushed to is checked out at the run's own commit.
      if (found !== undefined && (found === base || found === changes?.position.commit)) continue;
      // An earlier step that commits gets a new id each time, which matters only if the run has built on the old.
      if (!changes && tracked?.startTree === tree) continue;
      throw new Refusal(
        `the run cannot be resumed: ${named(folder)} was at ${short(base)} when it began, and is ` +
          `${found === undefined ? 'missing' : `at ${short(found)}`} now. Every attempt of the job must start at ` +
          'the same commit: give actions/checkout a commit as its "ref", not a branch, and commit in a node, not ' +
          'in an earlier step. Then start a new workflow run.',
      );
    }
  }

  /** Takes in the objects, and gives the files that the run has committed. `complete` does the rest. */
  async unload(saved: SavedGitWork): Promise<string[]> {
    const committed: string[][] = [];
    for (const { folder, changes } of saved.repositories) {
      const tracked = this.repositories.get(folder);
      if (!tracked || !changes) continue;
      await tracked.checkout.receive(changes.position, await this.vault.read(changes.pack));
      const files = await tracked.checkout.filesBetween(tracked.start.commit, changes.position.commit);
      committed.push(files.map((file) => path.posix.join(folder, file)));
    }
    this.pending = saved;
    return committed.flat();
  }

  /** Once the setup nodes have run again. Throws if they have checked out something else. */
  async complete(): Promise<void> {
    for (const { folder, changes } of this.pending?.repositories ?? []) {
      const tracked = this.repositories.get(folder);
      if (!tracked) continue;
      const { checkout, start } = tracked;
      const { commit } = await checkout.state();
      if (commit !== start.commit && commit !== changes?.position.commit) {
        throw new Error(
          `the run cannot be resumed: a setup node moved ${named(folder)} to ${short(commit)}, ` +
            `and the run had been at ${short(changes?.position.commit ?? start.commit)}`,
        );
      }
      if (!changes) continue;
      await checkout.moveTo(changes.position, changes.index && (await this.vault.read(changes.index)));
      tracked.inherited = changes.position.refs;
      tracked.latest = { state: await checkout.state(), changes };
    }
    this.made.markAsLeftBehind(this.pending?.stripped ?? []);
    this.pending = undefined;
  }

  private async changesIn(
    folder: string,
    tracked: Tracked,
    room: number,
  ): Promise<RepositoryChanges | undefined> {
    const state = await tracked.checkout.state();
    if (state.isMerging && !tracked.start.isMerging) {
      throw new CannotTravel(
        `a checkpoint cannot carry the unfinished merge in ${named(folder)}. Commit it in the node that begins it`,
      );
    }
    const { latest } = tracked;
    if (latest && isDeepStrictEqual(latest.state, state) && bytesOf([latest.changes.pack]) <= room)
      return latest.changes;
    const changes = await this.pack(tracked, state, room).catch((error: unknown) => {
      if (!(error instanceof OutOfRoom || error instanceof GitFailure)) throw error;
      const why =
        error instanceof OutOfRoom ? 'it would be too large' : messageOf(error).replace(/\s+/g, ' ');
      throw new CannotTravel(
        `a checkpoint cannot carry the new commits and tags of ${named(folder)} (${why}). ` +
          'If a node fetches history, do that in an earlier step of the job',
      );
    });
    tracked.latest = changes && { state, changes };
    return changes;
  }

  private async pack(
    tracked: Tracked,
    now: CheckoutState,
    room: number,
  ): Promise<RepositoryChanges | undefined> {
    const { checkout, start } = tracked;
    const position = { branch: now.branch, commit: now.commit, refs: changedRefs(tracked, now) };
    const isStaged = now.entries !== start.entries;
    const hasMoved = now.branch !== start.branch || now.commit !== start.commit;
    if (!hasMoved && !isStaged && Object.keys(position.refs).length === 0) return undefined;

    const index = isStaged ? await this.vault.write(await checkout.readIndex(), room) : undefined;
    const unchanged = Object.entries(start.refs).filter(([name]) => !(name in position.refs));
    const known = tipsOf({ ...start, refs: Object.fromEntries(unchanged) });
    const wanted = [...tipsOf(position), ...stagedBlobs(start, now)];
    const pack = await checkout.pack(wanted, known, (bytes) =>
      this.vault.write(bytes, room - (index?.bytes ?? 0)),
    );
    return { position, pack, index };
  }
}
