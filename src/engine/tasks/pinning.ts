// Whether files are still the ones that were hashed.
import { createHash } from 'node:crypto';
import { ownValue } from '../../base/json.js';
import { quotedList } from '../../base/text.js';
import type { Gate, Graph, NodeId } from '../../graph/model.js';
import type { FilesPinned, FilesSeen } from '../events.js';
import type { FileHashes, GateRequest } from '../ports.js';
import type { Run } from '../run.js';

const mostNames = 50;

/** The same as `sha256sum` of the files in path order, piped through `sha256sum`. */
export function digestOf(files: FileHashes): string | undefined {
  const paths = Object.keys(files).sort();
  if (paths.length === 0) return undefined;
  return createHash('sha256')
    .update(paths.map((path) => `${files[path]}  ${path}\n`).join(''))
    .digest('hex');
}

/** Such as `"a" changed and "b" went missing`, or undefined if nothing differs. */
export function describeChanges(before: FileHashes, now: FileHashes, countsNew = false): string | undefined {
  const known = Object.keys(before);
  const changes = Object.entries({
    changed: known.filter((path) => (ownValue(now, path) ?? before[path]) !== before[path]),
    'went missing': known.filter((path) => !Object.hasOwn(now, path)),
    appeared: countsNew ? Object.keys(now).filter((path) => !Object.hasOwn(before, path)) : [],
  }).filter(([, paths]) => paths.length > 0);
  return changes.map(([what, paths]) => `${quotedList(paths, mostNames)} ${what}`).join(' and ') || undefined;
}

/** A gate that lists no files of its own pins `checkpoint.files`. */
export function hasOwnFiles(graph: Graph, gate: Gate): boolean {
  return gate.files.length > 0 && gate.files !== graph.checkpointFiles;
}

/** The files of a gate's latest request, and what has become of them since. */
export class Pins {
  files: FileHashes;
  /** The paths that nodes have been given leave to change, by node, until they are pinned anew. */
  readonly released = new Map<NodeId, readonly string[]>();
  /** New matches that appeared while a body was running, and those that appeared while none was. */
  private readonly made = new Set<string>();
  private readonly strays = new Set<string>();
  /** The run's `stillness` when the files were last seen. */
  private seenAt?: number;
  /** Whether a side effect behind the gate has started. */
  isInUse = false;

  constructor(
    private readonly run: Run,
    readonly gate: Gate,
    readonly request: GateRequest,
  ) {
    this.files = request.files;
  }

  /** No body has run since the files were last seen, so no node can have made a new one. */
  get isQuiet(): boolean {
    return this.seenAt !== undefined && this.seenAt === this.run.stillness;
  }

  /** The matches in `now` that have never been seen. */
  newIn(now: FileHashes): string[] {
    return Object.keys(now).filter(
      (path) => !Object.hasOwn(this.files, path) && !this.made.has(path) && !this.strays.has(path),
    );
  }

  takeSighting({ made = [], strays = [], quiet }: FilesSeen): void {
    for (const path of made) this.made.add(path);
    for (const path of strays) this.strays.add(path);
    this.seenAt = quiet ? this.run.stillness : undefined;
  }

  repin({ by, files }: FilesPinned): void {
    const released = new Set(this.released.get(by));
    const kept = Object.entries(this.files).filter(([path]) => !released.has(path));
    this.files = { ...Object.fromEntries(kept), ...files };
    this.released.delete(by);
  }

  /** How `now` differs from what was approved, apart from the released paths and `alsoReleased`. */
  describeChanges(now: FileHashes, alsoReleased: readonly string[] = []): string | undefined {
    const released = new Set([...this.released.values(), alsoReleased].flat());
    const countsAllNew = !this.isInUse && hasOwnFiles(this.run.graph, this.gate);
    const counts = (path: string) =>
      Object.hasOwn(this.files, path) ||
      countsAllNew ||
      this.strays.has(path) ||
      (this.isQuiet && !this.made.has(path));
    const relevant = (files: FileHashes) =>
      Object.fromEntries(Object.entries(files).filter(([path]) => !released.has(path) && counts(path)));
    return describeChanges(relevant(this.files), relevant(now), true);
  }
}
