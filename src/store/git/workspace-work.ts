// What a run has done in the workspace, in files and in git: the part of a checkpoint that is not its journal.
import type { FileHashes } from '../../engine/ports.js';
import { unmatched } from '../files.js';
import type { SetupEnding } from '../store.js';
import { Cargo } from './cargo.js';
import { FileRestore } from './file-restore.js';
import type { Manifest } from './format.js';
import { GitWork } from './git-work.js';
import { Restoration } from './restoration.js';
import { Selector } from './selection.js';
import { SetupWrites } from './setup-writes.js';
import { type Vault, bytesOf } from './vault.js';
import { type Workspace, awaitNextTick } from './workspace.js';

export type SavedWork = Pick<Manifest, 'index' | 'archives' | 'git'>;

export class WorkspaceWork {
  private readonly cargo: Cargo;
  private readonly setupWrites: SetupWrites;
  /** Until the setup nodes have run again. */
  private restoration?: Restoration;

  private constructor(
    private readonly vault: Vault,
    private readonly workspace: Workspace,
    private readonly selector: Selector,
    private readonly gitWork: GitWork,
    private readonly note: (text: string) => void,
  ) {
    this.cargo = new Cargo(vault, workspace);
    this.setupWrites = new SetupWrites(workspace);
  }

  /** Takes the workspace as it is now for what the job's earlier steps leave. */
  static async from(
    vault: Vault,
    workspace: Workspace,
    note: (text: string) => void,
  ): Promise<WorkspaceWork> {
    const selector = await Selector.from(workspace);
    const gitWork = await GitWork.from(vault, workspace, selector.repositories);
    return new WorkspaceWork(vault, workspace, selector, gitWork, note);
  }

  async load(patterns: readonly string[], pinned: readonly string[], room: number): Promise<SavedWork> {
    const { gitWork, setupWrites } = this;
    const unlikeSetup = setupWrites.withoutCertain(await gitWork.filesUnlikeSetup());
    const selection = await this.selector.select(patterns, pinned, unlikeSetup);
    const [outside] = selection.outside;
    if (outside)
      this.note(`The checkpoint leaves out files that lie outside the workspace, such as "${outside}".`);
    const facts = {
      deleted: selection.deleted,
      tracked: selection.tracked.filter((file) => !setupWrites.wasSetUpBeforeCleanup(file)),
      setupWrites: setupWrites.among(selection.files),
    };
    const files = await this.cargo.load(selection.files, facts, room);
    return { ...files, git: await gitWork.load(selection.repositories, room - bytesOf(files.archives)) };
  }

  async noteUnmatched(patterns: readonly string[]): Promise<void> {
    for (const pattern of await unmatched(this.workspace.root, patterns))
      this.note(`The checkpoint.files pattern "${pattern}" matches nothing.`);
  }

  /** Restores what comes before the setup nodes. What it gives restores the rest. */
  async unload(
    saved: SavedWork,
    patterns: readonly string[],
    pinned: readonly string[],
  ): Promise<() => Promise<FileHashes>> {
    const { cargo, note } = this;
    const index = await cargo.open(saved);
    const files = new FileRestore(cargo, this.workspace, this.setupWrites, index, { patterns, pinned }, note);
    const restoration = (this.restoration = new Restoration(
      this.vault,
      this.gitWork,
      files,
      note,
      saved.git,
    ));
    await restoration.begin();
    this.selector.inherited = [...index.members.flat(), ...index.deleted];
    return async () => {
      const hashes = await restoration.complete();
      this.restoration = undefined;
      return hashes;
    };
  }

  async watchSetup(node: string): Promise<(ending: SetupEnding) => Promise<void>> {
    const { restoration, gitWork } = this;
    await restoration?.beforeSetup(node);
    const ended = await this.noteSetup(node).catch((error: unknown) => gitWork.loseSight(error));
    return async ({ succeeded, wasAlone }) => {
      await ended?.(wasAlone).catch((error: unknown) => gitWork.loseSight(error));
      if (succeeded) await restoration?.afterSetup(node);
    };
  }

  noteCleanup(): void {
    this.setupWrites.noteCleanup();
  }

  /** What a setup node does in git is known already when it runs again. */
  private async noteSetup(node: string): Promise<(wasAlone: () => boolean) => Promise<void>> {
    const before = await this.selector.survey();
    const noteGit = this.restoration ? undefined : await this.gitWork.watchSetup(node, before.repositories);
    await awaitNextTick();
    return async (wasAlone) => {
      const after = await this.selector.survey();
      this.setupWrites.note(node, before.files, after.files, wasAlone());
      await Promise.all([noteGit?.(after.repositories), awaitNextTick()]);
    };
  }
}
