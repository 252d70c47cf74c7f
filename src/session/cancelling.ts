// Ending a stored run for good, whether it is live, suspended, failed or crashed.
//
//   leave a request ─▶ wait for the owner to stop ─▶ stop leftover processes ─▶ run `finally` ─▶ close the journal
//
// The owner finds the request by itself, so no signal can reach a wrong process, and the owner may be a service or on
// another machine. The request stays: if the cancelling is cut off, the run can only be cancelled again.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod/mini';
import { UserError, tryOrUndefined } from '../base/errors.js';
import { FolderStore, stopLeftovers } from '../checkpoint/local/folder-store.js';
import {
  type Holder,
  type Journal,
  type RunFolder,
  readJson,
  writeJson,
  writingTo,
} from '../checkpoint/local/run-folder.js';
import type { RunEvent } from '../engine/events.js';
import type { WorkRecord } from '../engine/node-record.js';
import type { Ending } from '../engine/ports.js';
import { RunRecord } from '../engine/record.js';
import { labelOf } from '../engine/tasks/task.js';

const POLL_MS = 100;

const requestFile = (folder: RunFolder): string => folder.file('cancel.json');

/** The reason to end the run with, if someone has cancelled it. */
export function readCancellation(folder: RunFolder): string | undefined {
  const file = requestFile(folder);
  if (!fs.existsSync(file)) return undefined;
  return tryOrUndefined(() => readJson<string>(file, z.string())) ?? 'the run was cancelled';
}

export function refuseIfCancelled(folder: RunFolder): void {
  const reason = readCancellation(folder);
  if (reason) throw new UserError(`run ${folder.id} is over: ${reason}`);
}

/** Calls `listener` once if the run is cancelled. Returns a function that stops watching. */
export function watchForCancellation(folder: RunFolder, listener: (reason: string) => void): () => void {
  const timer = setInterval(() => {
    const reason = readCancellation(folder);
    if (!reason) return;
    clearInterval(timer);
    listener(reason);
  }, POLL_MS).unref();
  return () => clearInterval(timer);
}

export interface CancelOptions {
  by: string;
  /** Resumes the run with this ending, which leaves only `finally` to run. The folder's lock is held meanwhile. */
  windDown?(journal: Journal, ending: Ending): Promise<void>;
  /** Called if a live owner has to be waited for. */
  onWait?(holder: Holder): void;
}

export interface Cancellation {
  record: RunRecord;
  /** The run had succeeded or ended for good before it could be cancelled. */
  wasOver: boolean;
  /** The run was closed without having been wound down. */
  hasSkippedFinally: boolean;
}

/** Whether the run got to its end, and so past its `finally` nodes, and has not been reopened since. */
function isWoundDown(events: readonly RunEvent[]): boolean {
  const turns = events.filter(({ type, call }) => type === 'run_end' || (type === 'run_reopen' && !call));
  const last = turns.at(-1);
  return last?.type === 'run_end' || (last?.type === 'run_reopen' && last.only_doubts === true);
}

async function takeOver(folder: RunFolder, options: CancelOptions): Promise<void> {
  for (let isFirst = true; !folder.lock.tryTake(); isFirst = false) {
    const holder = isFirst && folder.lock.holder();
    if (holder) options.onWait?.(holder);
    await sleep(POLL_MS);
  }
}

/** The events that end what is still under way, free the run's locks, and rule out a resume. Doubts stay doubts. */
function listClosingEvents(record: RunRecord, reason: string): RunEvent[] {
  const at = Date.now();
  const isUnderWay = ({ status }: WorkRecord) => status === 'running' || status === 'waiting';
  const names = [...record.nodes].flatMap(([node, work]) => [
    ...(work.items ?? []).flatMap((one, item) => (isUnderWay(one) ? { node, item, key: one.key } : [])),
    ...(isUnderWay(work) ? [{ node }] : []),
  ]);
  const ends = names.map((name): RunEvent => {
    const doubtful = record.mayHaveHappened.has(labelOf(name)) || undefined;
    return { type: 'node_end', ...name, status: 'cancelled', reason, latency_ms: 0, doubtful, at };
  });
  if (record.locks.size > 0) ends.push({ type: 'lock_free', locks: [...record.locks], at });
  return [...ends, { type: 'run_end', status: 'cancelled', reason, resumable: false, at }];
}

/** The caller must not hold the folder's lock. */
export async function cancelRun(folder: RunFolder, options: CancelOptions): Promise<Cancellation> {
  let journal = await folder.readJournal();
  let record = RunRecord.of(journal.events);
  if (record.isFinished) return { record, wasOver: true, hasSkippedFinally: false };
  const reason = readCancellation(folder) ?? `the run was cancelled by ${options.by}`;
  writingTo(folder.path, () => writeJson(requestFile(folder), reason));

  await takeOver(folder, options);
  try {
    journal = await folder.readJournal();
    await stopLeftovers(folder, journal.events);
    if (options.windDown && !isWoundDown(journal.events)) {
      await options.windDown(journal, { ending: 'cancelled', reason });
      journal = await folder.readJournal();
    }
    record = RunRecord.of(journal.events);
    if (record.isFinished) {
      const wasOver = record.status !== 'cancelled';
      if (wasOver) fs.rmSync(requestFile(folder), { force: true });
      return { record, wasOver, hasSkippedFinally: false };
    }
    const closing = listClosingEvents(record, reason);
    const store = new FolderStore(folder, { from: journal, onBegin() {}, note() {} });
    try {
      store.append(closing);
      for (const event of closing) record.apply(event);
      await store.save({
        record,
        patterns: [],
        pinned: [],
        willReopen: false,
        takesBack: [],
        isForRequest: false,
      });
    } finally {
      store.close();
    }
    return { record, wasOver: false, hasSkippedFinally: !isWoundDown(journal.events) };
  } finally {
    folder.lock.release();
  }
}
