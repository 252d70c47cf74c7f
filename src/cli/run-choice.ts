// Which run an `approve` or a `reject` is for, and how to name a run to a person.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../base/errors.js';
import { type RunFacts, RunFolder } from '../checkpoint/local/run-folder.js';
import type { RunEvent } from '../engine/events.js';
import { RunRecord } from '../engine/record.js';
import type { Graph } from '../graph/model.js';
import { Redactor } from '../secrets/redactor.js';
import { learnSecrets } from '../session/resuming.js';
import { openGraph } from '../session/session.js';
import { commandFor } from './next-steps.js';

const LONGEST_INPUT = 80;

/** A run as its folder had it at one moment. */
export interface StoredRun {
  folder: RunFolder;
  facts: RunFacts;
  events: RunEvent[];
  record: RunRecord;
}

export async function readRun(folder: RunFolder): Promise<StoredRun> {
  const { events } = await folder.readJournal();
  return { folder, facts: folder.facts(), events, record: RunRecord.of(events) };
}

export function isFinished({ status, isOver }: RunRecord): boolean {
  return status === 'succeeded' || isOver;
}

function graphPath({ facts, record }: StoredRun): string {
  return path.resolve(facts.folder, record.origin.file);
}

/** The graph that the run began with, or undefined if its file has changed or gone. */
export function loadGraphOfRun(run: StoredRun): Graph | undefined {
  try {
    const { graph, hash } = openGraph(graphPath(run), false);
    return hash === run.record.origin.graph_hash ? graph : undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Names a run by its id, graph file and inputs, with secrets redacted. */
export function describeRun(run: StoredRun): string {
  const redactor = new Redactor();
  learnSecrets(run.events, redactor);
  const inputs = Object.entries(run.record.inputs).map(([name, value]) => {
    const text = JSON.stringify(redactor.member(name, value));
    return `${name}=${text.length > LONGEST_INPUT ? `${text.slice(0, LONGEST_INPUT)}...` : text}`;
  });
  const file = path.relative(process.cwd(), graphPath(run));
  return `run ${run.folder.id} of ${file}${inputs.length > 0 ? ` (${inputs.join(', ')})` : ''}`;
}

function hasGate({ gates }: RunFacts, name: string): boolean {
  return gates.some(([id]) => id.toLowerCase() === name.toLowerCase());
}

/** Whether the run is live, or has stopped at a request that has not expired and can be resumed. */
function isWaiting(run: StoredRun): boolean {
  const { record, folder } = run;
  if (isFinished(record)) return false;
  if (folder.hold.holder()) return true;
  const isOpen = (gate: string) => (record.node(gate).request?.expires_at ?? 0) > Date.now();
  return record.waiting().some(isOpen) && loadGraphOfRun(run) !== undefined;
}

function isSameWork(one: StoredRun, other: StoredRun): boolean {
  const identify = (run: StoredRun) => [graphPath(run), run.record.origin.graph_hash, run.record.inputs];
  return isDeepStrictEqual(identify(one), identify(other));
}

/**
 * The other waiting runs that have this gate, newest first. One whose gate is approved already counts too,
 * since a late second approval of it must not go to another run.
 */
async function findOtherWaitingRuns({ folder: newest }: StoredRun, gate: string): Promise<StoredRun[]> {
  const found: StoredRun[] = [];
  for (const folder of RunFolder.list(newest.stateDir).reverse()) {
    try {
      if (folder.id === newest.id || !hasGate(folder.facts(), gate)) continue;
      const run = await readRun(folder);
      if (isWaiting(run)) found.push(run);
    } catch (error) {
      // A run whose files are damaged cannot be resumed, so it waits for nothing.
      if (!(error instanceof UserError)) throw error;
    }
  }
  return found;
}

/** The run that `--run` names, or else the newest. Throws a UserError if the person may have meant another. */
export async function chooseRun(
  verb: 'approve' | 'reject',
  gate: string,
  { stateDir, run: id }: { stateDir: string; run?: string },
): Promise<StoredRun> {
  const chosen = await readRun(RunFolder.find(stateDir, id));
  if (id !== undefined) return chosen;
  const others = await findOtherWaitingRuns(chosen, gate);
  if (others.every((other) => isSameWork(chosen, other))) return chosen;

  const isCandidate = !isFinished(chosen.record) && hasGate(chosen.facts, gate);
  const cause = isCandidate
    ? `runs of different graphs or inputs have a gate "${gate}"`
    : `the newest run, ${chosen.folder.id}, does not wait at "${gate}"`;
  const choices = (isCandidate ? [chosen, ...others] : others).flatMap((run) => [
    `  For ${describeRun(run)}:`,
    `    ${commandFor(`${verb} ${gate}`, { stateDir, run: run.folder.id })}`,
  ]);
  throw new UserError([`${cause}, so nothing was recorded. Say which run you mean:`, ...choices].join('\n'));
}
