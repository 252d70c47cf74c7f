// The checkpoint's format and its encryption. docs/checkpoints.md describes both.
import { createCipheriv, createDecipheriv, createHash, hkdfSync, randomBytes } from 'node:crypto';
import { Refusal } from '../../graph/refusal.js';

const formatVersion = 1;
const shortestKey = 32;
const algorithm = 'aes-256-gcm';

/** A compressed and encrypted blob. */
export interface Part {
  blob: string;
  iv: string;
  tag: string;
  bytes: number;
}

export interface JournalPart extends Part {
  events: number;
}

export interface Manifest {
  /** The attempt that holds the run. */
  attempt: number;
  /** Empty if the run has been claimed and never saved. */
  journal: JournalPart[];
  /** Holds a FileIndex. */
  index?: Part;
  archives: Part[];
  git?: SavedGitWork;
}

/** Where a repository stands. */
export interface Position {
  /** Empty when HEAD is detached. */
  branch: string;
  /** Empty before the first commit. */
  commit: string;
  /** Object ids by full name. Null for a ref that was deleted. */
  refs: Record<string, string | null>;
}

export interface RepositoryChanges {
  /** With only the refs that the run changed. */
  position: Position;
  /** A git pack of the new objects. */
  pack: Part;
  /** Git's index file, if what is staged has changed. */
  index?: Part;
  /** The packs of earlier attempts, on which this one builds. */
  earlier?: Part[];
}

/** How a setup node found a repository. */
export interface Sighting extends Position {
  node: string;
  /** The SHA-256 of the index's entries. */
  index: string;
}

/** What went on in a repository around the setup nodes. Other nodes that ran meanwhile may have had a hand in it. */
export interface SetupTrail {
  /** For those that did not find it as the job's earlier steps had left it. */
  sightings: Sighting[];
  /** Those during which it appeared, or another commit was checked out. */
  movers: string[];
  /** Where they left it. */
  commits: string[];
  /** The files that those checkouts changed. Empty for a repository that appeared. */
  files: string[];
}

export interface SavedRepository {
  folder: string;
  /** The commit that the job had checked out. */
  base: string;
  /** That commit's content. */
  tree: string;
  /** It appeared while a setup node ran, so it has no base, and its changes list every local ref. */
  made?: boolean;
  /** Its remote-tracking refs. */
  tracking?: Position['refs'];
  setup?: SetupTrail;
  changes?: RepositoryChanges;
}

export interface SavedGitWork {
  repositories: SavedRepository[];
  /** Repositories that the run made, whose files travel without their `.git`. */
  stripped?: string[];
  /** Why no other runner can carry on. */
  obstacle?: string;
}

export function partsOf(work: SavedGitWork | undefined): Part[] {
  const changes = work?.repositories.flatMap((repository) => repository.changes ?? []) ?? [];
  return changes.flatMap(({ earlier = [], pack, index }) => [...earlier, pack, ...(index ? [index] : [])]);
}

export interface FileIndex {
  /** For each of the manifest's archives, the members that count. The others are outdated. */
  members: string[][];
  deleted: string[];
  /** Those of `deleted` that a checkout would bring back. */
  tracked?: string[];
  /** The files that setup nodes wrote last, each with those nodes. */
  setupWrites?: [string, readonly string[]][];
}

export function refFor(run: { workflowRun: string; job: string; graphPath: string; name: string }): string {
  const hash = createHash('sha256').update(JSON.stringify([run.job, run.graphPath, run.name]));
  return `refs/graphgate/${run.workflowRun}/${hash.digest('hex').slice(0, 32)}`;
}

/** The key for one ref. */
export class Seal {
  private readonly key: Buffer;
  /** Tells a wrong key from damage. */
  private readonly keyCheck: string;

  constructor(
    secret: string,
    readonly ref: string,
  ) {
    const material = secret.trim();
    if (material.length < shortestKey) {
      throw new Refusal(
        `checkpoint-key is too short: it needs at least ${shortestKey} characters. Make one with: openssl rand -base64 32`,
      );
    }
    const derive = (use: string, bytes: number) =>
      Buffer.from(hkdfSync('sha256', material, ref, `graphgate checkpoint ${use}`, bytes));
    this.key = derive('key', 32);
    this.keyCheck = derive('check', 8).toString('hex');
  }

  encryptor() {
    const iv = randomBytes(12);
    const cipher = createCipheriv(algorithm, this.key, iv).setAAD(this.context());
    return { cipher, finish: () => ({ iv: iv.toString('hex'), tag: cipher.getAuthTag().toString('hex') }) };
  }

  decryptor({ iv, tag }: Pick<Part, 'iv' | 'tag'>) {
    const decipher = createDecipheriv(algorithm, this.key, Buffer.from(iv, 'hex'), { authTagLength: 16 });
    return decipher.setAAD(this.context()).setAuthTag(Buffer.from(tag, 'hex'));
  }

  close(manifest: Manifest): Buffer {
    const { cipher, finish } = this.encryptor();
    const body = Buffer.concat([cipher.update(JSON.stringify(manifest)), cipher.final()]);
    const { iv, tag } = finish();
    const header = `graphgate-checkpoint ${formatVersion} ${this.ref} ${this.keyCheck} ${iv} ${tag}\n`;
    return Buffer.concat([Buffer.from(header), body]);
  }

  open(bytes: Buffer): Manifest {
    const end = bytes.indexOf('\n');
    const [magic, version, ref = '', keyCheck, iv = '', tag = ''] = bytes
      .toString('latin1', 0, end)
      .split(' ');
    if (magic !== 'graphgate-checkpoint') throw this.damaged('it has no graphgate header');
    if (Number(version) > formatVersion) {
      throw this.unusable(`has format ${Number(version)}, from a newer graphgate`, 'Upgrade graphgate');
    }
    if (version !== String(formatVersion) || !/^refs\/[\w/-]+$/.test(ref)) throw this.damaged('bad header');
    if (ref !== this.ref) throw this.unusable(`belongs to another run or job: it was made for ${ref}`);
    if (keyCheck !== this.keyCheck) {
      const advice = 'Put back the checkpoint-key that it was saved with, or start a new workflow run';
      throw this.unusable('cannot be decrypted: the checkpoint-key is wrong or has changed', advice);
    }
    try {
      const decipher = this.decryptor({ iv, tag });
      const plain = Buffer.concat([decipher.update(bytes.subarray(end + 1)), decipher.final()]);
      return JSON.parse(plain.toString()) as Manifest;
    } catch {
      throw this.damaged('its manifest fails authentication');
    }
  }

  damaged(detail: string): Refusal {
    return this.unusable(`is damaged or was tampered with (${detail})`);
  }

  private unusable(problem: string, advice = 'Start a new workflow run'): Refusal {
    return new Refusal(`the checkpoint at ${this.ref} ${problem}. ${advice}.`);
  }

  private context(): Buffer {
    return Buffer.from(`graphgate-checkpoint ${formatVersion} ${this.ref}`);
  }
}
