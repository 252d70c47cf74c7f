// Reads and restores one of the user's git repositories. A save never changes it.
import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { tryStat, unlessGone } from '../../base/files.js';
import { type GitConfig, type GitOptions, git, splitAtNul, streamGit } from '../../base/git.js';
import type { Chunks } from '../../base/streams.js';
import type { GitWork, Refs } from './format.js';

export interface CheckoutState {
  /** Empty when HEAD is detached. */
  branch: string;
  /** Both are empty before the first commit. */
  commit: string;
  tree: string;
  /** Without symbolic refs and the stash. */
  refs: Record<string, string>;
  /** The refs that lead to HEAD's commit. */
  atHead: string[];
  stash?: string;
  /** The index, with its flags, as `git ls-files --stage -v -z` lists it. */
  entries: string;
  /** The sections of the config that everyday commands write. */
  config: string;
  shallow: string;
  gitFiles: Record<string, string>;
  /** What git is in the middle of, such as a merge. */
  unfinished?: string;
}

const settings: GitConfig = [
  // In a container job the checkout belongs to another user.
  ['safe.directory', '*'],
  ['core.fsmonitor', 'false'],
  ['core.hooksPath', '/dev/null'],
];

/** The operations that git can be in the middle of, by the file that marks each. */
const operations = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase or "git am"',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or revert',
};

/** These decide what later commands do, yet are neither refs nor the config. */
const gitFiles = ['FETCH_HEAD', 'ORIG_HEAD', 'info/exclude', 'info/attributes', 'info/sparse-checkout'];
const locatedFiles = ['index', 'shallow', 'config', ...gitFiles, ...Object.keys(operations)];
/** Updates the file times in the index. */
const refreshIndex = ['update-index', '-q', '--unmerged', '--refresh'];

let lastIndex: { stamp: string; entries: Promise<string> } | undefined;

const lines = (items: readonly string[]) => items.map((item) => `${item}\n`).join('');
const readText = (file: string) => unlessGone(() => fs.readFileSync(file, 'utf8')) ?? '';

