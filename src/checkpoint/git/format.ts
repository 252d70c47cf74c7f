// The checkpoint's format and its encryption. docs/internals/checkpoint-format.md describes both.
import { createCipheriv, createDecipheriv, createHash, hkdfSync, randomBytes } from 'node:crypto';
import { UserError } from '../../base/errors.js';

const formatVersion = 2;
/** Parts outlive the manifest that first named them, so they are encrypted alike in every format. */
const partVersion = 1;
const shortestKey = 32;
const algorithm = 'aes-256-gcm';

/** `input` names the action's input that gave the key. */
export function checkKeyLength(input: string, key: string): void {
  if (key.length >= shortestKey) return;
  throw new UserError(
    `${input} is too short: it needs at least ${shortestKey} characters. Make one with: openssl rand -base64 32`,
  );
}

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
  /** Holds a SavedHistory. Absent if the run is finished, or cannot be resumed. */
  history?: Part;
  /** The archives and git objects that the history names. */
  parts: Part[];
  /** Why no other runner can resume the run. The name of this key is part of the format. */
  obstacle?: string;
}

export function checkpointRef(run: {
  workflowRun: string;
  job: string;
  graphPath: string;
  name: string;
}): string {
  const hash = createHash('sha256').update(JSON.stringify([run.job, run.graphPath, run.name]));
  return `refs/graphgate/${run.workflowRun}/${hash.digest('hex').slice(0, 32)}`;
}

/** Encrypts and decrypts with a key that is derived for one ref. */
export class Cipher {
  private readonly key: Buffer;
  /** Tells a wrong key from damage. */
  private readonly keyCheck: string;

  constructor(
    secret: string,
    readonly ref: string,
  ) {
    const material = secret.trim();
    checkKeyLength('checkpoint-key', material);
    const derive = (use: string, bytes: number) =>
      Buffer.from(hkdfSync('sha256', material, ref, `graphgate checkpoint ${use}`, bytes));
    this.key = derive('key', 32);
    this.keyCheck = derive('check', 8).toString('hex');
  }

  encryptor(version = partVersion) {
    const iv = randomBytes(12);
    const cipher = createCipheriv(algorithm, this.key, iv).setAAD(this.context(version));
    return { cipher, finish: () => ({ iv: iv.toString('hex'), tag: cipher.getAuthTag().toString('hex') }) };
  }

  decryptor({ iv, tag }: Pick<Part, 'iv' | 'tag'>, version = partVersion) {
    const decipher = createDecipheriv(algorithm, this.key, Buffer.from(iv, 'hex'), { authTagLength: 16 });
    return decipher.setAAD(this.context(version)).setAuthTag(Buffer.from(tag, 'hex'));
  }

  encryptManifest(manifest: Manifest): Buffer {
    const { cipher, finish } = this.encryptor(formatVersion);
    const body = Buffer.concat([cipher.update(JSON.stringify(manifest)), cipher.final()]);
    const { iv, tag } = finish();
    const header = `graphgate-checkpoint ${formatVersion} ${this.ref} ${this.keyCheck} ${iv} ${tag}\n`;
    return Buffer.concat([Buffer.from(header), body]);
  }

  /** Decrypts a manifest. One of an older format is returned as it is, with that format's keys. */
  decryptManifest(bytes: Buffer): { version: number; manifest: Manifest } {
    const end = bytes.indexOf('\n');
    const [magic, version, ref = '', keyCheck, iv = '', tag = ''] = bytes
      .toString('latin1', 0, end)
      .split(' ');
    if (magic !== 'graphgate-checkpoint') throw this.damaged('it has no graphgate header');
    if (Number(version) > formatVersion) {
      throw this.unusable(`has format ${Number(version)}, from a newer graphgate`, 'Upgrade graphgate');
    }
    if (!/^[1-9]$/.test(version ?? '') || !/^refs\/[\w/-]+$/.test(ref)) throw this.damaged('bad header');
    if (ref !== this.ref) throw this.unusable(`belongs to another run or job: it was made for ${ref}`);
    if (keyCheck !== this.keyCheck) {
      const advice = 'Put back the checkpoint-key that it was saved with, or start a new workflow run';
      throw this.unusable('cannot be decrypted: the checkpoint-key is wrong or has changed', advice);
    }
    try {
      const decipher = this.decryptor({ iv, tag }, Number(version));
      const plain = Buffer.concat([decipher.update(bytes.subarray(end + 1)), decipher.final()]);
      return { version: Number(version), manifest: JSON.parse(plain.toString()) as Manifest };
    } catch {
      throw this.damaged('its manifest fails authentication');
    }
  }

  damaged(detail: string): UserError {
    return this.unusable(`is damaged or was tampered with (${detail})`);
  }

  private unusable(problem: string, advice = 'Start a new workflow run'): UserError {
    return new UserError(`the checkpoint at ${this.ref} ${problem}. ${advice}.`);
  }

  private context(version: number): Buffer {
    return Buffer.from(`graphgate-checkpoint ${version} ${this.ref}`);
  }
}
