// The workspace's files as a checkpoint sees them: nothing outside it, and nothing in .git.
// Their names have forward slashes on every system, as git and globs give them.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export interface FileState {
  size: number;
  /** Differs after any write to the file. */
  stamp: string;
  /** As `stamp`, but the same after a change of mode or owner. */
  contentStamp: string;
}

/** File times advance in ticks, so a stamp shows later writes only once its tick has passed. */
export const awaitNextTick = () => sleep(15);

export function stampOf(stats: fs.BigIntStats): string {
  return [stats.ino, stats.mode, stats.size, stats.mtimeNs, stats.ctimeNs].join();
}

/** Gives nothing where the path does not lead to what it did a moment ago. */
export function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (['ENOENT', 'ENOTDIR', 'ELOOP', 'EINVAL'].includes(code)) return undefined;
    throw error;
  }
}

/** The folders that hold a file, outermost first. */
export function foldersOf(file: string): string[] {
  const steps = file.split('/');
  return steps.slice(1).map((_, depth) => steps.slice(0, depth + 1).join('/'));
}

export class Workspace {
  readonly root: string;

  constructor(
    root: string,
    readonly scratch: string,
  ) {
    this.root = fs.realpathSync.native(root);
  }

  at(file: string): string {
    return path.join(this.root, file);
  }

  allows(file: string): boolean {
    const forbidden = /(^|\/)(\.\.|\.git)(\/|$)|^\.graphgate\//i;
    return (
      !forbidden.test(file) && !path.isAbsolute(file) && !this.at(file).startsWith(this.scratch + path.sep)
    );
  }

  lstat(file: string): fs.BigIntStats | undefined {
    return unlessGone(() => fs.lstatSync(this.at(file), { bigint: true, throwIfNoEntry: false }));
  }

  hasRepository(folder: string): boolean {
    return this.lstat(`${folder}/.git`) !== undefined;
  }

  /** Differs once the folder holds another repository. Nothing if it holds none. */
  identityOf(folder: string): string | undefined {
    const stats = this.lstat(`${folder}/.git`);
    return stats && [folder, stats.ino, stats.birthtimeNs].join();
  }

  /** The path with no link among its folders, if that is one that may be carried. */
  resolve(file: string): string | undefined {
    const folder = unlessGone(() => fs.realpathSync.native(this.at(path.dirname(file))));
    const real =
      folder && path.relative(this.root, path.join(folder, path.basename(file))).replaceAll(path.sep, '/');
    return real && this.allows(real) ? real : undefined;
  }

  /** Those of the paths that are files or links, and are not reached through a link. */
  survey(files: Iterable<string>): Map<string, FileState> {
    const found = new Map<string, FileState>();
    const direct = new Map<string, boolean>();
    for (const file of files) {
      if (!this.allows(file)) continue;
      const folder = path.dirname(file);
      if (!direct.has(folder)) direct.set(folder, this.resolve(file) === file);
      const stats = direct.get(folder) ? this.lstat(file) : undefined;
      if (stats?.isFile() || stats?.isSymbolicLink()) {
        const contentStamp = [stats.ino, stats.size, stats.mtimeNs].join();
        found.set(file, { size: Number(stats.size), stamp: stampOf(stats), contentStamp });
      }
    }
    return found;
  }

  /** Clears the way for a file. A link where a folder should be is replaced, never followed. */
  vacate(file: string): void {
    if (!this.allows(file)) throw new Error(`"${file}" is not a path inside the workspace`);
    for (const folder of foldersOf(file)) {
      const stats = this.lstat(folder);
      if (stats?.isDirectory()) continue;
      if (stats) fs.unlinkSync(this.at(folder));
      fs.mkdirSync(this.at(folder));
    }
    fs.rmSync(this.at(file), { recursive: true, force: true });
  }

  /** Deletes files, and those folders among the paths that are empty afterwards. */
  delete(paths: readonly string[]): void {
    for (const file of paths.toSorted().reverse()) {
      const stats = this.resolve(file) === file ? this.lstat(file) : undefined;
      if (!stats) continue;
      if (!stats.isDirectory()) fs.unlinkSync(this.at(file));
      else if (fs.readdirSync(this.at(file)).length === 0) fs.rmdirSync(this.at(file));
    }
  }
}
