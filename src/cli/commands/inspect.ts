// The commands that only read journals: `status`, `explain` and `stats`.
import fs from 'node:fs';
import path from 'node:path';
import { type PostedDecision, RequestHistory } from '../../approval/decision-queue.js';
import { toPattern } from '../../approval/gate-names.js';
import { UserError, messageOf } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import { readJournalFile } from '../../checkpoint/journal.js';
import { type Holder, RunFolder, findOpenRevisits, listFolder } from '../../checkpoint/local/run-folder.js';
import type { RunEvent } from '../../engine/events.js';
import type { WorkRecord } from '../../engine/node-record.js';
import { RunRecord } from '../../engine/record.js';
import { runDocument } from '../../report/document.js';
import { TerminalText, explanation } from '../../report/history/explain.js';
import { GraphTally, statsAsText } from '../../report/history/stats.js';
import { waitingRequests } from '../../report/log.js';
import { plain, redactedText } from '../../report/markdown.js';
import {
  itemTally,
  listCompensations,
  listLoops,
  listPauses,
  listRecords,
  listTroubledKeys,
} from '../../report/tally.js';
import { Redactor } from '../../secrets/redactor.js';
import { readCancellation } from '../../session/cancelling.js';
import { learnSecrets } from '../../session/resuming.js';
import { type Gates, describeLateRejection, readUnusedPostings } from '../../session/decisions.js';
import {
  describeNextSteps,
  gateSteps,
  printAside,
  printJson,
  printRunDocument,
  printText,
} from '../output.js';

export interface StatusOptions {
  stateDir: string;
  run?: string;
  json?: boolean;
}

function headline(record: RunRecord, holder: Holder | undefined, redactor: Redactor): string {
  const name = `${record.name}, run ${record.runId}`;
  if (record.status)
    return `${name}: ${record.status}${record.reason ? `:\n  ${redactor.text(record.reason)}\n` : ''}`;
  return `${name}: ${holder ? `running, as process ${holder.pid}` : 'crashed: its process went before it ended'}`;
}

function nodeLines(record: RunRecord, isLive: boolean, redactor: Redactor): string[] {
  const width = [...record.nodes.keys()].reduce((most, id) => Math.max(most, id.length), 0);
  // A call is still running while the run is suspended within it.
  const isCutOff = !isLive && record.status !== 'suspended';
  const standing = ({ status, reason }: WorkRecord): string =>
    `${status === 'running' && isCutOff ? 'cut off' : status}${reason ? `: ${redactor.text(reason)}` : ''}`;
  return listRecords(record).flatMap(([id, node]) => [
    `  ${id.padEnd(width)}  ${standing(node)}${node.items ? ` (${itemTally(node.items)})` : ''}`,
    ...listTroubledKeys(node.items ?? []).map((line) => `    ${redactor.text(line)}`),
    ...listCompensations(id, node).map(([task, work]) => `    ${task}  ${standing(work)}`),
  ]);
}

/** `unused` are the decisions that the run has yet to take. */
function describeRequests(
  record: RunRecord,
  gates: Gates,
  unused: readonly PostedDecision[],
  redactor: Redactor,
): JsonObject[] {
  return record.waiting().flatMap((id) => {
    const { request } = record.node(id);
    if (!request) return [];
    const statuses = unused.filter(({ gate }) => gate === id).map(({ decision }) => decision.status);
    return {
      id,
      round: request.round,
      message: redactor.json(request.message ?? null),
      show: redactor.json(request.show ?? null),
      files: redactor.json({ ...request.files }),
      digest: request.digest ?? null,
      fields: (gates.get(toPattern(id)) ?? []).map(({ name, type, default: fallback }) => ({
        name,
        type,
        required: fallback === undefined,
      })),
      expires_at: new Date(request.expires_at).toISOString(),
      decision: statuses.includes('rejected') ? 'rejected' : (statuses[0] ?? null),
    };
  });
}

