// The hashes of a run's files at its last checkpoint, and which of them a resume can still rely on.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod/mini';
import type { RunEvent } from '../../engine/events.js';
import type { FileHashes } from '../../engine/ports.js';
import { RunRecord } from '../../engine/record.js';
import type { Graph, NodeId } from '../../graph/model.js';
import { hashPaths, matchingFiles } from '../files.js';
import type { Checkpoint } from '../store.js';
import { readJson, writeJson, writingTo } from './disk.js';
import type { RunFolder } from './run-folder.js';

interface FileRecord {
  /** How long the journal was. */
  events: number;
  files: FileHashes;
  pinned: FileHashes;
}

const hashes = z.record(z.string(), z.string());
const recordShape = z.object({ events: z.int(), files: hashes, pinned: hashes });

export async function recordFiles(run: RunFolder, checkpoint: Checkpoint, events: number): Promise<void> {
  const root = process.cwd();
  const runs = path.dirname(run.path) + path.sep;
  const matched = await matchingFiles(root, checkpoint.patterns);
  const paths = matched.filter((file) => !path.resolve(root, file).startsWith(runs));
  const record: FileRecord = {
    events,
    files: await hashPaths(root, paths),
    pinned: await hashPaths(root, checkpoint.pinned),
  };
  writingTo(run.path, () => writeJson(run.file('files.json'), record));
}

export async function unmatched(patterns: readonly string[]): Promise<string[]> {
  const exclusions = patterns.filter((pattern) => pattern.startsWith('!'));
  const empty: string[] = [];
  for (const pattern of patterns.filter((one) => !one.startsWith('!'))) {
    if ((await matchingFiles(process.cwd(), [pattern, ...exclusions])).length === 0) empty.push(pattern);
  }
  return empty;
}

/** The nodes that were running when the journal had `count` events, or have started since. */
function activeSince(events: readonly RunEvent[], count: number): Set<NodeId> {
  const active = new Set<NodeId>();
  for (const [index, event] of events.entries()) {
    if ('role' in event && event.role) continue;
    if (event.type === 'node_start') active.add(event.node);
    const stops = ['node_end', 'retry', 'node_restart', 'node_doubt'].includes(event.type);
    if (stops && index < count && 'node' in event && event.node) active.delete(event.node);
  }
  return active;
}

/**
 * A body that ran after the record was made may rightly have changed the files.
 * Even so, no side effect is to start on other files than were approved.
 */
export function filesToCheck(
  run: RunFolder,
  graph: Graph,
  events: readonly RunEvent[],
  assumedDone: ReadonlySet<NodeId>,
): FileHashes {
  if (!fs.existsSync(run.file('files.json'))) return {};
  const record = readJson<FileRecord>(run.file('files.json'), recordShape);
  const active = activeSince(events, record.events);
  const nodes = [...graph.nodes.values()];
  if (!nodes.some(({ id, body }) => body && active.has(id))) return { ...record.files, ...record.pinned };
  const done = new Set(assumedDone);
  for (const [id, { status }] of RunRecord.of(events).nodes)
    if (status === 'succeeded' || status === 'skipped') done.add(id);
  return nodes.some(({ id, sideEffects }) => sideEffects.length > 0 && !done.has(id)) ? record.pinned : {};
}
