// Files that only their owner can read, and that appear whole or not at all.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { UserError, messageOf } from '../../base/errors.js';

export const PRIVATE_FILE = 0o600;

const causes: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EROFS: 'the disk is read-only',
  EACCES: 'permission is denied',
};

export function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? '';
}

/** Does `work`, and puts a failure of the disk into words. */
export function writingTo<T>(place: string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof UserError) throw error;
    const cause = causes[codeOf(error)];
    throw new UserError(
      `cannot write to ${place}: ${cause ? `${cause} (${codeOf(error)})` : messageOf(error)}`,
    );
  }
}

/** Goes a level at a time, since a recursive `mkdir` reports a read-only or full disk as ENOENT. */
export function makeFolder(folder: string): void {
  const parent = path.dirname(folder);
  if (parent !== folder && !fs.existsSync(parent)) makeFolder(parent);
  try {
    fs.mkdirSync(folder, 0o700);
  } catch (error) {
    if (codeOf(error) !== 'EEXIST') throw error;
  }
}

/** Leaves out drafts, whose names start with a dot. */
export function namesIn(folder: string): string[] {
  if (!fs.existsSync(folder)) return [];
  return fs
    .readdirSync(folder)
    .filter((name) => !name.startsWith('.'))
    .sort();
}

/** Makes a folder's list of names outlast a power cut. Windows cannot open a folder. */
export function syncFolder(folder: string): void {
  if (process.platform === 'win32') return;
  const descriptor = fs.openSync(folder, 'r');
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/** With `exclusive`, fails with EEXIST instead of replacing a file. */
export function writeJson(file: string, value: unknown, { exclusive = false, flush = true } = {}): void {
  const draft = path.join(path.dirname(file), `.${randomUUID()}`);
  try {
    fs.writeFileSync(draft, `${JSON.stringify(value)}\n`, { mode: PRIVATE_FILE, flush });
    (exclusive ? fs.linkSync : fs.renameSync)(draft, file);
    if (flush) syncFolder(path.dirname(file));
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

export function readJson<T>(file: string, shape: { safeParse(value: unknown): { success: boolean } }): T {
  try {
    const value: unknown = JSON.parse(fs.readFileSync(file, 'utf8'));
    if (shape.safeParse(value).success) return value as T;
  } catch (error) {
    if (codeOf(error)) throw new UserError(`cannot read ${file}: ${messageOf(error)}`);
  }
  throw new UserError(`${file} is damaged`);
}
