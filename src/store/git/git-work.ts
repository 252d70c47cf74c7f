// What a run has done in git: commits, branches, tags and staged changes. A new runner gets all of it or is
// refused, since a node that pushed without it would succeed, and publish something other than was approved.
import path from 'node:path';
import type { CheckoutState } from './checkout.js';
import { type SavedGitWork, partsOf } from './format.js';
import { GitFailure, causeInOneLine } from './git.js';
import { NewRepositories } from './new-repositories.js';
import { CannotTravel, RepositoryWork } from './repository-work.js';
import type { Selection } from './selection.js';
import { type Vault, bytesOf } from './vault.js';
import type { Workspace } from './workspace.js';

export class GitWork {
  /** Why what the setup nodes did is not known. */
  private blindSpot?: string;

  private constructor(
    private readonly vault: Vault,
    private readonly workspace: Workspace,
    /** Those that earlier steps or setup nodes made, by folder. A new runner makes them again. */
    readonly repositories: Map<string, RepositoryWork>,
    readonly made: NewRepositories,
  ) {}

  static async from(vault: Vault, workspace: Workspace, folders: readonly string[]): Promise<GitWork> {
    const repositories = new Map<string, RepositoryWork>();
    for (const folder of folders)
      repositories.set(folder, await RepositoryWork.atStart(vault, workspace, folder));
    return new GitWork(vault, workspace, repositories, new NewRepositories(workspace));
  }

  /** Call it as a setup node starts, and what it gives as the node ends. Both take the repositories' folders. */
  async watchSetup(
    node: string,
    folders: readonly string[],
  ): Promise<(folders: readonly string[]) => Promise<void>> {
    const identities = new Set(folders.map((folder) => this.workspace.identityOf(folder)));
    const before = await this.states();
    return async (foldersAfter) => {
      const appeared = foldersAfter.filter((folder) => !identities.has(this.workspace.identityOf(folder)));
      for (const folder of appeared) await this.adopt(folder);
      for (const [work, after] of await this.states()) await work.noteSetup(node, before.get(work), after);
    };
  }

  loseSight(error: unknown): void {
    this.blindSpot ??= `it is not known what the setup nodes did (${causeInOneLine(error)})`;
  }

  /** Takes on a repository that a setup node has made. Nothing if git will not work in the folder. */
  async adopt(folder: string): Promise<RepositoryWork | undefined> {
    const known = this.repositories.get(folder);
    if (known || !this.workspace.hasRepository(folder)) return known;
    try {
      const work = await RepositoryWork.madeInSetup(this.vault, this.workspace, folder);
      await work.checkout.state();
      this.repositories.set(folder, work);
      return work;
    } catch (error) {
      if (error instanceof GitFailure) return undefined;
      throw error;
    }
  }

  /** The files that setup nodes will check out otherwise than they are now, whether or not they are there. */
  async filesUnlikeSetup(): Promise<string[]> {
    const files = this.present().map(async (work) =>
      (await work.filesUnlikeSetup()).map((file) => path.posix.join(work.folder, file)),
    );
    return (await Promise.all(files)).flat();
  }

  async load(present: Selection['repositories'], room: number): Promise<SavedGitWork> {
    const saved: SavedGitWork = { repositories: [] };
    try {
      if (this.blindSpot) throw new CannotTravel(this.blindSpot);
      for (const [folder, isCarried] of present) {
        const work = this.repositories.get(folder);
        if (!work || work.isMade) {
          const loss = await this.made.lossIn(folder, isCarried);
          if (loss) throw new CannotTravel(`a checkpoint cannot carry ${loss}`);
          if (isCarried) (saved.stripped ??= []).push(folder);
        }
        if (work) saved.repositories.push(await work.save(room - bytesOf(partsOf(saved))));
      }
      return saved;
    } catch (error) {
      if (error instanceof CannotTravel) return { repositories: [], obstacle: error.message };
      throw error;
    }
  }

  private present(): RepositoryWork[] {
    return [...this.repositories.values()].filter(({ folder }) => this.workspace.hasRepository(folder));
  }

  /** Without a clone that some node is just making or removing. */
  private async states(): Promise<Map<RepositoryWork, CheckoutState>> {
    const states = new Map<RepositoryWork, CheckoutState>();
    for (const work of this.present()) {
      try {
        states.set(work, await work.checkout.state());
      } catch (error) {
        if (!work.isMade || !(error instanceof GitFailure)) throw error;
      }
    }
    return states;
  }
}
