// The `approve` and `reject` commands. Each finds the run that is meant, answers one of its requests or, for
// `approve all`, those that are waiting, and says what will come of that.
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Posted, type PostedDecision, RequestHistory } from '../../approval/decision-queue.js';
import { ALL, toPattern } from '../../approval/gate-names.js';
import { UserError } from '../../base/errors.js';
import { quotedList } from '../../base/text.js';
import { Inbox, type RunFacts, RunFolder, findOpenRevisits } from '../../checkpoint/local/run-folder.js';
import type { RunEvent } from '../../engine/events.js';
import { RunRecord } from '../../engine/record.js';
import { hasEffectsAhead } from '../../engine/routing/lookahead.js';
import { findNode } from '../../graph/address.js';
import { resolveFields } from '../../graph/declarations.js';
import { nodesBehind } from '../../graph/control-flow.js';
import type { Graph, NodeId } from '../../graph/model.js';
import { Redactor } from '../../secrets/redactor.js';
import { refuseIfCancelled } from '../../session/cancelling.js';
import { learnSecrets } from '../../session/resuming.js';
import { openGraph } from '../../session/session.js';
import {
  type Choice,
  type Pairs,
  findDeclaration,
  findGate,
  findInRun,
  isReopenable,
  localDecision,
  readUnusedPostings,
} from '../../session/decisions.js';
import { formatCommand, printJson, printText, shellWord } from '../output.js';

export interface DecideOptions {
  stateDir: string;
  run?: string;
  reason?: string;
  field?: Pairs;
  json?: boolean;
}

/** What a command has decided, and the lines that say so. */
interface Outcome {
  gates: NodeId[];
  lines: string[];
}

type Verb = 'approve' | 'reject';
type RequestDecision = PostedDecision & { round: number };
/** Gives a command line for the run that is being decided. */
type Suggest = (words: string) => string;

/** A request that was made after this command started cannot be the one that the person has read. */
function findRound({ events }: StoredRun, gate: NodeId): number {
  return new RequestHistory(events.filter(({ at }) => at <= performance.timeOrigin)).currentRound(gate);
}

function refuseIfFinished(run: StoredRun): void {
  const { status } = run.record;
  if (!run.record.isFinished) return;
  const ending = status === 'succeeded' ? 'has already succeeded' : `is over: it ended as ${status}`;
  throw new UserError(`it is too late: ${describeRun(run)} ${ending}`);
}

/** Why the decision can neither settle its request nor take an approval back, if that is so. */
function explainClosed(answer: RequestDecision, run: StoredRun): string | undefined {
  const { gate, round, decision } = answer;
  const { record, facts } = run;
  const history = new RequestHistory(run.events);
  if (history.revokes(answer)) return undefined;
  const outcome = history.outcome(gate, round);
  if (outcome) return `is already ${outcome}`;
  // The gate is in a call that has yet to start.
  if (!record.nodes.has(gate)) return undefined;
  const { status, request } = record.node(gate);
  if (!request) {
    const mayAsk =
      status !== 'skipped' ||
      isReopenable(record) ||
      findOpenRevisits(facts.revisits, record).has(toPattern(gate));
    return mayAsk ? undefined : 'is already skipped';
  }
  const isOpen = status === 'waiting' && request.round === round;
  if (isOpen && request.expires_at <= Date.now())
    return `expired at ${new Date(request.expires_at).toISOString()}`;
  return isOpen || decision.status === 'rejected' ? undefined : 'has withdrawn its request';
}

function refuseIfClosed(answer: RequestDecision, run: StoredRun, suggest: Suggest): void {
  const why = explainClosed(answer, run);
  if (!why) return;
  const advice = isReopenable(run.record)
    ? ` If it must ask again, it will do so at: ${suggest('resume')}`
    : '';
  throw new UserError(`"${answer.gate}" ${why} in ${describeRun(run)}, so nothing was recorded.${advice}`);
}

