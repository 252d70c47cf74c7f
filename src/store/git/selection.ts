// Decides which files a checkpoint carries.
import fs from 'node:fs';
import path from 'node:path';
import { messageOf } from '../../graph/refusal.js';
import { matchingFiles } from '../files.js';
import { type GitConfig, git } from './git.js';
import { type FileState, type Workspace, awaitNextTick, foldersOf } from './workspace.js';

export interface Selection {
  files: Map<string, FileState>;
  deleted: string[];
  /** Named files that a link puts outside the workspace or in .git. */
  outside: string[];
}

// In a container job the checkout belongs to another user.
const config: GitConfig = [
  ['safe.directory', '*'],
  ['core.fsmonitor', 'false'],
];

async function listFolder(cwd: string): Promise<string[]> {
  // Before 2.38, git takes safe.directory only from files. It does not check the owner of a repository that is named.
  const env = fs.existsSync(path.join(cwd, '.git')) ? { GIT_DIR: '.git' } : undefined;
  try {
    const listing = await git(['ls-files', '-z', '--cached', '--others', '--exclude-standard'], {
      cwd,
      config,
      env,
    });
    return listing.split('\0').filter(Boolean);
  } catch (error) {
    if (messageOf(error).includes('not a git repository')) return [];
    throw error;
  }
}

/** What git does not ignore, in submodules and nested repositories too. */
async function surveyWorkTree(workspace: Workspace): Promise<Map<string, FileState>> {
  const found = new Map<string, FileState>();
  const repositories = new Set(['.']);
  for (const folder of repositories) {
    const names = await listFolder(workspace.at(folder));
    const listed = names.map((name) => path.posix.join(folder, name).replace(/\/$/, ''));
    for (const [file, state] of workspace.survey(listed)) found.set(file, state);
    for (const name of listed) {
      if (found.has(name) || workspace.resolve(name) !== name) continue;
      if (workspace.lstat(`${name}/.git`)) repositories.add(name);
    }
  }
  return found;
}

/** Compares with the files at the start, not with HEAD or the index, which a node may move. */
export class Selector {
  /** What earlier attempts carried. A new runner lacks it, whether or not this attempt touches it. */
  inherited: readonly string[] = [];

  private constructor(
    private readonly workspace: Workspace,
    private readonly baseline: Map<string, FileState>,
  ) {}

  static async from(workspace: Workspace): Promise<Selector> {
    const baseline = await surveyWorkTree(workspace);
    await awaitNextTick();
    return new Selector(workspace, baseline);
  }

  async select(patterns: readonly string[], pinned: readonly string[]): Promise<Selection> {
    const { workspace, baseline } = this;
    const named = [...(await matchingFiles(workspace.root, patterns)), ...pinned];
    const { paths, outside } = this.followLinks(named);
    const current = await surveyWorkTree(workspace);
    const changed = [...current].filter(([file, { stamp }]) => baseline.get(file)?.stamp !== stamp);
    const unlisted = workspace.survey([...baseline.keys()].filter((file) => !current.has(file)));
    const nowIgnored = [...unlisted].filter(([file, { stamp }]) => baseline.get(file)?.stamp !== stamp);
    const files = new Map([...changed, ...nowIgnored, ...workspace.survey([...paths, ...this.inherited])]);
    const gone = [...baseline.keys(), ...this.inherited].filter(
      (file) => !current.has(file) && !unlisted.has(file) && !files.has(file),
    );
    const goneFolders = [...new Set(gone.flatMap(foldersOf))].filter((folder) => !workspace.lstat(folder));
    const deleted = [...new Set([...gone, ...goneFolders])].filter((name) => !this.isNewerFolder(name));
    return { files, deleted: deleted.sort(), outside };
  }

  /** A folder that was deleted in an earlier attempt, and has been made again. */
  private isNewerFolder(name: string): boolean {
    const wasFile = this.baseline.has(name);
    return !wasFile && this.workspace.resolve(name) === name && !!this.workspace.lstat(name)?.isDirectory();
  }

  /** A file that is named through a link is carried where it really is, along with the link. */
  private followLinks(named: readonly string[]): { paths: string[]; outside: string[] } {
    const paths: string[] = [];
    const outside: string[] = [];
    for (const file of named) {
      const real = this.workspace.resolve(file);
      if (real) paths.push(real);
      else if (this.workspace.lstat(file)) outside.push(file);
      if (real && real !== file) paths.push(...foldersOf(file));
    }
    return { paths, outside };
  }
}
