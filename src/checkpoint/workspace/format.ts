// What a checkpoint holds besides its journal. docs/internals/checkpoint-format.md describes the format.
import type { Part } from '../git/format.js';

export interface SavedHistory {
  /** Where the workspace and the temporary folder were on each runner so far. */
  roots: RootPaths[];
  steps: SavedStep[];
}

export interface RootPaths {
  workspace: string;
  temp: string;
}

/** What ordinary nodes changed between two setup nodes. */
export interface SavedStep {
  /** How many attempts of setup nodes had started before it. */
  after: number;
  /**
   * Set if failure handlers or `finally` nodes made the step: the number of that ending. A re-run discards the step.
   */
  windDown?: number;
  /** No node ran. It records how the job's earlier steps left the repositories and the named files. */
  isOpening?: boolean;
  files: FileChanges;
  repositories: SavedRepository[];
}

export interface FileChanges {
  /** Removed with all that they hold, before anything is written. */
  removed: string[];
  /** How many entries the parent folders of `removed` held before. */
  removedFrom?: [folder: string, count: number][];
  /** Folders that were made or changed, outermost first. */
  folders: (Dated & { mode: number })[];
  written: WrittenFile[];
  /** Files of which only the mode changed. */
  modes: { name: string; mode: number }[];
  archives: SavedArchive[];
}

export interface Dated {
  name: string;
  /** The time of its last change, in milliseconds. */
  time: number;
  /** A node set the time on purpose, so it is restored as it is. */
  isFixed?: boolean;
}

export interface WrittenFile extends Dated {
  /** For a file that was edited: what it held before, and the nodes that may have edited it. */
  edit?: { was: Fingerprint; by: string[] };
  /** For a named file that no ordinary node wrote: what it holds. It is left alone if it holds that again. */
  same?: Fingerprint;
}

export interface Fingerprint {
  size: number;
  /** The id that git gives this content as a blob. */
  id?: string;
}

export interface SavedArchive {
  part: Part;
  /** The entries of the tar that count. The others are outdated. */
  members: string[];
  /** How many bytes went into it, those of outdated members included. */
  weight: number;
}

/** Object ids by full name. Null stands for a ref that was deleted. */
export type Refs = Record<string, string | null>;

export interface SavedRepository {
  folder: string;
  /** What was checked out when the step began. */
  base?: { commit: string; tree: string };
  refs: Refs;
  /** A ref with this prefix that `refs` lacks did not exist. The default is all of them. */
  completeUnder?: string;
  /** The text of files such as FETCH_HEAD, by their path in `.git`. It is empty for one that is missing. */
  gitFiles?: Record<string, string>;
  work?: GitWork;
}

/** What nodes changed in a repository. Each optional key is there only if they changed it. */
export interface GitWork {
  /** Empty when HEAD is detached. */
  branch: string;
  /** Empty before the first commit. */
  commit: string;
  /** The commits at which earlier saves found HEAD. */
  passed: string[];
  /** The objects that the refs which nodes moved now point to. */
  tips: string[];
  packs: Part[];
  index?: Part;
  /** The sections of git's config that everyday commands write. */
  config?: string;
  /** The commits at which a shallow clone's history ends. */
  shallow?: string;
}

/** Lists the parts that the steps refer to, each once. */
export function listParts(steps: readonly SavedStep[]): Part[] {
  const parts = steps.flatMap(({ files, repositories }) => [
    ...files.archives.map(({ part }) => part),
    ...repositories.flatMap(({ work }) => [...(work?.packs ?? []), ...(work?.index ? [work.index] : [])]),
  ]);
  return [...new Map(parts.map((part) => [part.blob, part])).values()];
}

/** Says why no other runner could carry on. The run can still finish on this one. */
export class CannotSave extends Error {
  /** `needsFix` says that the graph has to be changed, so the run must fail before it asks anyone. */
  constructor(
    message: string,
    readonly needsFix = false,
  ) {
    super(message);
  }
}
