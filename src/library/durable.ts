// The runs of a workflow that outlive their process. A decision goes into the run's inbox first, so that it counts
// whoever owns the run. Its caller then waits to become the owner, and carries the run on if that is still needed.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { type Posted, type PostedDecision, RequestHistory } from '../approval/decision-queue.js';
import { UserError, messageOf } from '../base/errors.js';
import { quotedList } from '../base/text.js';
import { findGate, findInRun, gateFields } from '../session/decisions.js';
import type { Decision, Resolution } from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';
import { cancelRun, readCancellation } from '../session/cancelling.js';
import type { Program } from './builder.js';
import { announceCancellation, waitForRun } from './callers.js';
import { withErrorCode } from './checks.js';
import { createApproval, createRejection, withCheckedFields } from './controller.js';
import { WorkflowError } from './error.js';
import { checkConcurrency, prepareState } from './execution.js';
import { type Durable, type JournalReading, type Reading, StoredRun } from './stored-run.js';
import { StoredValues } from './stored-values.js';
import type {
  Approval,
  DoubtSettlement,
  DurableOptions,
  DurableRun,
  DurableRuns,
  InitialState,
  Rejection,
} from './types.js';

const nameRun = ({ id }: StoredRun): string => `the run ${JSON.stringify(id)}`;

/** Reports what the store refuses, or cannot do, as a WorkflowError. */
async function withStoreErrors<T>(work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof WorkflowError) throw error;
    throw new WorkflowError(
      'cannot-continue',
      messageOf(error),
      error instanceof UserError ? {} : { cause: error },
    );
  }
}

function refuseCaller(verb: string, run: StoredRun): never {
  throw new WorkflowError(
    'deadlock',
    `a function cannot ${verb} ${nameRun(run)} while that run waits for the function. ` +
      'Return or throw instead, or make the call once the function has ended',
  );
}

function hashGraph({ source }: Program): string {
  const text = JSON.stringify(source, (_key, part: unknown) => (part instanceof Map ? [...part] : part));
  return createHash('sha256').update(text).digest('hex');
}

function createResolutions(
  settlement: DoubtSettlement,
  record: RunRecord,
  unused: readonly Posted[],
): Posted[] {
  const unsure = record.unsure();
  const actions = new Map<string, Resolution['action']>();
  const add = (action: Resolution['action'], tasks: string | readonly string[] = []): void => {
    for (const task of [tasks].flat()) {
      const others = unsure.length > 0 ? `in doubt: ${quotedList(unsure, 20)}` : 'nothing is';
      if (!unsure.includes(task))
        throw new WorkflowError('invalid-input', `"${task}" is not in doubt; ${others}`);
      if ((actions.get(task) ?? action) !== action)
        throw new WorkflowError('invalid-input', `"${task}" cannot be both retried and assumed done`);
      actions.set(task, action);
    }
  };
  add('retry', settlement.retry);
  add('assume-done', settlement.assumeDone);
  return Array.from(actions, ([task, action]) => ({
    id: randomUUID(),
    task,
    action,
    by: settlement.by === undefined ? [] : [String(settlement.by)],
    replaces: unused.filter((other) => 'task' in other && other.task === task).map(({ id }) => id),
  }));
}

/** Says why a decision can no longer count, if that is so. One that repeats its request's outcome does count. */
function explainLateness(
  { id, gate, round = 1, decision }: PostedDecision,
  { record, events }: Reading,
): string | undefined {
  const history = new RequestHistory(events);
  const outcome = history.outcome(gate, round);
  const wasUsed = events.some((event) => 'used' in event && event.used.includes(id));
  const isRevoked = events.some(
    (event) => event.type === 'gate_decision' && event.node === gate && event.revokes,
  );
  if (
    decision.status === 'rejected' ? wasUsed || isRevoked || outcome === 'rejected' : outcome === 'approved'
  )
    return undefined;
  if (outcome && outcome !== 'approved') return `it is already ${outcome}`;
  if (record.isFinished) return `the run has ended as ${record.status}`;
  if (decision.status === 'rejected' || !record.nodes.has(gate)) return undefined;
  const { status, request } = record.node(gate);
  return !request || (status === 'waiting' && request.round === round)
    ? undefined
    : 'that request was withdrawn';
}

export class FolderRuns implements DurableRuns {
  private readonly durable: Durable;

  constructor(program: Program, options: DurableOptions) {
    if (typeof options?.stateDir !== 'string' || options.stateDir === '')
      throw new WorkflowError('invalid-input', '"stateDir" must be the path of a folder');
    checkConcurrency(options);
    const stateDir = path.resolve(options.stateDir);
    this.durable = { program, graphHash: hashGraph(program), options: { ...options, stateDir } };
  }

