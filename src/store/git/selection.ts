// Decides which files a checkpoint carries.
import path from 'node:path';
import glob from 'fast-glob';
import { messageOf } from '../../graph/refusal.js';
import { matchingFiles } from '../files.js';
import { optionsIn } from './checkout.js';
import { git, namesIn } from './git.js';
import { type FileState, type Workspace, awaitNextTick, foldersOf } from './workspace.js';

export interface Selection {
  files: Map<string, FileState>;
  deleted: string[];
  /** Those of `deleted` that a checkout would bring back. */
  tracked: string[];
  /** Named files that a link puts outside the workspace or in .git. */
  outside: string[];
  /** The folders that have a `.git`, each with whether any of `files` would travel even if it had none. */
  repositories: Map<string, boolean>;
}

interface WorkTree {
  files: Map<string, FileState>;
  /** The folders that have a `.git`. */
  repositories: string[];
}

/** Nothing if the folder is in no repository, or a node has just removed it. */
async function listFolder(cwd: string, isThere: () => boolean): Promise<string[] | undefined> {
  try {
    const listing = await git(
      ['ls-files', '-z', '--cached', '--others', '--exclude-standard'],
      optionsIn(cwd),
    );
    return namesIn(listing);
  } catch (error) {
    if (messageOf(error).includes('not a git repository') || !isThere()) return undefined;
    throw error;
  }
}

/** Where a checkout with a `path` puts a repository, there may be none above it that would list it. */
async function checkoutsIn({ root }: Workspace): Promise<string[]> {
  const options = {
    cwd: root,
    dot: true,
    onlyFiles: false,
    followSymbolicLinks: false,
    suppressErrors: true,
  };
  const found = await glob(['*/.git', '*/*/.git'], { ...options, ignore: ['node_modules'] });
  return found.map((name) => path.posix.dirname(name)).sort();
}

/** What git does not ignore, in the workspace, in `checkouts`, and in submodules and nested repositories. */
async function surveyWorkTree(workspace: Workspace, checkouts: readonly string[]): Promise<WorkTree> {
  const tree: WorkTree = { files: new Map(), repositories: [] };
  const isRepository = (folder: string) => workspace.hasRepository(folder);
  const folders = new Set(['.', ...checkouts.filter(isRepository)]);
  for (const folder of folders) {
    const identity = workspace.identityOf(folder);
    const names = await listFolder(
      workspace.at(folder),
      () => folder === '.' || (identity !== undefined && workspace.identityOf(folder) === identity),
    );
    if (!names) continue;
    if (isRepository(folder)) tree.repositories.push(folder);
    const listed = names.map((name) => path.posix.join(folder, name).replace(/\/$/, ''));
    for (const [file, state] of workspace.survey(listed)) tree.files.set(file, state);
    for (const name of listed) {
      if (!tree.files.has(name) && workspace.resolve(name) === name && isRepository(name)) folders.add(name);
    }
  }
  return tree;
}

/** Compares with the files at the start, not with HEAD or the index, which a node may move. */
export class Selector {
  /** What earlier attempts carried. A new runner lacks it, whether or not this attempt touches it. */
  inherited: readonly string[] = [];

  private constructor(
    private readonly workspace: Workspace,
    private readonly baseline: Map<string, FileState>,
    /** Those that the job's earlier steps checked out. */
    readonly repositories: readonly string[],
  ) {}

  static async from(workspace: Workspace): Promise<Selector> {
    const { files, repositories } = await surveyWorkTree(workspace, await checkoutsIn(workspace));
    await awaitNextTick();
    return new Selector(workspace, files, repositories);
  }

  /** All that a setup node may have a hand in, which takes in the repositories that git ignores. */
  async survey(): Promise<WorkTree> {
    return surveyWorkTree(this.workspace, [...this.repositories, ...(await checkoutsIn(this.workspace))]);
  }

  /** `unlikeSetup` are the files that setup nodes will check out otherwise than they are now. */
  async select(
    patterns: readonly string[],
    pinned: readonly string[],
    unlikeSetup: readonly string[],
  ): Promise<Selection> {
    const { workspace, baseline } = this;
    const named = [...(await matchingFiles(workspace.root, patterns)), ...pinned];
    const { paths, outside } = this.followLinks(named);
    const { files: current, repositories } = await surveyWorkTree(workspace, this.repositories);
    const changed = [...current].filter(([file, { stamp }]) => baseline.get(file)?.stamp !== stamp);
    const unlisted = workspace.survey([...baseline.keys()].filter((file) => !current.has(file)));
    const nowIgnored = [...unlisted].filter(([file, { stamp }]) => baseline.get(file)?.stamp !== stamp);
    const own = new Map([...changed, ...nowIgnored, ...workspace.survey([...paths, ...this.inherited])]);
    const files = new Map([...own, ...workspace.survey(unlikeSetup)]);
    const missing = new Set(unlikeSetup.filter((file) => !workspace.lstat(file)));
    const gone = [...baseline.keys(), ...missing, ...this.inherited].filter(
      (file) => !current.has(file) && !unlisted.has(file) && !files.has(file),
    );
    const goneFolders = [...new Set(gone.flatMap(foldersOf))].filter((folder) => !workspace.lstat(folder));
    const deleted = [...new Set([...gone, ...goneFolders])].filter((name) => !this.isNewerFolder(name));
    const holders = new Set([...own.keys()].flatMap(foldersOf));
    const unlistedRepositories = [...holders].filter((folder) => workspace.hasRepository(folder));
    const all = [...repositories, ...unlistedRepositories, ...(await checkoutsIn(workspace))];
    return {
      files,
      deleted: deleted.sort(),
      tracked: deleted.filter((name) => baseline.has(name) || missing.has(name)),
      outside,
      repositories: new Map(all.map((folder) => [folder, holders.has(folder)])),
    };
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
