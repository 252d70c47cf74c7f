// The files that a graph names with patterns.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import glob from 'fast-glob';
import { errorCode } from '../base/errors.js';
import type { FileHashes } from '../engine/ports.js';

/** Files and symbolic links, in order, by their paths from `root`. A pattern that matches a folder takes all of it. */
export async function matchingFiles(root: string, patterns: readonly string[]): Promise<string[]> {
  const plain = patterns.map((pattern) => pattern.replace(/\/+$/, ''));
  const options = { cwd: root, dot: true, followSymbolicLinks: false, ignore: ['**/.git', '.graphgate'] };
  const match = (some: string[]) => glob(some, { ...options, onlyFiles: false, objectMode: true });
  const entries = await match(plain);
  const folders = entries.filter(({ dirent }) => dirent.isDirectory()).map((entry) => entry.path);
  const known = new Set(folders);
  const outermost = folders.filter((folder) => !known.has(path.posix.dirname(folder)));
  const exclusions = plain.filter((pattern) => pattern.startsWith('!'));
  const inside = await match([...outermost.map((folder) => `${glob.escapePath(folder)}/**`), ...exclusions]);
  const files = [...entries, ...inside].filter(({ dirent }) => dirent.isFile() || dirent.isSymbolicLink());
  return [...new Set(files.map((entry) => path.posix.normalize(entry.path)))].sort();
}

/** The patterns that match nothing, once the exclusions among them are applied. */
export async function unmatched(root: string, patterns: readonly string[]): Promise<string[]> {
  const exclusions = patterns.filter((pattern) => pattern.startsWith('!'));
  const empty: string[] = [];
  for (const pattern of patterns.filter((one) => !one.startsWith('!'))) {
    if ((await matchingFiles(root, [pattern, ...exclusions])).length === 0) empty.push(pattern);
  }
  return empty;
}

/** A link's hash covers its target path, and also the target's content if that is a file. */
async function hashFile(file: string): Promise<string> {
  const hash = createHash('sha256');
  if (fs.lstatSync(file).isSymbolicLink()) hash.update(`${fs.readlinkSync(file)}\0`);
  if (fs.existsSync(file) && fs.statSync(file).isFile()) {
    for await (const chunk of fs.createReadStream(file)) hash.update(chunk as Buffer);
  }
  return hash.digest('hex');
}

export async function hashFiles(root: string, patterns: readonly string[]): Promise<FileHashes> {
  return hashPaths(root, await matchingFiles(root, patterns));
}

/** Leaves out the paths that do not exist. */
export async function hashPaths(root: string, paths: readonly string[]): Promise<FileHashes> {
  const hashes: [string, string][] = [];
  for (const file of paths) {
    try {
      hashes.push([file, await hashFile(path.join(root, file))]);
    } catch (error) {
      if (!['ENOENT', 'ENOTDIR'].includes(errorCode(error))) throw error;
    }
  }
  return Object.fromEntries(hashes);
}
