// The commands for all the runs of a state folder: `runs` lists them, and `clean` removes those that are finished.
import fs from 'node:fs';
import path from 'node:path';
import prettyMilliseconds from 'pretty-ms';
import { formatTime } from '../../base/clock.js';
import { addTo } from '../../base/collections.js';
import { UserError } from '../../base/errors.js';
import { counted } from '../../base/text.js';
import { RunFolder, writingTo } from '../../checkpoint/local/run-folder.js';
import { type RunSummary, summarizeRun } from '../../checkpoint/local/run-summary.js';
import { RunRecord } from '../../engine/record.js';
import { abbreviateList } from '../../report/markdown.js';
import { printAside, printJson, printText } from '../output.js';

export interface RunsOptions {
  stateDir: string;
  json?: boolean;
}

type ListedRun = RunSummary & { givenId?: string };

function describeRun({ id, givenId, status, file, name, startedAt, endedAt }: ListedRun): string[] {
  const start = startedAt === undefined ? '' : formatTime(startedAt);
  const took =
    startedAt && endedAt ? prettyMilliseconds(Math.max(0, endedAt - startedAt), { unitCount: 2 }) : '';
  const graph = givenId === undefined ? file || name || '' : `${name} ${JSON.stringify(givenId)}`;
  return [id, status, start, took, graph.replace(/\p{Cc}/gu, ' ')];
}

export async function runs({ stateDir, json }: RunsOptions): Promise<void> {
  const found: ListedRun[] = [];
  for (const folder of RunFolder.list(stateDir).reverse()) {
    const summary = await summarizeRun(folder);
    if (summary) found.push({ ...summary, givenId: summary.file === '' ? folder.givenId() : undefined });
  }
  found.sort((a, b) => (b.startedAt ?? 0) - (a.startedAt ?? 0));
  if (json) {
    const asTime = (at?: number) => (at === undefined ? null : new Date(at).toISOString());
    const entries = found.map(({ id, givenId, status, name = null, file, startedAt, endedAt }) => ({
      run_id: id,
      ...(givenId !== undefined && { given_id: givenId }),
      status,
      name,
      file: file || null,
      started_at: asTime(startedAt),
      ended_at: asTime(endedAt),
    }));
    return printJson({ runs: entries });
  }
  const rows = found.map(describeRun);
  const [first] = rows;
  if (!first) return printAside(`There are no runs in ${stateDir}.`);
  const widths = first.map((_, at) => rows.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0));
  const lines = rows.map((row) =>
    row
      .map((cell, at) => cell.padEnd(widths[at] ?? 0))
      .join('  ')
      .trimEnd(),
  );
  printText(lines.join('\n'));
}

export interface CleanOptions {
  stateDir: string;
  run?: string;
  failed?: boolean;
  dryRun?: boolean;
}

function explainKeeping(record: RunRecord, { failed, run }: CleanOptions): string | undefined {
  if (record.unsure().length > 0) return 'an effect is in doubt';
  if (!record.status) return 'crashed; resume or cancel first';
  if (record.status === 'suspended') return 'suspended; resume or cancel first';
  if (record.locks.size > 0 && !record.isFinished) return 'holding a lock; cancel first';
  if (!record.origin.file && run === undefined)
    return 'started by a program, which could then start the same id again; name one with --run';
  if (!record.isFinished && !failed) return 'can be resumed; add --failed';
  return undefined;
}

const REMOVED = '.removed-';

/** Returns why the run is kept, if it is. */
async function cleanRun(folder: RunFolder, options: CleanOptions): Promise<string | undefined> {
  const judge = async () => explainKeeping(RunRecord.of((await folder.readJournal()).events), options);
  try {
    const why = folder.lock.holder() ? 'live' : await judge();
    if (why || options.dryRun) return why;
    // Only with the lock is it certain that no resume begins meanwhile.
    folder.lock.take();
    const lateWhy = await judge();
    if (lateWhy) return lateWhy;
    // The rename removes the run in one step, so that a `clean` which is cut off leaves no half of one.
    const removed = path.join(path.dirname(folder.path), REMOVED + folder.id);
    writingTo(path.dirname(folder.path), () => fs.renameSync(folder.path, removed));
    return undefined;
  } catch (error) {
    if (error instanceof UserError) return error.message;
    throw error;
  } finally {
    folder.lock.release();
  }
}

function deleteRemoved(runsFolder: string): void {
  if (!fs.existsSync(runsFolder)) return;
  for (const name of fs.readdirSync(runsFolder).filter((one) => one.startsWith(REMOVED)))
    writingTo(runsFolder, () => fs.rmSync(path.join(runsFolder, name), { recursive: true, force: true }));
}

export async function clean(options: CleanOptions): Promise<void> {
  const { stateDir, run, dryRun } = options;
  const kept = new Map<string, string[]>();
  const removed: string[] = [];
  for (const folder of run === undefined ? RunFolder.list(stateDir) : [RunFolder.find(stateDir, run)]) {
    const why = await cleanRun(folder, options);
    if (why && run !== undefined) throw new UserError(`run ${run} is kept: ${why}`);
    if (why) addTo(kept, why, folder.id);
    else removed.push(folder.id);
  }
  if (!dryRun) deleteRemoved(path.join(stateDir, 'runs'));
  const lines = [
    `${dryRun ? 'Would remove' : 'Removed'} ${counted(removed.length, 'run')}.`,
    ...(dryRun ? removed.map((id) => `  ${id}`) : []),
    ...[...kept].map(
      ([why, ids]) => `Kept ${counted(ids.length, 'run')} (${why}): ${abbreviateList(ids, 5)}`,
    ),
  ];
  printText(lines.join('\n'));
}
