// One durable run in its folder: reading it, owning it, and driving it with the command line's store.
import { createHash, randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ActionCatalog } from '../actions/catalog.js';
import { type Posted, RequestHistory } from '../approval/decision-queue.js';
import { FolderStore, refuseLeftovers } from '../checkpoint/local/folder-store.js';
import { Inbox, type Journal, RunFolder, findOpenRevisits } from '../checkpoint/local/run-folder.js';
import type { SavedRun } from '../checkpoint/store.js';
import { createPostingFilter, findGateRevisits, gateFields } from '../session/decisions.js';
import { apply } from '../engine/apply.js';
import type { RunEvent, RunOrigin } from '../engine/events.js';
import type { Ending } from '../engine/ports.js';
import { RunRecord } from '../engine/record.js';
import { hasEffectsAhead } from '../engine/routing/lookahead.js';
import type { Opening } from '../engine/transition.js';
import { openLocalLocks } from '../locks/local.js';
import { RunLocks } from '../locks/run-locks.js';
import { Redactor } from '../secrets/redactor.js';
import { readCancellation, refuseIfCancelled, watchForCancellation } from '../session/cancelling.js';
import { InboxController } from '../session/inbox-controller.js';
import { checkResumable, checkUnchanged, learnSecrets } from '../session/resuming.js';
import { describeCheckpoint, withMasks } from '../session/session.js';
import type { Program } from './builder.js';
import { trackCallers } from './callers.js';
import { Execution, type Start, buildResult, createRunError } from './execution.js';
import { StoredValues } from './stored-values.js';
import type { DurableOptions, DurableRun } from './types.js';

/** It sorts before the command line's ids, so that a command without `--run` still means its own newest run. */
const FOLDER_PREFIX = '0-library-';
const OWNER_POLL_MS = 25;
const MASK_LINE = '{"type":"mask"';

/** What a run belongs to. */
export interface Durable {
  program: Program;
  graphHash: string;
  options: DurableOptions;
}

/** A run as it was at one moment. */
export interface Reading {
  record: RunRecord;
  values: StoredValues;
  redactor: Redactor;
  events: RunEvent[];
}

export type JournalReading = Reading & Journal;

/** A run that is ready to begin or to carry on. */
interface Drivable {
  prepared: ReturnType<Execution['prepare']>;
  store: FolderStore;
  reading: Reading;
  actions?: ActionCatalog;
}

/** The id is hashed as JSON, so that any text gives a safe name, and no two texts the same one. */
function nameFolder(id: string): string {
  return FOLDER_PREFIX + createHash('sha256').update(JSON.stringify(id)).digest('hex').slice(0, 32);
}

export class StoredRun {
  readonly folder: RunFolder;

  constructor(
    private readonly durable: Durable,
    readonly id: string,
  ) {
    this.folder = RunFolder.named(durable.options.stateDir, nameFolder(id));
  }

  static listFolders(stateDir: string): RunFolder[] {
    return RunFolder.list(stateDir).filter(
      ({ id, journalFile }) => id.startsWith(FOLDER_PREFIX) && fs.existsSync(journalFile),
    );
  }

  /** Waits while an owner is about to begin the run. The owner itself must not call this. */
  async waitForBeginning(): Promise<void> {
    const { lock } = this.folder;
    for (let holder; (holder = lock.holder()) && lock.isOnThisMachine(holder) && !this.hasBegun();)
      await sleep(OWNER_POLL_MS);
  }

  /** Returns undefined if the run has not begun. */
  async read(): Promise<JournalReading | undefined> {
    if (!this.hasBegun()) return undefined;
    const journal = await this.folder.readJournal();
    const [record, values, redactor] = [new RunRecord(), new StoredValues(), new Redactor()];
    learnSecrets(journal.events, redactor);
    for (const event of journal.events) {
      record.apply(event);
      values.replay(event, record);
    }
    return { ...journal, record, values, redactor };
  }

  /** Waits until nobody else owns the run, and owns it during `work`. */
  async own<T>(work: () => Promise<T>): Promise<T> {
    const { lock } = this.folder;
    while (!lock.tryTake()) await sleep(OWNER_POLL_MS);
    try {
      return await work();
    } finally {
      lock.release();
    }
  }