/** The side effects behind the gate that have been started at least once. */
function findStartedEffects(graph: Graph, { record }: StoredRun, gate: NodeId): NodeId[] {
  const placed = findNode(graph, gate);
  if (!placed) return [];
  const prefix = gate.slice(0, -placed.node.id.length);
  const behind = [...nodesBehind(placed.graph, placed.node.id)].map((id) => prefix + id);
  const started = [...record.nodes].filter(([, { visits }]) => visits > 0).map(([address]) => address);
  const isWithin = (address: NodeId, id: NodeId) =>
    [`${id}.`, `${id}[`].some((start) => `${address}.`.startsWith(start));
  return behind
    .flatMap((id) => started.filter((address) => isWithin(address, id)))
    .filter((address) => {
      const node = findNode(graph, address)?.node;
      return node?.body && node.sideEffects.length > 0;
    });
}

/** Says what a rejection of an approved gate stops, and what it does not. Throws a UserError if it is too late. */
function reportRevocation(gate: NodeId, run: StoredRun, suggest: Suggest): string[] {
  const graph = loadGraphOfRun(run);
  const started = graph ? findStartedEffects(graph, run, gate) : [];
  const unstopped = `${quotedList(started)} ${started.length === 1 ? 'has' : 'have'} already started`;
  if (graph && !hasEffectsAhead(graph, run.record, gate))
    throw new UserError(
      `it is too late to reject "${gate}" in ${describeRun(run)}: ` +
        `${started.length > 0 ? unstopped : 'it is already approved'}, and no side effect behind it is left to stop. ` +
        'The rejection is kept, and ends the run if a retry or another visit would start one',
    );
  const isLive = run.folder.lock.holder() !== undefined;
  return [
    `Recorded for ${describeRun(run)}: the approval of "${gate}" is taken back.`,
    ...(started.length > 0 ? [`${unstopped}, and this does not stop or undo that.`] : []),
    ...(graph ? [] : ['The graph file has changed, so graphgate cannot tell whether this comes in time.']),
    isLive
      ? `The run is live, and will end when it next looks at its approvals, as it does before each side effect. ` +
        `One that is starting at this moment may still run. To see what did: ${suggest('status')}`
      : `No further side effect behind "${gate}" will start. To end the run: ${suggest('resume')}`,
  ];
}

function readUnusedDecisions(run: StoredRun): PostedDecision[] {
  const askedAgain = findOpenRevisits(run.facts.revisits, run.record);
  return readUnusedPostings(run.folder, run.events, askedAgain).filter((posted) => 'gate' in posted);
}

/** The unused decisions that the same request will take. */
function findEarlierAnswers(answer: RequestDecision, run: StoredRun): PostedDecision[] {
  return new RequestHistory(run.events).findAnswers(answer.gate, readUnusedDecisions(run));
}

function adviseNext({ folder }: StoredRun, suggest: Suggest): string {
  return folder.lock.holder()
    ? `The run is live and will pick it up. If it has just suspended: ${suggest('resume')}`
    : `To carry on: ${suggest('resume')}`;
}

function approve(answer: RequestDecision, run: StoredRun, suggest: Suggest): string[] {
  const { gate } = answer;
  const earlier = findEarlierAnswers(answer, run);
  if (earlier.some(({ decision }) => decision.status === 'rejected'))
    throw new UserError(`"${gate}" is already rejected in ${describeRun(run)}, so nothing was recorded.`);
  const isRepeat = earlier.length > 0;
  if (!isRepeat) new Inbox<Posted>(run.folder.path).post([answer]);
  return [
    isRepeat
      ? `"${gate}" is already approved in ${describeRun(run)}. Repeating that does nothing.`
      : `Recorded for ${describeRun(run)}: "${gate}" is approved.`,
    adviseNext(run, suggest),
  ];
}

