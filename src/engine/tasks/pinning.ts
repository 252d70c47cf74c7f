// Whether files are still the ones that were hashed.
import { createHash } from 'node:crypto';
import { ownValue } from '../../graph/json.js';
import { type Graph, nodeOf } from '../../graph/model.js';
import { quotedList } from '../phrases.js';
import type { FileHashes, GateRequest } from '../ports.js';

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

/** A new match of a gate's own patterns was never seen. One of `checkpoint.files` may be another branch's product. */
export function unapprovedFiles(graph: Graph, request: GateRequest, now: FileHashes): string | undefined {
  return describeChanges(
    request.files,
    now,
    nodeOf(graph, request.node).gate?.files !== graph.checkpointFiles,
  );
}