  start(id: string, state?: InitialState): Promise<DurableRun> {
    return withStoreErrors(async () => {
      const run = this.open(id);
      const begin = this.prepareBeginning(run, state);
      const work = async () => {
        const reading = await run.read();
        return run.describe(await (reading ? this.carryOn(run, reading) : begin()));
      };
      return waitForRun(
        run.folder,
        () => this.own(run, work),
        () => refuseCaller('start', run),
      );
    });
  }

  approve(id: string, gate: string, approval?: Approval & { round?: number }): Promise<DurableRun> {
    return withStoreErrors(() => this.decide(id, gate, createApproval(approval), approval?.round));
  }

  reject(id: string, gate: string, reason?: string | Rejection, details?: Rejection): Promise<DurableRun> {
    const given = reason && typeof reason === 'object' ? { ...reason } : { ...details, reason };
    return withStoreErrors(() => this.decide(id, gate, createRejection(given.reason, given), given.round));
  }

  resume(id: string, settlement?: DoubtSettlement): Promise<DurableRun> {
    return withStoreErrors(async () => {
      const run = this.open(id);
      await run.waitForBeginning();
      const seen = await this.readExisting(run);
      const work = async () => {
        const reading = await this.readExisting(run);
        const { record, events } = reading;
        const postings = createResolutions({ ...settlement }, record, run.readUnusedPostings(reading));
        // The caller cannot have meant to retry a failure that came while it waited.
        const hasJustEnded =
          events.length > seen.events.length && record.status && record.status !== 'suspended';
        if (record.isFinished || (hasJustEnded && postings.length === 0)) return run.describe(reading);
        this.refuseChangedGraph(run, reading);
        return run.describe(await run.resume(reading, { postings }));
      };
      return waitForRun(
        run.folder,
        () => this.own(run, work),
        () => refuseCaller('resume', run),
      );
    });
  }

  cancel(id: string, details?: { by?: string }): Promise<DurableRun> {
    return withStoreErrors(async () => {
      const run = this.open(id);
      await run.waitForBeginning();
      const end = async (onWait?: () => void) => {
        await this.end(run, details?.by, onWait);
        return run.describe(await this.readExisting(run));
      };
      return waitForRun(run.folder, end, () => this.cancelFromWithin(run, end));
    });
  }

  get(id: string): Promise<DurableRun | undefined> {
    return withStoreErrors(() => this.look(this.open(id)));
  }

  list(): Promise<DurableRun[]> {
    return withStoreErrors(async () => {
      const runs: DurableRun[] = [];
      for (const folder of StoredRun.listFolders(this.durable.options.stateDir)) {
        try {
          const found = await this.look(this.open(folder.facts().givenId ?? ''));
          if (found) runs.push(found);
        } catch (error) {
          if (!(error instanceof UserError)) throw error;
          // A service must still be able to find and resume its other runs.
          process.emitWarning(`A run is left out of the list: ${error.message}`, 'GraphgateWarning');
        }
      }
      return runs.sort((a, b) => a.startedAt.getTime() - b.startedAt.getTime());
    });
  }

  /** Copies the state at once, since the caller may change it. A fault in it counts only if the run has to begin. */
  private prepareBeginning(run: StoredRun, state: InitialState | undefined): () => Promise<Reading> {
    const { program } = this.durable;
    try {
      const start = prepareState(program, state);
      const values = new StoredValues();
      if (program.code) values.give(start.state);
      return () => run.begin(start, values);
    } catch (error) {
      const refusal = new WorkflowError('invalid-input', messageOf(error));
      if (!fs.existsSync(run.folder.path)) throw refusal;
      return () => Promise.reject(refusal);
    }
  }

  private open(id: string): StoredRun {
    if (typeof id !== 'string') throw new WorkflowError('invalid-input', `a run's id must be text`);
    return new StoredRun(this.durable, id);
  }

  /** An owner may come or go during the reading, so the lock is looked at on both sides of it. */
  private async look(run: StoredRun): Promise<DurableRun | undefined> {
    const wasOwned = run.folder.lock.holder() !== undefined;
    const reading = await run.read();
    if (!reading) return undefined;
    const isOwned = wasOwned || run.folder.lock.holder() !== undefined;
    const described = run.describe(reading, isOwned);
    if (described.status !== 'suspended' || !readCancellation(run.folder)) return described;
    return { ...described, status: isOwned ? 'running' : 'interrupted', waiting: [] };
  }

  /** Owns the run during `work`. It first finishes a cancellation that was cut off, or that the command line began. */
  private async own(run: StoredRun, work: () => Promise<DurableRun>): Promise<DurableRun> {
    try {
      const result = await run.own(async () => {
        const reading = readCancellation(run.folder) === undefined ? undefined : await run.read();
        return reading && !reading.record.isFinished ? undefined : work();
      });
      if (result) return result;
    } catch (error) {
      // The store refuses to resume a run that has been cancelled since that look.
      if (!(error instanceof UserError) || readCancellation(run.folder) === undefined) throw error;
    }
    await this.end(run);
    return run.own(work);
  }

