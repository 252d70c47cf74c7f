// Restores a checkpoint around the setup nodes, so that each finds what it needs and none undoes the run's work.
// Files come first, unless a setup node checks them out. Git work comes last, except what a setup node had seen.
import path from 'node:path';
import type { FileHashes } from '../../engine/ports.js';
import { Refusal, messageOf } from '../../graph/refusal.js';
import type { FileRestore } from './file-restore.js';
import type { SavedGitWork, SavedRepository } from './format.js';
import type { GitWork } from './git-work.js';
import { RepositoryRestore, checkStart } from './repository-restore.js';
import type { Vault } from './vault.js';
import { foldersOf } from './workspace.js';

/** Tells the paths that would be in git's way when setup nodes clone these repositories, or check out in them. */
function checkedOutIn(repositories: readonly SavedRepository[]): (name: string) => boolean {
  const paths = new Set(
    repositories.flatMap(({ folder, made, setup }) =>
      made ? folder : (setup?.files.map((file) => path.posix.join(folder, file)) ?? []),
    ),
  );
  return (name) => paths.size > 0 && ['.', ...foldersOf(name), name].some((one) => paths.has(one));
}

export class Restoration {
  private readonly restores = new Map<SavedRepository, RepositoryRestore>();
  private readonly finished = new Set<string>();
  private isLast = false;
  private problem?: string;

  /** Throws a Refusal if this runner cannot be brought to where the run was. */
  constructor(
    private readonly vault: Vault,
    private readonly gitWork: GitWork,
    private readonly files: FileRestore,
    private readonly note: (text: string) => void,
    private readonly saved: SavedGitWork = { repositories: [] },
  ) {
    if (saved.obstacle)
      throw new Refusal(`the run cannot be resumed: ${saved.obstacle}. Start a new workflow run.`);
    for (const repository of saved.repositories)
      if (!repository.made) checkStart(repository, gitWork.repositories.get(repository.folder));
  }

  async begin(): Promise<void> {
    for (const [{ folder }, restore] of await this.arrived())
      this.files.guard((await restore.committedFiles()).map((file) => path.posix.join(folder, file)));
    await this.putBackFiles();
  }

  beforeSetup(node: string): Promise<void> {
    return this.unlessFailed(async () => {
      for (const restore of (await this.arrived()).values()) await restore.showTo(node);
    });
  }

  afterSetup(node: string): Promise<void> {
    this.finished.add(node);
    return this.unlessFailed(() => this.putBackFiles());
  }

  /** Once the setup nodes have run again. Gives the hashes that files must still have. */
  async complete(): Promise<FileHashes> {
    this.isLast = true;
    await this.unlessFailed(async () => {
      await this.putBackFiles();
      for (const restore of (await this.arrived()).values()) await restore.putBack();
    });
    if (this.problem) throw new Error(`the run cannot be resumed: ${this.problem}`);
    return this.files.hashes;
  }

  /** A problem waits for `complete`, since it is no fault of the setup node that happens to be next. */
  private async unlessFailed(work: () => Promise<void>): Promise<void> {
    try {
      if (!this.problem) await work();
    } catch (error) {
      this.problem = messageOf(error);
    }
  }

  private async arrived(): Promise<Map<SavedRepository, RepositoryRestore>> {
    for (const repository of this.saved.repositories) {
      if (this.restores.has(repository)) continue;
      const { folder, made } = repository;
      const work = made ? await this.gitWork.adopt(folder) : this.gitWork.repositories.get(folder);
      if (work) this.restores.set(repository, new RepositoryRestore(this.vault, repository, work, this.note));
    }
    return this.restores;
  }

  private async putBackFiles(): Promise<void> {
    const { repositories, stripped = [] } = this.saved;
    const arrived = await this.arrived();
    const isToCome = (node: string) => !this.isLast && !this.finished.has(node);
    // Files that travel only to go into a clone are of no use without it.
    const isMissed = (one: SavedRepository) => !arrived.has(one) && !stripped.includes(one.folder);
    const awaited = repositories.filter((one) => isMissed(one) || one.setup?.movers.some(isToCome));
    for (const [repository, restore] of arrived)
      if (!awaited.includes(repository)) await restore.checkCommit();
    const isHeld = checkedOutIn(awaited);
    await this.files.putBack(isHeld, isToCome);
    this.gitWork.made.markAsLeftBehind(stripped.filter((folder) => !isHeld(folder)));
  }
}
