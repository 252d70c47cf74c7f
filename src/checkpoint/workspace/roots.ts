// The two folders that a checkpoint covers, and the names that it gives to what they hold.
// A name has forward slashes on every system. It is a path from the workspace, or starts with "$RUNNER_TEMP/".
import fs from 'node:fs';
import path from 'node:path';
import glob from 'fast-glob';
import micromatch from 'micromatch';
import { pathInside, unlessGone } from '../../base/files.js';
import { listGraphs } from '../../graph/address.js';
import { type Graph, listGates } from '../../graph/model.js';
import { matchingFiles } from '../files.js';
import type { RootPaths } from './format.js';

export const tempName = '$RUNNER_TEMP';
const runnersOwn = /^\$RUNNER_TEMP\/(_runner_file_commands|_github_\w+)(\/|$)/;

/** The name of the folder that holds an entry. It is empty for the workspace. */
export function parentName(name: string): string {
  return name === `./${tempName}` ? '' : name.slice(0, Math.max(name.lastIndexOf('/'), 0));
}

/** A workspace's own "$RUNNER_TEMP" is told from the temporary folder by a leading dot. */
export function childName(folder: string, child: string): string {
  if (folder) return `${folder}/${child}`;
  return child === tempName ? `./${child}` : child;
}

export class Roots {
  readonly workspace: string;
  readonly temp: string;
  /** Where the two folders were on each runner so far, ending with this one. */
  all: RootPaths[];
  private readonly exclusions: RegExp[];
  private readonly namedPatterns: ReadonlySet<readonly string[]>;

  /** `scratch` is the store's own folder. */
  constructor(
    private readonly given: RootPaths,
    readonly scratch: string,
    private readonly graph: Graph,
  ) {
    this.all = [given];
    this.workspace = fs.realpathSync.native(given.workspace);
    this.temp = fs.realpathSync.native(given.temp);
    const graphs = listGraphs(graph);
    this.exclusions = [...new Set(graphs.flatMap((one) => one.checkpointExclude))].map((pattern) =>
      micromatch.makeRe(pattern.replace(/^\.\/|\/+$/g, ''), { dot: true }),
    );
    const pinned = graphs.flatMap((one) => [...listGates(one).values()]).map(({ files }) => files);
    const kept = graphs.map(({ checkpointFiles = [] }) => checkpointFiles);
    this.namedPatterns = new Set([...kept, ...pinned].filter(({ length }) => length > 0));
  }

  setEarlier(earlier: readonly RootPaths[]): void {
    this.all = [...earlier, this.given];
  }

  /** Rewrites the paths of earlier runners in all the text that `values` holds. */
  relocate<T>(values: T): T {
    const keys = ['workspace', 'temp'] as const;
    const moves = new Map(this.all.flatMap((one) => keys.map((key) => [one[key], this.given[key]])));
    if ([...moves].every(([from, to]) => from === to)) return values;
    const longestFirst = [...moves.keys()].sort((a, b) => b.length - a.length);
    const escaped = longestFirst.map((root) => root.replace(/[^\w/]/g, '\\$&'));
    const pattern = new RegExp(`(?:${escaped.join('|')})(?![\\w-]|\\.\\w)`, 'g');
    const rewrite = (_: string, value: unknown) =>
      typeof value === 'string' ? value.replace(pattern, (root) => moves.get(root) ?? root) : value;
    return JSON.parse(JSON.stringify(values), rewrite) as T;
  }

  pathOf(name: string): string {
    const isInTemp = name === tempName || name.startsWith(`${tempName}/`);
    return isInTemp ? path.join(this.temp, name.slice(tempName.length)) : path.join(this.workspace, name);
  }

  /** Undefined for a path that no checkpoint covers. Links among its folders are followed. */
  nameOf(file: string): string | undefined {
    const folder = unlessGone(() => fs.realpathSync.native(path.dirname(file))) ?? path.dirname(file);
    const real = path.join(folder, path.basename(file));
    const innermostFirst = [this.workspace, this.temp].sort((a, b) => b.length - a.length);
    for (const root of innermostFirst) {
      const steps = pathInside(root, real)?.split('/').filter(Boolean);
      const name = steps?.reduce(childName, root === this.workspace ? '' : tempName);
      if (name !== undefined) return runnersOwn.test(name) ? undefined : name;
    }
    return undefined;
  }

  /** Whether a listing leaves out the entry, with all that it holds. One root may lie inside the other. */
  skips(name: string, file: string): boolean {
    const isRoot = file === this.temp || file === this.workspace || file === this.scratch;
    return isRoot || runnersOwn.test(name) || this.exclusions.some((pattern) => pattern.test(name));
  }

  /** Whether `checkpoint.exclude` matches the name, or a folder around it. */
  excludes(name: string): boolean {
    return name !== '' && (this.exclusions.some((one) => one.test(name)) || this.excludes(parentName(name)));
  }

  /** The line of a graph that excludes these. */
  describeExclusion(names: readonly string[]): string {
    const list = JSON.stringify(names.map((name) => glob.posix.escapePath(name))).replaceAll('","', '", "');
    return this.graph.control
      ? `recovery: { checkpoint_exclude: ${list} }`
      : `checkpoint: { exclude: ${list} }`;
  }

  /** The paths of the files that `checkpoint.files` or a gate names. They are saved whoever made them. */
  async findNamed(): Promise<string[]> {
    const matches = [...this.namedPatterns].map((patterns) => matchingFiles(this.workspace, patterns));
    return [...new Set((await Promise.all(matches)).flat())].map((file) => path.join(this.workspace, file));
  }
}
