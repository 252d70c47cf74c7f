// A scratch bare repository, which knows the checkpoint remote by a name that only its environment defines.
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Readable } from 'node:stream';
import type { Address } from './address.js';
import { type GitConfig, type GitOptions, git, streamGit } from './git.js';

export const remoteName = 'graphgate-checkpoints';

const settings: GitConfig = [
  ['core.hooksPath', '/dev/null'],
  ['gc.auto', '0'],
  ['maintenance.auto', 'false'],
  ['push.gpgSign', 'false'],
  ['protocol.version', '2'],
  ['http.lowSpeedLimit', '1'],
  ['http.lowSpeedTime', '60'],
  // Ciphertext neither compresses nor makes deltas, and large blobs are to be streamed.
  ['core.compression', '0'],
  ['pack.window', '0'],
  ['core.bigFileThreshold', '1m'],
  ['core.packedGitWindowSize', '8m'],
  ['core.packedGitLimit', '32m'],
  ['fetch.unpackLimit', '1'],
];

type CallOptions = Omit<GitOptions, 'cwd'>;

export class Repository {
  private constructor(
    readonly folder: string,
    readonly address: Address,
  ) {}

  static async create(parent: string, address: Address): Promise<Repository> {
    await fs.mkdir(parent, { recursive: true });
    const folder = await fs.realpath(await fs.mkdtemp(path.join(parent, 'checkpoint-')));
    const repository = new Repository(folder, address);
    await repository.git(['init', '--quiet', '--bare', '--template=', '--object-format=sha1']);
    return repository;
  }

  git(args: readonly string[], options: CallOptions = {}): Promise<string> {
    return git(args, this.options(options));
  }

  stream<T>(args: readonly string[], options: CallOptions, consume: (stdout: Readable) => Promise<T>) {
    return streamGit(args, this.options(options), consume);
  }

  /** Stores the file that `write` makes, and gives its id. */
  async addBlob(write: (file: string) => Promise<void>): Promise<string> {
    const file = path.join(this.folder, 'next-blob');
    try {
      await write(file);
      return (await this.git(['hash-object', '-w', '--no-filters', file])).trim();
    } finally {
      await fs.rm(file, { force: true });
    }
  }

  /** Makes a commit without parents from blobs by name. */
  async commit(blobs: readonly (readonly [string, string])[], message: string): Promise<string> {
    const input = blobs.map(([name, id]) => `100644 blob ${id}\t${name}\n`).join('');
    const tree = (await this.git(['mktree'], { input })).trim();
    const person = `graphgate <graphgate@invalid> ${Math.floor(Date.now() / 1000)} +0000`;
    const commit = `tree ${tree}\nauthor ${person}\ncommitter ${person}\n\n${message}\n`;
    return (await this.git(['hash-object', '-w', '-t', 'commit', '--stdin'], { input: commit })).trim();
  }

  async remove(): Promise<void> {
    // On Windows a virus scanner may still have a file open.
    await fs.rm(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }

  private options(options: CallOptions): GitOptions {
    const { url, config } = this.address;
    return {
      ...options,
      cwd: this.folder,
      config: [...settings, [`remote.${remoteName}.url`, url], ...config, ...(options.config ?? [])],
      env: { ...options.env, GIT_DIR: this.folder },
    };
  }
}