export async function status(options: StatusOptions): Promise<void> {
  const folder = RunFolder.find(options.stateDir, options.run);
  // The lock is checked before and after the read, so that a run which ends or resumes meanwhile is not called
  // crashed.
  const before = folder.lock.holder();
  const { events } = await folder.readJournal();
  const holder = before ?? folder.lock.holder();
  const facts = folder.facts();
  const record = RunRecord.of(events);
  const redactor = new Redactor();
  learnSecrets(events, redactor);
  const history = new RequestHistory(events);
  const askedAgain = findOpenRevisits(facts.revisits, record);
  const postings = readUnusedPostings(folder, events, askedAgain).filter((one) => 'gate' in one);
  const unused = postings.filter((one) => history.canAnswer(one));
  const cancellation = record.isFinished ? undefined : readCancellation(folder);
  if (options.json)
    return printRunDocument({
      ...runDocument(record, redactor),
      status: record.status ?? (holder ? 'running' : 'crashed'),
      waiting: cancellation ? [] : describeRequests(record, new Map(facts.gates), unused, redactor),
    });

  const revoked = new Set(postings.filter((one) => history.revokes(one)).map(({ gate }) => gate));
  const isOpen = (gate: string): boolean =>
    !unused.some((one) => one.gate === gate) && (record.node(gate).request?.expires_at ?? 0) > Date.now();
  const open = record.waiting().filter(isOpen);
  const place = { stateDir: options.stateDir, run: folder.id, gates: new Map(facts.gates) };
  const nextSteps = holder
    ? open.flatMap((gate) => gateSteps(gate, place))
    : describeNextSteps(record, place, open);
  const lines = [
    headline(record, holder, redactor),
    ...nodeLines(record, holder !== undefined, redactor),
    ...listLoops(record).map(
      ([id, { passes, exited }]) => `  loop ${id}: ${exited ? 'exited after' : 'at'} pass ${passes}`,
    ),
    ...listPauses(record).map(([task, what]) => redactedText(`${task} waits ${what}`, redactor)),
    ...(cancellation ? [] : waitingRequests(record, redactor)),
    '',
    ...unused.map(({ gate, decision }) => `Recorded and not used yet: "${gate}" is ${decision.status}.`),
    ...[...revoked].map((gate) =>
      record.status === 'succeeded'
        ? describeLateRejection(gate)
        : `The approval of "${gate}" was taken back, so no further side effect behind it will start.`,
    ),
    ...(cancellation ? [`It will not carry on, and has only to be ended: ${cancellation}.`] : nextSteps),
  ];
  printText(lines.join('\n').trimEnd());
}

export async function explain(node: string, { stateDir, run }: StatusOptions): Promise<void> {
  const { events } = await RunFolder.find(stateDir, run).readJournal();
  const redactor = new Redactor();
  learnSecrets(events, redactor);
  printText(explanation(events, node, redactor));
}

export interface StatsOptions {
  stateDir: string;
  json?: boolean;
}

function localJournals(stateDir: string): string[] {
  const runs = path.join(stateDir, 'runs');
  return listFolder(runs)
    .map((id) => path.join(runs, id, 'journal.jsonl'))
    .filter((file) => fs.existsSync(file));
}

export async function stats(given: string[], { stateDir, json }: StatsOptions): Promise<void> {
  const files = given.length > 0 ? given : localJournals(stateDir);
  if (files.length === 0)
    throw new UserError(`there are no runs in ${stateDir}. Start one with: graphgate run FILE`);
  const passedOver: string[] = [];
  const withEventsOf = async (file: string, use: (events: RunEvent[]) => void): Promise<void> => {
    try {
      use((await readJournalFile(file)).events);
    } catch (error) {
      const problem = plain(error instanceof UserError ? error.message : `${file}: ${messageOf(error)}`);
      printAside(`Passed over ${problem}`);
      passedOver.push(problem);
    }
  };

  // Each job of a run that paused leaves a journal, which holds the one before. Only the longest counts.
  const longest = new Map<string, { file: string; length: number }>();
  const redactor = new Redactor();
  for (const file of files) {
    await withEventsOf(file, (events) => {
      const { name, runId, startedAt } = RunRecord.of(events);
      const key = JSON.stringify([name, runId, startedAt]);
      if (events.length > (longest.get(key)?.length ?? 0)) longest.set(key, { file, length: events.length });
      learnSecrets(events, redactor);
    });
  }

  const words = new TerminalText(redactor);
  const tallies = new Map<string, GraphTally>();
  for (const { file } of longest.values()) {
    await withEventsOf(file, (events) => {
      const record = RunRecord.of(events);
      const key = JSON.stringify([record.name, path.normalize(record.origin.file)]);
      const tally = tallies.get(key) ?? new GraphTally();
      tally.add(events, record, words);
      tallies.set(key, tally);
    });
  }
  if (tallies.size === 0) throw new UserError('no journal could be read');
  const graphs = [...tallies.values()].map((tally) => tally.result(words));
  if (json) printJson({ graphs, passed_over: passedOver });
  else printText(statsAsText(graphs));
}