async function reject(answer: RequestDecision, before: StoredRun, suggest: Suggest): Promise<string[]> {
  const { gate, id } = answer;
  const overrules = findEarlierAnswers(answer, before).some(({ decision }) => decision.status === 'approved');
  new Inbox<Posted>(before.folder.path).post([answer]);
  // A live run may have moved on meanwhile, so only a reading made after the posting can say what it stops.
  const run = await readRun(before.folder);
  const recorded = `Recorded for ${describeRun(run)}: "${gate}" is rejected.`;
  if (run.events.some((event) => 'used' in event && event.used.includes(id)))
    return [recorded, `The run has taken it. To see what had started by then: ${suggest('status')}`];
  refuseIfFinished(run);
  if (new RequestHistory(run.events).revokes(answer)) return reportRevocation(gate, run, suggest);
  return [
    recorded,
    ...(overrules ? ['This withdraws the approval that had not been used yet.'] : []),
    adviseNext(run, suggest),
  ];
}

/**
 * Approves the requests that were waiting when the command started. Each takes the fields that its gate declares, and
 * one that lacks a value or has been rejected is left as it is.
 */
function approveAll(run: StoredRun, { field = [], reason }: DecideOptions, suggest: Suggest): Outcome {
  const { record } = run;
  const gates = new Map(run.facts.gates);
  const waiting = record.waiting().flatMap((gate) => {
    const { request } = record.node(gate);
    if (!request || request.at > performance.timeOrigin || request.expires_at <= Date.now()) return [];
    const [, declared] = findGate(gates, gate);
    const own = field.filter(([name]) =>
      declared.some((one) => one.name.toLowerCase() === name.toLowerCase()),
    );
    return [{ gate, round: request.round, declared, given: Object.fromEntries(own) }];
  });
  if (waiting.length === 0)
    throw new UserError(`no request is waiting in ${describeRun(run)}, so nothing was recorded.`);
  const stray = field
    .map(([name]) => name)
    .filter((name) => !waiting.some(({ given }) => Object.hasOwn(given, name)));
  if (stray.length > 0) throw new UserError(`no waiting gate has the field ${quotedList(stray)}`);

  const earlier = readUnusedDecisions(run);
  const history = new RequestHistory(run.events);
  const answers: RequestDecision[] = [];
  const approved: NodeId[] = [];
  const left: string[] = [];
  for (const { gate, round, declared, given } of waiting) {
    const statuses = history.findAnswers(gate, earlier).map(({ decision }) => decision.status);
    const { problems } = resolveFields(declared, given);
    if (statuses.includes('rejected')) left.push(`"${gate}" is already rejected.`);
    else if (statuses.length > 0) approved.push(gate);
    else if (problems.length > 0)
      left.push(`"${gate}" still waits: ${problems.join('; ')}. Use --field NAME=VALUE`);
    else {
      answers.push({ ...localDecision(gates, { gate, status: 'approved' }, { given, reason }), round });
      approved.push(gate);
    }
  }
  if (approved.length === 0)
    throw new UserError([`nothing was recorded for ${describeRun(run)}.`, ...left].join('\n'));
  if (answers.length > 0) new Inbox<Posted>(run.folder.path).post(answers);
  const lines = approved.map((gate) => `  "${gate}" is approved.`);
  return {
    gates: approved,
    lines: [`Recorded for ${describeRun(run)}:`, ...lines, ...left, adviseNext(run, suggest)],
  };
}

async function decideOne(
  choice: Choice,
  run: StoredRun,
  options: DecideOptions,
  suggest: Suggest,
): Promise<Outcome> {
  const given = Object.fromEntries(options.field ?? []);
  const decision = localDecision(new Map(run.facts.gates), choice, { given, reason: options.reason });
  const gate = findInRun(run.record, decision.gate);
  const answer = { ...decision, gate, round: findRound(run, gate) };
  refuseIfClosed(answer, run, suggest);
  const lines =
    choice.status === 'approved' ? approve(answer, run, suggest) : await reject(answer, run, suggest);
  return { gates: [gate], lines };
}

