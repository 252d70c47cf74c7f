// What a run has done in git: commits, branches, tags and staged changes. A new runner gets all of it or is
// refused, since a node that pushed without it would succeed, and publish something other than was approved.
import { isDeepStrictEqual } from 'node:util';
import { Refusal, messageOf } from '../../graph/refusal.js';
import { Checkout, type CheckoutState, tipsOf } from './checkout.js';
import { type Position, type RepositoryChanges, type SavedGitWork, partsOf } from './format.js';
import { GitFailure } from './git.js';
import { OutOfRoom, type Vault, bytesOf } from './vault.js';
import type { Workspace } from './workspace.js';

interface Tracked {
  checkout: Checkout;
  /** As the job's earlier steps left it, which they do again on a new runner. */
  start: CheckoutState;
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
  const staged = now.entries.split('\0').filter((entry) => !known.has(entry) && !entry.startsWith('160000'));
  return staged.flatMap((entry) => entry.split(' ')[1] ?? []);
}

function changedRefs({ start, inherited = {} }: Tracked, now: CheckoutState): Position['refs'] {
  const names = Object.keys({ ...start.refs, ...now.refs, ...inherited }).filter(
    (name) => carriedRef.test(name) && (name in inherited || start.refs[name] !== now.refs[name]),
  );
  return Object.fromEntries(names.map((name) => [name, now.refs[name] ?? null]));
}

export class GitWork {
  private constructor(
    private readonly vault: Vault,
    /** By folder. */
    private readonly repositories: ReadonlyMap<string, Tracked>,
  ) {}

  static async from(vault: Vault, workspace: Workspace, folders: readonly string[]): Promise<GitWork> {
    const repositories = new Map<string, Tracked>();
    for (const folder of folders) {
      const checkout = await Checkout.open(workspace.at(folder), workspace.scratch);
      repositories.set(folder, { checkout, start: await checkout.state() });
    }
    return new GitWork(vault, repositories);
  }

  /** `folders` are the repositories that the workspace has now. */
  async load(folders: readonly string[], room: number): Promise<SavedGitWork> {
    const saved: SavedGitWork = { repositories: [] };
    try {
      for (const folder of folders) {
        const changes = await this.changesIn(folder, room - bytesOf(partsOf(saved)));
        const base = this.repositories.get(folder)?.start.commit ?? '';
        // The checkout's commit is what was approved. Another repository, such as one of tools, may move on.
        if (changes || folder === '.') saved.repositories.push({ folder, base, changes });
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
    for (const { folder, base, changes } of repositories) {
      const found = this.repositories.get(folder)?.start.commit;
      // A branch that the run has pushed to is checked out at the run's own commit.
      if (found !== undefined && (found === base || found === changes?.position.commit)) continue;
      throw new Refusal(
        `the run cannot be resumed: ${named(folder)} was at ${short(base)} when it began, and is ` +
          `${found === undefined ? 'missing' : `at ${short(found)}`} now. Every attempt of the job must check ` +
          'out the same commit, so give actions/checkout no branch as its "ref", and start a new workflow run.',
      );
    }
  }

  async unload({ repositories }: SavedGitWork): Promise<void> {
    for (const { folder, changes } of repositories) {
      const tracked = this.repositories.get(folder);
      if (!tracked || !changes) continue;
      const index = changes.index && (await this.vault.read(changes.index));
      await tracked.checkout.restore(changes.position, await this.vault.read(changes.pack), index);
      tracked.inherited = changes.position.refs;
      tracked.latest = { state: await tracked.checkout.state(), changes };
    }
  }

  private async changesIn(folder: string, room: number): Promise<RepositoryChanges | undefined> {
    const tracked = this.repositories.get(folder);
    if (!tracked) {
      throw new CannotTravel(
        `a checkpoint cannot carry ${named(folder)}, which the run made. ` +
          'Make it in an earlier step of the job or, if a new runner does not need it, have git ignore it',
      );
    }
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

    const index = isStaged ? await this.vault.write(checkout.readIndex(), room) : undefined;
    const unchanged = Object.entries(start.refs).filter(([name]) => !(name in position.refs));
    const known = tipsOf({ ...start, refs: Object.fromEntries(unchanged) });
    const wanted = [...tipsOf(position), ...stagedBlobs(start, now)];
    const pack = await checkout.pack(wanted, known, (bytes) =>
      this.vault.write(bytes, room - (index?.bytes ?? 0)),
    );
    return { position, pack, index };
  }
}
