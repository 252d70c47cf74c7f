// What `run` and `resume` share: a session that is shown on this terminal and kept in a run folder.
import { type Posted, RequestHistory } from '../approval/decision-queue.js';
import { messageOf } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import { FolderStore } from '../checkpoint/local/folder-store.js';
import { Inbox } from '../checkpoint/local/inbox.js';
import type { Journal, RunFacts, RunFolder } from '../checkpoint/local/run-folder.js';
import type { SavedRun } from '../checkpoint/store.js';
import type { RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import { hasEffectsAhead } from '../engine/tasks/revocation.js';
import type { Graph, NodeId } from '../graph/model.js';
import type { LogPrinter } from '../logs/printer.js';
import { runDocument } from '../report/document.js';
import { closingLine } from '../report/narration/lines.js';
import { waitingRequests } from '../report/request-text.js';
import { describeStandingFailures } from '../report/tally.js';
import { Redactor } from '../secrets/redactor.js';
import { gitContext, headCommit } from '../session/git-context.js';
import { runSession } from '../session/session.js';
import { type DecisionOptions, gateFields } from './decisions.js';
import { openDisplay } from './display.js';
import { LocalController } from './local-controller.js';
import { nextSteps } from './next-steps.js';
import { exitCodes, printRunDocument } from './output.js';
import { describeLateRejection, usablePostings } from './postings.js';

export interface SessionFlags extends DecisionOptions {
  stateDir: string;
  concurrency?: number;
  log: 'live' | 'grouped';
  json?: boolean;
}

interface LocalRun {
  graph: Graph;
  file: string;
  hash: string;
  inputs: JsonObject;
  folder: RunFolder;
  from: RunFacts | Journal;
  saved?: SavedRun;
  /** The gates of a resumed run that may have more visits. */
  askedAgain?: ReadonlySet<NodeId>;
  /** Where a resumed run began. */
  firstCommit?: string | null;
  /** The decisions on the command line. */
  postings: Posted[];
}

export function canPrompt({ suspend }: DecisionOptions): boolean {
  return process.stdin.isTTY && process.stderr.isTTY && !suspend;
}

/** A run that commits, as `npm version` does, must be able to resume at its own commit. */
function noteHead(folder: RunFolder, before: string | null, printer: LogPrinter): void {
  const head = headCommit();
  try {
    if (head && head !== before) folder.noteMovedHead(head);
  } catch (error) {
    printer.note(`Warning: ${messageOf(error)}`);
  }
}

/** Whoever watches a run succeed should know that someone tried to stop it. */
function warnOfLateRejections(folder: RunFolder, events: readonly RunEvent[], printer: LogPrinter): void {
  try {
    const history = new RequestHistory(events);
    const late = new Inbox<Posted>(folder.path)
      .collect()
      .flatMap((posted) => ('gate' in posted && history.revokes(posted) ? [posted.gate] : []));
    for (const gate of new Set(late)) printer.note(`Warning: ${describeLateRejection(gate)}`);
  } catch (error) {
    printer.note(`Warning: ${messageOf(error)}`);
  }
}

export async function runLocally(local: LocalRun, flags: SessionFlags): Promise<void> {
  const { graph, folder, saved } = local;
  const gates = gateFields(graph);
  const redactor = new Redactor();
  const display = await openDisplay(flags, redactor);
  let liveRecord: RunRecord | undefined;
  const standingFailures = () => liveRecord && describeStandingFailures(liveRecord);
  const prompt = canPrompt(flags)
    ? new (await import('./prompt.js')).Prompt(gates, display, redactor, standingFailures)
    : undefined;
  const inbox = new Inbox<Posted>(folder.path);
  const usable = usablePostings(saved?.events ?? [], local.askedAgain ?? new Set());
  const controller = new LocalController(
    {
      arrivals: () => usable(inbox.collect()),
      history: new RequestHistory(saved?.events),
      hasEffectsAhead: (gate) => liveRecord !== undefined && hasEffectsAhead(graph, liveRecord, gate),
    },
    prompt,
  );
  const store = new FolderStore(folder, {
    from: local.from,
    onBegin: () => inbox.post(local.postings),
    note: (text) => display.printer.note(text),
  });
  const head = headCommit();
  const commit = head === folder.movedHead() ? (local.firstCommit ?? null) : head;

  const { record, events, signal } = await runSession({
    graph,
    origin: { file: local.file, graph_hash: local.hash, commit },
    inputs: local.inputs,
    runId: folder.id,
    concurrency: flags.concurrency,
    github: gitContext(graph, commit),
    controller,
    store,
    saved,
    redactor,
    printer: display.printer,
    onEvent(event, current) {
      liveRecord = current;
      display.follow(event, current);
    },
  }).finally(() => {
    controller.close();
    prompt?.close();
    display.close();
    store.close();
  });

  if (record.status !== 'succeeded') noteHead(folder, head, display.printer);
  if (record.status === 'succeeded') warnOfLateRejections(folder, events, display.printer);
  const requests = record.status === 'suspended' ? waitingRequests(record, redactor) : [];
  const steps = nextSteps(record, { ...flags, run: folder.id, gates });
  display.printer.note([...requests.map((text) => `${text}\n`), closingLine(record), ...steps].join('\n'));
  if (flags.json) printRunDocument(runDocument(record, redactor));
  const { status } = record;
  process.exitCode =
    exitCodes[signal ?? (status === 'succeeded' || status === 'suspended' ? status : 'unsuccessful')];
}
