// One of the user's repositories in the workspace. Only `receive` and `moveTo` write to it.
import fs from 'node:fs';
import path from 'node:path';
import type { Readable } from 'node:stream';
import type { Position } from './format.js';
import { type GitConfig, type GitOptions, git, streamGit } from './git.js';
import type { Chunks } from './vault.js';

export interface CheckoutState extends Position {
  /** The index, with its flags, as `git ls-files --stage -v -z` lists it. */
  entries: string;
  isMerging: boolean;
}

const config: GitConfig = [
  // In a container job the checkout belongs to another user.
  ['safe.directory', '*'],
  ['core.fsmonitor', 'false'],
  ['core.hooksPath', '/dev/null'],
];

const lines = (items: readonly string[]) => items.map((item) => `${item}\n`).join('');

export const tipsOf = ({ commit, refs }: Position): string[] =>
  [commit, ...Object.values(refs)].flatMap((id) => id || []);

export function optionsIn(cwd: string): GitOptions {
  // Before 2.38, git takes safe.directory only from files. It does not check the owner of a repository that is named.
  return { cwd, config, env: fs.existsSync(path.join(cwd, '.git')) ? { GIT_DIR: '.git' } : undefined };
}

export class Checkout {
  private constructor(
    private readonly options: GitOptions,
    private readonly files: { index: string; merge: string; shallowAtStart: string; wholeIndex: string },
  ) {}

  /** `scratch` is a folder in which it may keep files. */
  static async open(folder: string, scratch: string): Promise<Checkout> {
    const options = optionsIn(folder);
    const asked = ['index', 'MERGE_HEAD', 'shallow'].flatMap((name) => ['--git-path', name]);
    const paths = (await git(['rev-parse', ...asked], options)).split('\n');
    const [index = '', merge = '', shallow = ''] = paths.map((file) => path.resolve(folder, file));
    const own = fs.mkdtempSync(path.join(scratch, 'checkout-'));
    const shallowAtStart = path.join(own, 'shallow');
    if (fs.existsSync(shallow)) fs.copyFileSync(shallow, shallowAtStart);
    return new Checkout(options, { index, merge, shallowAtStart, wholeIndex: path.join(own, 'index') });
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
    return { branch, commit: commit ?? '', refs, entries, isMerging: fs.existsSync(this.files.merge) };
  }

  async treeOf(commit: string): Promise<string> {
    return commit && (await this.git(['rev-parse', `${commit}^{tree}`])).trim();
  }

  async filesBetween(from: string, to: string): Promise<string[]> {
    const listing = from && to && (await this.git(['diff-tree', '-r', '--name-only', '-z', from, to]));
    return listing.split('\0').filter(Boolean);
  }

  /** A copy that is whole, since a split index keeps most of its entries in another file. */
  async readIndex(): Promise<Chunks> {
    const { index, wholeIndex } = this.files;
    fs.copyFileSync(index, wholeIndex);
    const env = { ...this.options.env, GIT_INDEX_FILE: wholeIndex };
    await git(['-c', 'core.splitIndex=false', 'update-index', '--no-split-index'], { ...this.options, env });
    return fs.createReadStream(wholeIndex);
  }

  /** Packs what `wanted` needs and `known` does not give, for a clone as shallow as this one was at the start. */
  async pack<T>(wanted: string[], known: string[], consume: (pack: Readable) => Promise<T>): Promise<T> {
    const input = lines([...wanted, ...known.map((id) => `^${id}`)]);
    const env = { ...this.options.env, GIT_SHALLOW_FILE: this.files.shallowAtStart };
    const args = ['pack-objects', '--revs', '--stdout', '--quiet'];
    return (await streamGit(args, { ...this.options, env, input }, consume)).output;
  }

  async receive(position: Position, pack: Buffer): Promise<void> {
    await this.git(['index-pack', '--stdin'], pack);
    // Fails if the pack builds on commits that this clone lacks.
    await this.git(
      ['rev-list', '--objects', '--quiet', '--stdin', '--not', '--all'],
      lines(tipsOf(position)),
    );
  }

  /** The work tree must be restored already, so that the index learns its files' new times. */
  async moveTo({ branch, commit, refs }: Position, index: Buffer | undefined): Promise<void> {
    const changes = Object.entries(refs);
    // Deletions go first, or a branch "a" would be in the way of "a/b".
    await this.updateRefs(changes.flatMap(([name, id]) => (id ? [] : `delete ${name}`)));
    await this.updateRefs(changes.flatMap(([name, id]) => (id ? `update ${name} ${id}` : [])));
    if (branch) await this.git(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
    else await this.updateRefs([`update HEAD ${commit}`]);
    if (index) fs.writeFileSync(this.files.index, index);
    await this.git(['update-index', '-q', '--unmerged', '--refresh']);
  }

  private async updateRefs(commands: readonly string[]): Promise<void> {
    await this.git(['update-ref', '--no-deref', '--stdin'], lines(commands));
  }

  private git(args: readonly string[], input?: string | Buffer): Promise<string> {
    return git(args, { ...this.options, input });
  }
}