export async function decide(choice: Choice, options: DecideOptions): Promise<void> {
  const verb = choice.status === 'approved' ? 'approve' : 'reject';
  const run = await chooseRun(verb, choice.gate, options);
  const { givenId } = run.facts;
  const suggest: Suggest = (words) =>
    words === 'resume' && givenId !== undefined
      ? `have the program call resume(${JSON.stringify(givenId)})`
      : formatCommand(words, { stateDir: options.stateDir, run: run.folder.id });
  refuseIfFinished(run);
  refuseIfCancelled(run.folder);
  const { gates, lines } = meansAll(verb, choice.gate, run.facts)
    ? approveAll(run, options, suggest)
    : await decideOne(choice, run, options, suggest);
  const message = lines.join('\n');
  if (!options.json) return printText(message);
  const live = run.folder.lock.holder() !== undefined;
  printJson({ run_id: run.folder.id, status: choice.status, gates, live, message });
}

const LONGEST_INPUT = 80;

/** A run as its folder had it at one moment. */
interface StoredRun {
  folder: RunFolder;
  facts: RunFacts;
  events: RunEvent[];
  record: RunRecord;
}

async function readRun(folder: RunFolder): Promise<StoredRun> {
  const { events } = await folder.readJournal();
  return { folder, facts: folder.facts(), events, record: RunRecord.of(events) };
}

function graphPath({ facts, record }: StoredRun): string {
  return path.resolve(facts.folder, record.origin.file);
}

/** The graph that the run began with, or undefined if its file has changed or gone. */
function loadGraphOfRun(run: StoredRun): Graph | undefined {
  if (!run.record.origin.file) return undefined;
  try {
    const { graph, hash } = openGraph(graphPath(run), false);
    return hash === run.record.origin.graph_hash ? graph : undefined;
  } catch (error) {
    if (error instanceof UserError) return undefined;
    throw error;
  }
}

/** Names a run by its id, graph file and inputs, with secrets redacted. */
function describeRun(run: StoredRun): string {
  if (run.facts.givenId !== undefined) return `run ${JSON.stringify(run.facts.givenId)}`;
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
  return findDeclaration(new Map(gates), name) !== undefined;
}

function meansAll(verb: Verb, name: string, facts: RunFacts): boolean {
  return verb === 'approve' && name.toLowerCase() === ALL && !hasGate(facts, name);
}

/** Whether the command could be meant for a run with these facts. */
function fitsRun(verb: Verb, name: string, facts: RunFacts): boolean {
  return meansAll(verb, name, facts) ? facts.gates.length > 0 : hasGate(facts, name);
}

/** Whether the run is live, or has stopped at a request that has not expired and can be resumed. */
function isWaiting(run: StoredRun): boolean {
  const { record, folder } = run;
  if (record.isFinished) return false;
  if (folder.lock.holder()) return true;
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
async function findOtherWaitingRuns(
  { folder: newest }: StoredRun,
  verb: Verb,
  gate: string,
): Promise<StoredRun[]> {
  const found: StoredRun[] = [];
  for (const folder of RunFolder.list(newest.stateDir).reverse()) {
    try {
      if (folder.id === newest.id || !fitsRun(verb, gate, folder.facts())) continue;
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
async function chooseRun(verb: Verb, gate: string, { stateDir, run: id }: DecideOptions): Promise<StoredRun> {
  const chosen = await readRun(RunFolder.find(stateDir, id));
  if (id !== undefined) return chosen;
  const others = await findOtherWaitingRuns(chosen, verb, gate);
  if (others.every((other) => isSameWork(chosen, other))) return chosen;

  const isCandidate = !chosen.record.isFinished && fitsRun(verb, gate, chosen.facts);
  const what = meansAll(verb, gate, chosen.facts) ? ['gates', 'a gate'] : [`a gate "${gate}"`, `"${gate}"`];
  const cause = isCandidate
    ? `runs of different graphs or inputs have ${what[0]}`
    : `the newest run, ${chosen.folder.id}, does not wait at ${what[1]}`;
  const choices = (isCandidate ? [chosen, ...others] : others).flatMap((run) => [
    `  For ${describeRun(run)}:`,
    `    ${formatCommand(`${verb} ${shellWord(gate)}`, { stateDir, run: run.folder.id })}`,
  ]);
  throw new UserError([`${cause}, so nothing was recorded. Say which run you mean:`, ...choices].join('\n'));
}