  /**
   * Cancels a run that is waiting for the calling function. If the cancellation stops that function's attempt, the
   * function can wait for the run's end. Otherwise, as in a `finally` node, it gets the run as it stands.
   */
  private async cancelFromWithin(
    run: StoredRun,
    end: (onWait: () => void) => Promise<DurableRun>,
  ): Promise<DurableRun> {
    let onRequested!: () => void;
    const isRequested = new Promise<void>((resolve) => (onRequested = resolve));
    const ended = end(onRequested);
    await Promise.race([isRequested, ended]);
    // By the next turn the run has stopped every attempt that it is going to stop.
    await nextTurn();
    const returnEarly = () => {
      ended.catch((error: unknown) =>
        process.emitWarning(`Cancelling ${nameRun(run)} failed: ${messageOf(error)}`, 'GraphgateWarning'),
      );
      return this.describeLive(run);
    };
    return waitForRun(run.folder, () => ended, returnEarly);
  }

  private async describeLive(run: StoredRun): Promise<DurableRun> {
    return run.describe(await this.readExisting(run), true);
  }

  private async end(run: StoredRun, by?: string, onWait?: () => void): Promise<void> {
    const { record } = await this.readExisting(run);
    const isSameGraph = record.origin.graph_hash === this.durable.graphHash;
    const { hasSkippedFinally } = await cancelRun(run.folder, {
      by: String(by ?? 'the program'),
      onWait() {
        announceCancellation(run.folder);
        onWait?.();
      },
      windDown: isSameGraph
        ? async (journal, ending) => void (await run.resume(journal, { ending }))
        : undefined,
    });
    if (hasSkippedFinally)
      process.emitWarning(
        `The graph of ${nameRun(run)} has changed, so it was cancelled without its "finally" nodes`,
        'GraphgateWarning',
      );
  }

  private async readExisting(run: StoredRun): Promise<JournalReading> {
    const reading = await run.read();
    if (reading) return reading;
    throw new WorkflowError('unknown-run', `${this.durable.options.stateDir} does not have ${nameRun(run)}`);
  }

  private refuseChangedGraph(run: StoredRun, { record }: Reading): void {
    if (record.isFinished || record.origin.graph_hash === this.durable.graphHash) return;
    const advice = 'Finish it with the graph that it began with, or cancel it';
    throw new WorkflowError('graph-changed', `the graph has changed since ${nameRun(run)} began. ${advice}`);
  }

  /** Drives a run whose process died, or for which a decision has come. It never retries what has failed. */
  private async carryOn(run: StoredRun, reading: JournalReading): Promise<Reading> {
    const { status } = reading.record;
    this.refuseChangedGraph(run, reading);
    const isDue = !status || (status === 'suspended' && run.readUnusedPostings(reading).length > 0);
    return isDue ? run.resume(reading) : reading;
  }

  private async decide(id: string, name: string, given: Decision, givenRound?: number): Promise<DurableRun> {
    const run = this.open(id);
    const { graph } = this.durable.program;
    await run.waitForBeginning();
    const before = await this.readExisting(run);
    this.refuseChangedGraph(run, before);
    const gate = withErrorCode('invalid-input', () =>
      findInRun(before.record, findGate(gateFields(graph), String(name))[0]),
    );
    // A request that was made after this call cannot be the one that its caller has read.
    const calledAt = Date.parse(given.at);
    const latest = new RequestHistory(before.events.filter(({ at }) => at <= calledAt)).currentRound(gate);
    const round = givenRound ?? latest;
    if (!Number.isInteger(round)) throw new WorkflowError('invalid-input', '"round" must be a whole number');
    if (round < 1 || round > latest)
      throw new WorkflowError('invalid-input', `"${gate}" has made no request with the round ${round}`);
    const posted = { id: randomUUID(), gate, round, decision: withCheckedFields(given, { graph }, gate) };
    const refuseIfLate = (reading: Reading): void => {
      const why = explainLateness(posted, reading);
      const verb = given.status === 'approved' ? 'approve' : 'reject';
      if (why)
        throw new WorkflowError(
          'too-late',
          `it is too late to ${verb} "${gate}" in ${nameRun(run)}: ${why}`,
          { nodeId: gate },
        );
    };
    refuseIfLate(before);
    if (new RequestHistory(before.events).outcome(gate, round) !== given.status) run.post([posted]);
    const work = async () => {
      const after = await this.carryOn(run, await this.readExisting(run));
      refuseIfLate(after);
      return run.describe(after);
    };
    // A run that waits for the caller is live, and reads its inbox before it suspends or starts a side effect.
    return waitForRun(
      run.folder,
      () => this.own(run, work),
      () => this.describeLive(run),
    );
  }
}