  post(postings: readonly Posted[]): void {
    new Inbox<Posted>(this.folder.path).post(postings);
  }

  readUnusedPostings(reading: Reading): Posted[] {
    return this.openInbox(reading)();
  }

  /** Only the owner may call this. */
  async begin(start: Start, values: StoredValues): Promise<Reading> {
    const { program, options } = this.durable;
    const execution = new Execution(program, values, options);
    const actions = await execution.fetchActions();
    const facts = {
      folder: process.cwd(),
      gates: [...gateFields(program.graph)],
      revisits: findGateRevisits(program.graph),
      givenId: this.id,
    };
    const origin = await this.describeOrigin(actions);
    // A process that died in its first write may have left a part of a line.
    fs.rmSync(this.folder.journalFile, { force: true });
    const store = new FolderStore(this.folder, {
      from: facts,
      onBegin: () => undefined,
      note: execution.warn,
    });
    const prepared = execution.prepare(start, actions, { onProcess: store.noteProcess.bind(store) });
    const { inputs } = start;
    const opening: Opening = {
      type: 'begin',
      runId: this.folder.id,
      idempotencyScope: randomUUID(),
      origin,
      inputs,
    };
    const reading = { record: prepared.run.record, values, redactor: execution.redactor, events: [] };
    return this.drive({ prepared, store, reading, actions }, opening);
  }

  /** Only the owner may call this. With an `ending`, only `finally` nodes run, and nothing is checked. */
  async resume(
    journal: Journal,
    { postings = [], ending }: { postings?: Posted[]; ending?: Ending } = {},
  ): Promise<Reading> {
    const { program, options } = this.durable;
    const { events } = journal;
    const before = RunRecord.of(events);
    const values = new StoredValues();
    const execution = new Execution(program, values, options);
    const actions = await execution.fetchActions(before.origin.actions);
    const saved: SavedRun = { events, files: {} };
    if (!ending) {
      refuseIfCancelled(this.folder);
      refuseLeftovers(this.folder, events);
      checkResumable(
        before,
        program.graph,
        await this.describeOrigin(actions, before, events),
        before.inputs,
      );
      const { filesToCheck } = await import('../checkpoint/local/file-record.js');
      const assumed = postings.flatMap((one) =>
        'task' in one && one.action === 'assume-done' ? one.task : [],
      );
      saved.files = filesToCheck(this.folder, program.graph, events, new Set(assumed));
      await checkUnchanged(saved.files, 'since its checkpoint');
    }
    learnSecrets(events, execution.redactor);
    const store = new FolderStore(this.folder, {
      from: journal,
      onBegin: () => this.post(postings),
      note: execution.warn,
    });
    const { inputs } = before;
    const prepared = execution.prepare({ inputs, fields: program.graph.fields }, actions, {
      saved,
      onProcess: store.noteProcess.bind(store),
    });
    const { record } = prepared.run;
    for (const event of events) {
      apply(prepared.run, event);
      values.replay(event, record);
    }
    const reading = { record, values, redactor: execution.redactor, events: [...events] };
    return this.drive({ prepared, store, reading, actions }, { type: 'resume', ending });
  }

  /** `isOwned` says whether a run that has neither ended nor suspended has a process. */
  describe({ record, values, redactor }: Reading, isOwned = false): DurableRun {
    const result = { ...buildResult(record, values, redactor), id: this.id, state: new Map(values.state) };
    const { status = isOwned ? 'running' : 'interrupted', wakeAt, reason } = record;
    const isOpen = !record.status || status === 'suspended';
    const waiting = (isOpen ? record.waiting() : []).flatMap((id) => {
      const { request } = record.node(id);
      if (!request) return [];
      const [message, show] = [request.message, request.show].map((text) => text && redactor.text(text));
      return {
        id,
        runId: this.id,
        round: request.round,
        message,
        show,
        expiresAt: new Date(request.expires_at),
      };
    });
    return {
      ...result,
      status: status === 'superseded' ? 'cancelled' : status,
      reason: reason === undefined ? null : redactor.text(reason),
      startedAt: new Date(record.startedAt),
      waiting,
      inDoubt:
        status === 'running' ? record.unsure().filter((task) => record.doubts.has(task)) : record.unsure(),
      ...(wakeAt !== undefined && { wakeAt: new Date(wakeAt) }),
      ...(!isOpen && { error: createRunError(record, values, redactor) }),
    };
  }

