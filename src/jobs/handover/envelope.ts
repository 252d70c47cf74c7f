// The one file in an artifact: a header line, then compressed content, which is encrypted if the run has a key.
// docs/internals/handover-format.md describes it.
import { createCipheriv, createDecipheriv, hkdfSync, randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import zlib from 'node:zlib';
import { UserError, messageOf, tryOrUndefined } from '../../base/errors.js';
import { type Chunks, consumeThrough } from '../../base/streams.js';
import { checkKeyLength } from '../../checkpoint/git/format.js';
import type { Sender } from './output.js';

const magic = 'graphgate-handover';
const formatVersion = '1';
const algorithm = 'aes-256-gcm';
const tagBytes = 16;
const longestHeader = 4096;
/** Larger chunks are no faster, and leave more garbage between collections. */
const chunkSize = 2 ** 17;
const compression = { chunkSize, params: { [zlib.constants.BROTLI_PARAM_QUALITY]: 2 } };

/** What an envelope is for. It opens for nothing else. */
export interface Binding extends Sender {
  run: string;
  holds: 'result' | 'files';
}

const formatBinding = ({ run, job, leg, holds }: Binding) =>
  [run, job, leg ?? '-', holds].map(encodeURIComponent).join('/');

/** Returns the key without the white space around it, or undefined if there is none. */
export function readKey(given = ''): string | undefined {
  const key = given.trim();
  if (key) checkKeyLength('artifact-key', key);
  return key || undefined;
}

/** Each envelope has its own salt, and so its own key. `check` tells a wrong key from damage. */
function deriveKeys(secret: string, salt: string) {
  const derive = (use: string, bytes: number) =>
    Buffer.from(hkdfSync('sha256', secret, salt, `graphgate handover ${use}`, bytes));
  return { key: derive('key', 32), iv: derive('iv', 12), check: derive('check', 8).toString('hex') };
}

export async function writeEnvelope(
  file: string,
  content: Chunks | string,
  binding: Binding,
  secret: string | undefined,
): Promise<void> {
  const salt = randomBytes(16).toString('hex');
  const keys = secret === undefined ? undefined : deriveKeys(secret, salt);
  const fields = [magic, formatVersion, formatBinding(binding), salt, keys?.check ?? '-'];
  const header = Buffer.from(`${fields.join(' ')}\n`);
  const cipher = keys && createCipheriv(algorithm, keys.key, keys.iv).setAAD(header);
  await pipeline(
    Readable.from(content, { objectMode: false }),
    zlib.createBrotliCompress(compression),
    async function* (chunks: Chunks) {
      yield header;
      for await (const chunk of chunks) yield cipher?.update(chunk) ?? chunk;
      if (cipher) yield Buffer.concat([cipher.final(), cipher.getAuthTag()]);
    },
    fs.createWriteStream(file, { flags: 'wx', mode: 0o600 }),
  );
}

function readRange(file: string, position: number, length: number): Buffer {
  const bytes = Buffer.alloc(length);
  const fd = fs.openSync(file, 'r');
  try {
    return bytes.subarray(0, fs.readSync(fd, bytes, 0, length, position));
  } finally {
    fs.closeSync(fd);
  }
}

/** Returns the keys that open the envelope, or undefined if it is rightly not encrypted. */
function checkHeader(header: string, binding: Binding, secret: string | undefined, label: string) {
  const [first, version, boundTo = '', salt = '', check] = header.trimEnd().split(' ');
  const refuse = (problem: string) => new UserError(`${label} ${problem}.`);
  if (first !== magic) throw refuse('was not made by graphgate');
  if (version !== formatVersion)
    throw refuse('was made by another version of graphgate. Use the same version in every job');
  if (boundTo !== formatBinding(binding)) {
    const owner = JSON.stringify(tryOrUndefined(() => decodeURIComponent(boundTo)) ?? boundTo);
    throw refuse(`belongs to another run or job: it was made for ${owner}`);
  }
  const advice = 'Give every job the same artifact-key, and re-run all jobs';
  if (secret === undefined) {
    if (check === '-') return undefined;
    throw refuse(`is encrypted, but this job has no artifact-key. ${advice}`);
  }
  if (check === '-') throw refuse(`is not encrypted, but this job has an artifact-key. ${advice}`);
  const keys = deriveKeys(secret, salt);
  if (check === keys.check) return keys;
  throw refuse(`cannot be decrypted: the artifact-key is wrong or has changed. ${advice}`);
}

/** The content is authentic only once this has returned, so `consume` must not act on it. */
export async function readEnvelope<T>(
  file: string,
  expected: { binding: Binding; secret: string | undefined; label: string },
  consume: (content: Chunks) => Promise<T>,
): Promise<T> {
  const { binding, secret, label } = expected;
  const opening = readRange(file, 0, longestHeader);
  const header = opening.subarray(0, opening.indexOf('\n') + 1);
  const keys = checkHeader(header.toString('latin1'), binding, secret, label);
  const end = fs.statSync(file).size - (keys ? tagBytes : 0);
  const readBody = (): Chunks =>
    fs.createReadStream(file, { start: header.length, end: end - 1, highWaterMark: chunkSize });
  async function* decrypt({ key, iv }: NonNullable<typeof keys>): Chunks {
    const decipher = createDecipheriv(algorithm, key, iv, { authTagLength: tagBytes });
    decipher.setAAD(header).setAuthTag(readRange(file, end, tagBytes));
    for await (const chunk of readBody()) yield decipher.update(chunk);
    if (!tryOrUndefined(() => decipher.final())) throw new Error('it fails authentication');
  }
  try {
    return await consumeThrough(
      keys ? decrypt(keys) : readBody(),
      zlib.createBrotliDecompress(compression),
      consume,
    );
  } catch (error) {
    throw new UserError(`${label} could not be read: ${messageOf(error)}`);
  }
}
