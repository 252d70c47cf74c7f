// From a file's bytes to its tree, whatever the file is meant to hold.
import { isUtf8 } from 'node:buffer';
import { closeSync, openSync, readSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import type { Diagnostic } from '../../base/diagnostics.js';
import { UserError, messageOf } from '../../base/errors.js';
import { MAX_FILE_BYTES } from '../limits.js';
import { Source } from '../source.js';
import { parse } from './parse.js';
import { type Tree, Unreadable } from './tree.js';

const TOO_LARGE = `is larger than the limit of ${MAX_FILE_BYTES / 1024 / 1024} MiB`;
const START = { start: 0, end: 0 };

/** A file as far as its syntax goes. Without a tree, `faults` says why. */
export interface ParsedFile {
  source: Source;
  tree?: Tree;
  faults: Diagnostic[];
}

export function parseText(file: string, text: string): ParsedFile {
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) {
    return unusable(file, '', new Unreadable('limit-exceeded', `the file ${TOO_LARGE}`, START));
  }
  if (text.includes('\0')) {
    const message = 'the file holds NUL bytes, so it is UTF-16 or binary';
    return unusable(file, '', new Unreadable('bad-encoding', message, START, 'save it as UTF-8'));
  }
  const clean = normalize(text);
  try {
    const { tree, faults } = parse(file, clean);
    return { source: new Source(file, clean, tree), tree, faults };
  } catch (error) {
    if (error instanceof Unreadable) return unusable(file, clean, error);
    throw error;
  }
}

export function parseFile(file: string): ParsedFile {
  const bytes = readUpTo(file, MAX_FILE_BYTES + 1);
  if (bytes.length > MAX_FILE_BYTES) throw new UserError(`${file} ${TOO_LARGE}`);
  const text = bytes.toString();
  if (isUtf8(bytes) || text.includes('\0')) return parseText(file, text);
  const clean = normalize(text);
  const start = clean.indexOf('\uFFFD');
  const span = { start, end: start + 1 };
  return unusable(
    file,
    clean,
    new Unreadable('bad-encoding', 'this is not UTF-8 text', span, 'save it as UTF-8'),
  );
}

/** What a file seems to say, even if it is too large or badly encoded. `isWhole` is true if it is neither. */
export function peekAt(file: string): { text: string; isWhole: boolean } {
  const bytes = readUpTo(file, MAX_FILE_BYTES + 1);
  const isWhole = bytes.length <= MAX_FILE_BYTES && isUtf8(bytes) && !bytes.includes(0);
  const text = normalize(bytes.toString());
  // Without its NULs and its byte order mark, UTF-16 reads well enough to be recognised.
  return { text: isWhole ? text : text.replaceAll('\0', '').replaceAll('\uFFFD', ''), isWhole };
}

function normalize(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

export function unusable(file: string, text: string, { fault }: Unreadable): ParsedFile {
  return { source: new Source(file, text), faults: [fault] };
}

/** Shared, because making one for each of hundreds of files keeps the garbage collector busy. */
let readBuffer: Buffer | undefined;

/** Counts what it reads instead of asking for the size, which a pipe does not have. */
function readUpTo(file: string, limit: number): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const buffer = (readBuffer ??= Buffer.allocUnsafe(limit));
    let length = 0;
    while (length < limit) {
      const count = readSync(descriptor, buffer, length, limit - length, null);
      if (count === 0) break;
      length += count;
    }
    return buffer.subarray(0, length);
  } catch (error) {
    const { code, errno = 0 } = error as NodeJS.ErrnoException;
    const cause = code === 'EISDIR' ? 'it is a folder, not a file' : getSystemErrorMap().get(errno)?.[1];
    throw new UserError(`cannot open ${file}: ${cause ?? messageOf(error)}`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