/** Checking out a branch, or naming the committer, writes to the config. A checkpoint carries only those sections. */
export function splitConfig(text: string): { carried: string; rest: string } {
  const sections = text.split(/^(?=\s*\[)/m);
  const isCarried = (section: string) => /^\s*\[(branch|user|lfs)[\s\]]/i.test(section);
  const rest = sections.filter((one) => !isCarried(one)).join('');
  return { carried: sections.filter(isCarried).join(''), rest };
}

function writeText(file: string, text: string): void {
  if (!text) return fs.rmSync(file, { force: true });
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

export class Checkout {
  private constructor(
    private readonly options: GitOptions,
    /** Gives the path of one of `locatedFiles`. */
    readonly pathOf: (name: string) => string,
    private readonly indexCopy: string,
  ) {}

  /** Undefined if the folder has no repository, or only looks as if it had. */
  static async open(cwd: string, scratch: string): Promise<Checkout | undefined> {
    if (!fs.existsSync(path.join(cwd, '.git'))) return undefined;
    // Before 2.38, git takes safe.directory only from files. It does not check the owner of a repository that is named.
    const options = { cwd, config: settings, env: { GIT_DIR: '.git' } };
    const asked = locatedFiles.flatMap((file) => ['--git-path', file]);
    const answer = await git(['rev-parse', ...asked], options).catch((error: Error) => {
      if (!/not a git repository|gitfile/.test(error.message)) throw error;
    });
    if (!answer) return undefined;
    const pathOf = (name: string) => path.resolve(cwd, answer.split('\n')[locatedFiles.indexOf(name)] ?? '');
    return new Checkout(options, pathOf, path.join(scratch, 'index'));
  }

  async readHead(): Promise<{ commit: string; tree: string }> {
    const answer = await this.git(['rev-list', '-1', '--format=%T', '--ignore-missing', 'HEAD', '--']);
    const [, commit = '', tree = ''] = answer.split(/\s/);
    return { commit, tree };
  }

  async readState(): Promise<CheckoutState> {
    const [head, branch, listing, entries] = await Promise.all([
      this.readHead(),
      this.git(['branch', '--show-current']),
      this.git(['for-each-ref', '--format=%(refname) %(objectname) %(*objectname) %(symref)']),
      this.listIndex(),
    ]);
    const rows = [...listing.matchAll(/^(\S+) (\w+) (\w*) $/gm)];
    const { 'refs/stash': stash, ...refs } = Object.fromEntries(
      rows.map(([, name = '', id = '']) => [name, id]),
    );
    const atHead = rows.flatMap(([, name = '', id, peeled]) => ((peeled || id) === head.commit ? name : []));
    const [, unfinished] =
      Object.entries(operations).find(([file]) => fs.existsSync(this.pathOf(file))) ?? [];
    const { carried: config } = splitConfig(readText(this.pathOf('config')));
    const others = Object.fromEntries(gitFiles.map((name) => [name, readText(this.pathOf(name))]));
    const texts = { entries, config, shallow: readText(this.pathOf('shallow')), gitFiles: others };
    return { ...head, ...texts, branch: branch.trim(), refs, atHead, stash, unfinished };
  }

  /**
   * Lists the files that differ from the index. Git reads every file that is dated in the same second as the index, in
   * case it changed afterwards. If the tracked files' `lastChange` rules that out, a newer copy spares git the reading.
   */
  async listModified(lastChange: number): Promise<string[]> {
    const { mtimeMs = 0 } = tryStat(this.pathOf('index')) ?? {};
    const options = lastChange < mtimeMs ? this.copyIndex() : this.options;
    return splitAtNul(await git(['ls-files', '--modified', '-z'], options));
  }

  /** The blobs that the index has, and HEAD has not. */
  async listStagedBlobs({ entries, commit }: CheckoutState): Promise<string[]> {
    const tree = commit && (await this.git(['ls-tree', '-r', '-z', commit]));
    const committed = new Set(splitAtNul(tree).map((entry) => entry.split(/\s/)[2]));
    // A submodule's entry names a commit of another repository.
    const staged = splitAtNul(entries).map((entry) => entry.split(' '));
    return staged.flatMap(([, mode, id = '']) => (mode === '160000' || committed.has(id) ? [] : id));
  }

  /** Returns those of the commits and tags that the repository has. A partial clone does not fetch the others. */
  async findPresent(ids: readonly string[]): Promise<Set<string>> {
    const only = ['--no-walk', '--objects', '--no-object-names', '--filter=tree:0'];
    const asked = ['rev-list', ...only, '--ignore-missing', '--missing=allow-any', '--stdin'];
    return new Set(ids.length > 0 ? (await this.git(asked, lines(ids))).split('\n') : []);
  }

  /** Lists, for `pack`, the objects that `wanted` needs and `known` does not give. */
  listObjects(wanted: readonly string[], known: readonly string[]): Promise<string> {
    const asked = ['rev-list', '--objects', '--ignore-missing', '--missing=allow-promisor', '--stdin'];
    return this.git(asked, lines([...wanted, ...known.map((id) => `^${id}`)]));
  }

  async pack<T>(objects: string, consume: (pack: Readable) => Promise<T>): Promise<T> {
    const options = { ...this.options, input: objects };
    return (await streamGit(['pack-objects', '--stdout', '--quiet'], options, consume)).output;
  }

  /** Returns a self-contained copy of the index, since a split index keeps most of its entries in another file. */
  async readIndex(): Promise<Chunks> {
    const command = ['update-index', '--no-split-index', '--force-write-index'];
    await git(['-c', 'core.splitIndex=false', ...command], this.copyIndex());
    return fs.createReadStream(this.indexCopy);
  }

  async receive(pack: Buffer): Promise<void> {
    await this.git(['index-pack', '--stdin'], pack);
  }

  /** Sets where a shallow history ends, if that has changed. Fails if the tips build on objects that it lacks. */
  async connect(tips: readonly string[], shallow: string | undefined): Promise<void> {
    if (shallow !== undefined) writeText(this.pathOf('shallow'), shallow);
    await this.git(['rev-list', '--objects', '--quiet', '--stdin', '--not', '--all'], lines(tips));
  }

  /** Takes the branch, the index and the files back to a commit whose parents it may lack. Keeps local edits. */
  async rewindTo(commit: string): Promise<void> {
    if (fs.existsSync(this.pathOf('shallow'))) fs.appendFileSync(this.pathOf('shallow'), `${commit}\n`);
    await this.git(refreshIndex);
    await this.git(['reset', '--quiet', '--keep', commit]);
  }

  async setRefs(refs: Refs): Promise<void> {
    const changes = Object.entries(refs);
    // Deletions go first, or a branch "a" would be in the way of "a/b".
    await this.updateRefs(changes.flatMap(([name, id]) => (id ? [] : `delete ${name}`)));
    await this.updateRefs(changes.flatMap(([name, id]) => (id ? `update ${name} ${id}` : [])));
  }

  setGitFiles(texts: Record<string, string>): void {
    for (const name of gitFiles) writeText(this.pathOf(name), texts[name] ?? '');
  }

  /** Restores HEAD, the config and the index. The objects, the refs and the files must be in place. */
  async moveTo({ branch, commit, config }: GitWork, index: Buffer | undefined): Promise<void> {
    const configFile = this.pathOf('config');
    if (branch) await this.git(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
    else await this.updateRefs([`update HEAD ${commit}`]);
    if (config !== undefined) writeText(configFile, splitConfig(readText(configFile)).rest + config);
    if (index) fs.writeFileSync(this.pathOf('index'), index);
    // An index names trees that may be in no commit, and so in no pack. With a conflict in it they cannot be made.
    if (index) await this.git(['write-tree', '--missing-ok']).catch(() => {});
    await this.git(refreshIndex);
  }

  /** Copies the index, if there is one yet, and gives the options that have git use the copy. */
  private copyIndex(): GitOptions {
    fs.rmSync(this.indexCopy, { force: true });
    unlessGone(() => fs.copyFileSync(this.pathOf('index'), this.indexCopy));
    return { ...this.options, env: { ...this.options.env, GIT_INDEX_FILE: this.indexCopy } };
  }

  /** A large index is slow to list, and most nodes leave it alone. */
  private listIndex(): Promise<string> {
    const stats = tryStat(this.pathOf('index'));
    const stamp = [this.pathOf('index'), stats?.ino, stats?.size, stats?.ctimeMs].join();
    if (lastIndex?.stamp !== stamp)
      lastIndex = { stamp, entries: this.git(['ls-files', '--stage', '-v', '-z']) };
    return lastIndex.entries;
  }

  private async updateRefs(commands: readonly string[]): Promise<void> {
    if (commands.length > 0) await this.git(['update-ref', '--no-deref', '--stdin'], lines(commands));
  }

  private git(args: readonly string[], input?: string | Buffer): Promise<string> {
    return git(args, { ...this.options, input });
  }
}
