// A scratch bare repository, which knows the checkpoint remote by a name that only its environment defines.
import { createHash } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { createDeflate } from 'node:zlib';
import { type GitConfig, type GitOptions, git, streamGit } from '../../base/git.js';
import type { Address } from './address.js';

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

  /** Writes a loose object, and gives its id. Git's own SHA-1 is ten times slower, and each call costs a process. */
  async addObject(type: 'blob' | 'tree' | 'commit', content: readonly Buffer[]): Promise<string> {
    const size = content.reduce((sum, { length }) => sum + length, 0);
    const chunks = [Buffer.from(`${type} ${size}\0`), ...content];
    const id = chunks.reduce((hash, chunk) => hash.update(chunk), createHash('sha1')).digest('hex');
    const file = path.join(this.folder, 'objects', id.slice(0, 2), id.slice(2));
    await fs.mkdir(path.dirname(file), { recursive: true });
    await pipeline(chunks, createDeflate({ level: 0, chunkSize: 2 ** 20 }), createWriteStream(file));
    return id;
  }

  /** Makes a commit without parents from blobs by name. */
  async commit(blobs: readonly (readonly [string, string])[], message: string): Promise<string> {
    const sorted = blobs.toSorted(([a], [b]) => (a < b ? -1 : 1));
    const entries = sorted.flatMap(([name, id]) => [Buffer.from(`100644 ${name}\0`), Buffer.from(id, 'hex')]);
    const tree = await this.addObject('tree', [Buffer.concat(entries)]);
    const person = `graphgate <graphgate@invalid> ${Math.floor(Date.now() / 1000)} +0000`;
    const commit = `tree ${tree}\nauthor ${person}\ncommitter ${person}\n\n${message}\n`;
    return this.addObject('commit', [Buffer.from(commit)]);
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
