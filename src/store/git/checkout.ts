// One of the user's repositories in the workspace. Only `receive`, `moveTo` and `setRefs` write to it.
import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import type { Position } from './format.js';
import { type GitConfig, GitFailure, type GitOptions, git, namesIn, streamGit } from './git.js';
import type { Chunks } from './vault.js';

export interface CheckoutState extends Position {
  /** The index, with its flags, as `git ls-files --stage -v -z` lists it. */
  entries: string;
  /** What git is in the middle of, such as a merge. */
  unfinished?: string;
}

const config: GitConfig = [
  // In a container job the checkout belongs to another user.
  ['safe.directory', '*'],
  ['core.fsmonitor', 'false'],
  ['core.hooksPath', '/dev/null'],
];

/** By the file in which git keeps track of it. */
const operations = {
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase or "git am"',
  MERGE_HEAD: 'merge',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or revert',
};

const lines = (items: readonly string[]) => items.map((item) => `${item}\n`).join('');

export const tipsOf = ({ commit, refs }: Position): string[] =>
  [commit, ...Object.values(refs)].flatMap((id) => id || []);

export function optionsIn(cwd: string): GitOptions {
  // Before 2.38, git takes safe.directory only from files. It does not check the owner of a repository that is named.
  return { cwd, config, env: fs.existsSync(path.join(cwd, '.git')) ? { GIT_DIR: '.git' } : undefined };
}

export class Checkout {
  private depthAtStart?: string;

  private constructor(
    private readonly options: GitOptions,
    private readonly files: { git: string; index: string; shallow: string; own: string },
  ) {}

  /** `scratch` is a folder in which it may keep files. */
  static async open(folder: string, scratch: string): Promise<Checkout> {
    const options = optionsIn(folder);
    const asked = ['rev-parse', '--git-dir', '--git-path', 'index', '--git-path', 'shallow'];
    const paths = (await git(asked, options)).split('\n');
    const [gitFolder = '', index = '', shallow = ''] = paths.map((file) => path.resolve(folder, file));
    const own = fs.mkdtempSync(path.join(scratch, 'checkout-'));
    return new Checkout(options, { git: gitFolder, index, shallow, own });
  }

  /** Packs will be for a clone as shallow as this one is now, however much the run deepens it. */
  keepDepth(): void {
    const { shallow, own } = this.files;
    this.depthAtStart = path.join(own, 'shallow');
    if (fs.existsSync(shallow)) fs.copyFileSync(shallow, this.depthAtStart);
  }

  async state(): Promise<CheckoutState> {
    const [current, listing, entries] = await Promise.all([
      this.git(['branch', '--show-current']),
      this.git(['for-each-ref', '--format=%(refname) %(objectname)']),
      this.git(['ls-files', '--stage', '-v', '-z']),
    ]);
    const branch = current.trim();
    const refs = Object.fromEntries(
      [...listing.matchAll(/^([^ \n]+) (\w+)$/gm)].map(([, name = '', id = '']) => [name, id]),
    );
    const commit = branch ? refs[`refs/heads/${branch}`] : (await this.git(['rev-parse', 'HEAD'])).trim();
    const [, unfinished] =
      Object.entries(operations).find(([file]) => fs.existsSync(path.join(this.files.git, file))) ?? [];
    return { branch, commit: commit ?? '', refs, entries, unfinished };
  }

  /** Empty before the first commit. */
  async head(): Promise<string> {
    return (await this.git(['rev-list', '-1', '--ignore-missing', 'HEAD', '--'])).trim();
  }

  async treeOf(commit: string): Promise<string> {
    return commit && (await this.git(['rev-parse', `${commit}^{tree}`])).trim();
  }

  async objectsIn(commit: string): Promise<string[]> {
    const listing = commit && (await this.git(['ls-tree', '-r', '-z', commit]));
    return namesIn(listing).flatMap((entry) => entry.split(/\s/)[2] ?? []);
  }

  /** Those of the commits and tags that it has. A partial clone does not go and fetch the others. */
  async tipsAmong(ids: readonly string[]): Promise<Set<string>> {
    const only = ['--no-walk', '--objects', '--no-object-names', '--filter=tree:0'];
    const asked = ['rev-list', ...only, '--ignore-missing', '--missing=allow-any', '--stdin'];
    const found = new Set((ids.length > 0 ? await this.git(asked, lines(ids)) : '').split('\n'));
    return new Set(ids.filter((id) => found.has(id)));
  }

