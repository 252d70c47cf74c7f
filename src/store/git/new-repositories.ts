// Repositories that the run itself has made. Their files can travel, but their `.git` cannot.
import fs from 'node:fs';
import { optionsIn } from './checkout.js';
import { git } from './git.js';
import type { Workspace } from './workspace.js';

/** Without a `.git`, git would act on the repository around the folder. With this one, it stops and says why. */
const STAND_IN = 'gitdir: this-repository-stayed-on-the-runner-that-made-it\n';

export class NewRepositories {
  private readonly since = Math.floor(Date.now() / 1000);

  constructor(private readonly workspace: Workspace) {}

  /** What a new runner would miss, and could not tell that it did. `isCarried` says that files in it travel. */
  async lossIn(folder: string, isCarried: boolean): Promise<string | undefined> {
    const link = `${folder}/.git`;
    const isFile = isCarried && this.workspace.lstat(link)?.isFile();
    if (isFile && fs.readFileSync(this.workspace.at(link), 'utf8') !== STAND_IN)
      return `the submodule or worktree in "${folder}", which the run made. Make it in an earlier step of the job`;
    const asked = ['rev-list', '-1', `--max-age=${this.since}`, '--all', '--not', '--remotes'];
    // What only looks like a repository has no commits.
    const unpushed = await git(asked, optionsIn(this.workspace.at(folder))).catch(() => '');
    if (!unpushed) return undefined;
    return (
      `the new commits in "${folder}", a repository that the run made. Make it in an earlier step of the job, ` +
      'commit only after the last gate, or delete its .git once it has done its work'
    );
  }

  /** Unless a setup node has made them again. */
  markAsLeftBehind(folders: readonly string[]): void {
    const { workspace } = this;
    for (const folder of folders) {
      const isFolder = workspace.resolve(folder) === folder && workspace.lstat(folder)?.isDirectory();
      if (isFolder && !workspace.hasRepository(folder))
        fs.writeFileSync(workspace.at(`${folder}/.git`), STAND_IN);
    }
  }
}