  /** The first event of a journal follows only masks, and counts once its line is complete. */
  private hasBegun(): boolean {
    const { journalFile } = this.folder;
    if (!fs.existsSync(journalFile)) return false;
    const bytes = fs.readFileSync(journalFile);
    const isMask = (at: number) => bytes.toString('utf8', at, at + MASK_LINE.length) === MASK_LINE;
    for (let start = 0, end; (end = bytes.indexOf('\n', start)) !== -1; start = end + 1)
      if (!isMask(start)) return true;
    return false;
  }

  /** Returns a function that gives the usable postings which have come since it was last called. */
  private openInbox({ record, events }: Reading): () => Posted[] {
    const inbox = new Inbox<Posted>(this.folder.path);
    const askedAgain = findOpenRevisits(events.length > 0 ? this.folder.facts().revisits : [], record);
    const usable = createPostingFilter(events, askedAgain);
    return () => usable(inbox.collect());
  }

  /** A program's code is not tied to a commit, and the command line has no file from which to resume it. */
  private async describeOrigin(
    actions?: ActionCatalog,
    before?: RunRecord,
    events: RunEvent[] = [],
  ): Promise<RunOrigin> {
    const origin = { file: '', graph_hash: this.durable.graphHash, commit: null };
    if (!actions) return origin;
    const { hashActions } = await import('../actions/hashes.js');
    const { hashesForResume } = await import('../checkpoint/local/action-record.js');
    const now = hashActions(actions);
    return {
      ...origin,
      actions: before ? hashesForResume(this.folder, now, before.origin.actions ?? {}, events) : now,
    };
  }

  private async drive({ prepared, store, reading, actions }: Drivable, opening: Opening): Promise<Reading> {
    const { folder } = this;
    const { run } = prepared;
    const { record, redactor, events } = reading;
    const ending = opening.type === 'resume' ? opening.ending : undefined;
    const controller = new InboxController(
      {
        arrivals: this.openInbox(reading),
        history: new RequestHistory(events),
        hasEffectsAhead: (gate) => hasEffectsAhead(run.graph, record, gate),
      },
      this.durable.options.suspend ?? false,
      ending,
    );
    const keep = (batch: readonly RunEvent[]): void => {
      store.append(withMasks(batch, redactor));
      for (const event of batch) events.push(event);
    };
    const cancellation = new AbortController();
    const stopWatching = ending
      ? undefined
      : watchForCancellation(folder, (reason) => cancellation.abort(reason));
    const callers = trackCallers(folder, () => {
      const reason = ending ? undefined : readCancellation(folder);
      if (reason) cancellation.abort(reason);
    });
    try {
      const earlierFailures = record.postFailures.length;
      await prepared.drive(opening, {
        controller,
        locks: new RunLocks(openLocalLocks(folder.stateDir), { run: folder.id }, (text) =>
          redactor.text(text),
        ),
        save: () => store.save(describeCheckpoint(run)),
        keep,
        enclose: callers.enclose,
        signal: cancellation.signal,
        describeCancellation: String,
      });
      const failures = record.postFailures.slice(earlierFailures);
      if (record.status === 'succeeded')
        keep(failures.map((reason) => ({ type: 'post_failed', reason, at: Date.now() })));
    } finally {
      callers.close();
      stopWatching?.();
      controller.close();
      store.close();
    }
    if (actions && record.status !== 'succeeded') {
      const { hashActions } = await import('../actions/hashes.js');
      const { recordActions } = await import('../checkpoint/local/action-record.js');
      recordActions(folder, hashActions(actions), events);
    }
    return reading;
  }
}