  /** Whether HEAD came to its commit by a checkout, which changes files, and not by committing, which does not. */
  async wasCheckedOut(commit: string): Promise<boolean> {
    const log = await this.git(['log', '--walk-reflogs', '-50', '--no-show-signature', '--format=%H %gs']);
    const entries = log.split('\n');
    const arrival = entries[entries.findIndex((entry) => !entry.startsWith(commit)) - 1] ?? '';
    return /^\w+ ((checkout|reset|clone|branch):|(pull|merge).*: Fast-forward$)/.test(arrival);
  }

  async filesBetween(from: string, to: string): Promise<string[]> {
    return namesIn(from && to && (await this.git(['diff-tree', '-r', '--name-only', '-z', from, to])));
  }

  /** The tracked files that a checkout of `commit` would have otherwise, or not at all. It may name a few more. */
  async filesUnlike(commit: string): Promise<string[]> {
    return namesIn(await this.git(['diff-index', '--name-only', '-z', '--ignore-submodules', commit]));
  }

  async untrackedFiles(): Promise<string[]> {
    return namesIn(await this.git(['ls-files', '-z', '--others', '--exclude-standard']));
  }

  /** A copy that is whole, since a split index keeps most of its entries in another file. */
  async readIndex(): Promise<Chunks> {
    const wholeIndex = path.join(this.files.own, 'index');
    const env = { ...this.options.env, GIT_INDEX_FILE: wholeIndex };
    // A repository has no index until something is checked out or added.
    const hasIndex = fs.existsSync(this.files.index);
    if (hasIndex) fs.copyFileSync(this.files.index, wholeIndex);
    const command = hasIndex ? ['update-index', '--no-split-index'] : ['read-tree', '--empty'];
    await git(['-c', 'core.splitIndex=false', ...command], { ...this.options, env });
    return fs.createReadStream(wholeIndex);
  }

  /** Packs what `wanted` needs and `known` does not give. */
  async pack<T>(wanted: string[], known: string[], consume: (pack: Readable) => Promise<T>): Promise<T> {
    const input = lines([...wanted, ...known.map((id) => `^${id}`)]);
    const env = { ...this.options.env, GIT_SHALLOW_FILE: this.depthAtStart ?? this.files.shallow };
    const args = ['pack-objects', '--revs', '--stdout', '--quiet'];
    return (await streamGit(args, { ...this.options, env, input }, consume)).output;
  }

  async receive(pack: Buffer): Promise<void> {
    await this.git(['index-pack', '--stdin'], pack);
  }

  /** Fails if the position builds on commits that this clone lacks. */
  async checkReach(position: Position): Promise<void> {
    const asked = ['rev-list', '--objects', '--quiet', '--stdin', '--not', '--all'];
    await this.git(asked, lines(tipsOf(position)));
  }

  /** The work tree must be restored already, so that the index learns its files' new times. */
  async moveTo({ branch, commit, refs }: Position, index: Buffer | undefined): Promise<void> {
    await this.setRefs(refs);
    if (branch) await this.git(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
    else await this.updateRefs([`update HEAD ${commit}`]);
    if (index) await this.writeIndex(index);
    await this.git(['update-index', '-q', '--unmerged', '--refresh']);
  }

  async setRefs(refs: Position['refs']): Promise<void> {
    const changes = Object.entries(refs);
    // Deletions go first, or a branch "a" would be in the way of "a/b".
    await this.updateRefs(changes.flatMap(([name, id]) => (id ? [] : `delete ${name}`)));
    await this.updateRefs(changes.flatMap(([name, id]) => (id ? `update ${name} ${id}` : [])));
  }

  /** An index names trees that may be in no commit, and so in no pack. With a conflict in it they cannot be made. */
  private async writeIndex(index: Buffer): Promise<void> {
    fs.writeFileSync(this.files.index, index);
    await this.git(['write-tree', '--missing-ok']).catch((error: unknown) => {
      if (!(error instanceof GitFailure)) throw error;
    });
  }

  private async updateRefs(commands: readonly string[]): Promise<void> {
    if (commands.length > 0) await this.git(['update-ref', '--no-deref', '--stdin'], lines(commands));
  }

  private git(args: readonly string[], input?: string | Buffer): Promise<string> {
    return git(args, { ...this.options, input });
  }
}
