// Restores a checkpoint around the setup nodes. Each finds what it needs, and none undoes the run's work:
// files come first, unless a setup node checks out their repository; git work comes last, unless one had seen it.
import path from 'node:path';
import type { FileHashes } from '../../engine/ports.js';
import { Refusal, messageOf } from '../../graph/refusal.js';
import type { FileRestore } from './file-restore.js';
import type { SavedGitWork, SavedRepository } from './format.js';
import type { GitWork } from './git-work.js';
import { RepositoryRestore, checkStart } from './repository-restore.js';
import type { Vault } from './vault.js';

export class Restoration {
  private readonly restores = new Map<SavedRepository, RepositoryRestore>();
  /** Those that a setup node has needed, so that they wait for no other. */
  private readonly early = new Set<SavedRepository>();
  private readonly finished = new Set<string>();
  private isLast = false;
  private problem?: string;

  /** Throws a Refusal if this runner cannot be brought to where the run was. */
  constructor(
    private readonly vault: Vault,
    private readonly gitWork: GitWork,
    private readonly files: FileRestore,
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
      for (const [repository, restore] of await this.arrived()) {
        if (!(await restore.isMissedBy(node))) continue;
        this.early.add(repository);
        await this.putBackFiles();
        await restore.putBack();
      }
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
      for (const restore of (await this.arrived()).values()) {
        await restore.putBack();
        await restore.inherit();
      }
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
      if (work) this.restores.set(repository, new RepositoryRestore(this.vault, repository, work));
    }
    return this.restores;
  }

  private async putBackFiles(): Promise<void> {
    const isToCome = (node: string) => !this.isLast && !this.finished.has(node);
    const awaited = this.saved.repositories.filter(
      (one) => !this.early.has(one) && one.setup?.movers.some(isToCome),
    );
    for (const [repository, restore] of await this.arrived())
      if (!awaited.includes(repository)) await restore.checkCommit();
    const isHeld = (name: string) =>
      awaited.some(({ folder }) => folder === '.' || `${name}/`.startsWith(`${folder}/`));
    await this.files.putBack(isHeld, isToCome);
    this.gitWork.made.markAsLeftBehind(this.saved.stripped?.filter((folder) => !isHeld(folder)) ?? []);
  }
}
