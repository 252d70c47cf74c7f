import type { GitStore } from '../checkpoint/git/git-store.js';
import { RunTaken } from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';
import type { JobOutcome } from '../github/controller.js';
import { LogPrinter } from '../logs/printer.js';
import { findingsAsText } from '../report/findings/findings.js';
import { closingLine } from '../report/narration/lines.js';
import type { Rerun } from '../report/summary/run.js';
import { openGraph, runSession } from '../session/session.js';
import { onStopSignal } from '../session/signals.js';
import { findCheckout } from './checkout.js';
import { openCheckpoint, watched } from './checkpoint.js';
import type { JobContext } from './controller.js';
import { githubContext } from './github-context.js';
import { graphInputs } from './graph-inputs.js';
import { identify } from './identity.js';
import { type Work, openRun } from './opening.js';
import { runSettings } from './settings.js';
import type { ActionStep } from './step.js';

/** The runner kills a cancelled step 10 s after its signal. The nodes and the checkpoint come first. */
const closingTime = { usual: 30_000, cancelled: 2500, afterSignal: 9500 };

function timeToClose(signalledAt: number | undefined): number {
  if (signalledAt === undefined) return closingTime.usual;
  return Math.max(0, Math.min(closingTime.cancelled, signalledAt + closingTime.afterSignal - Date.now()));
}

function rerunAfter({ status, isOver }: RunRecord, store: GitStore | undefined): Rerun {
  if (!store || status === 'succeeded' || isOver) return 'starts over';
  const { obstacle } = store;
  return obstacle ? { obstacle } : 'resumes';
}

export async function run(step: ActionStep, token: string | undefined): Promise<void> {
  // Until the run's first event there is nothing to wind down, and opening a checkpoint may outlast the runner's patience.
  const endOpening = onStopSignal(() => {
    step.cancelledEarly();
    process.exit(1);
  });
  await openAndRun(step, token, endOpening).finally(endOpening);
}

async function openAndRun(
  step: ActionStep,
  token: string | undefined,
  endOpening: () => void,
): Promise<void> {
  const { redactor } = step;
  const settings = runSettings();
  const { graph, findings, hash } = openGraph(settings.graph, settings.strict);
  const output = process.stdout;
  const printer = new LogPrinter({ output, mode: settings.log, inActions: true, colour: false, redactor });
  if (findings.length > 0) printer.note(findingsAsText(findings, false));
  step.annotations.findings(findings);

  const github = githubContext(process.env);
  const origin = { file: settings.graph, graph_hash: hash, commit: process.env.GITHUB_SHA || null };
  const work = { graph, origin, inputs: graphInputs(settings.inputs, graph.inputs) };
  const checkout = findCheckout(graph, settings.graph, github);
  const identity = await identify(graph, settings, github, token);
  const around = { ...identity, graph, step, settings, github, checkout, token, printer };
  const { store, name } = await openCheckpoint(around);
  try {
    const wasSignalled = await attempt(work, store, { ...around, name }, endOpening);
    if (!wasSignalled) await store?.sweep();
  } catch (error) {
    if (!(error instanceof RunTaken)) throw error;
    endOpening();
    step.taken(error);
  } finally {
    await store?.close();
  }
}

/** Resolves to whether the runner has told the step to stop. */
async function attempt(
  work: Work,
  store: GitStore | undefined,
  around: JobContext,
  endOpening: () => void,
): Promise<boolean> {
  const { step, settings, github, token, printer } = around;
  const opening = await openRun(work, store, around);
  const { controller } = opening;
  let outcome: JobOutcome = { status: 'failed', resumable: Boolean(store) };
  let signalledAt: number | undefined;
  let stopListening: (() => void) | undefined;
  try {
    const { record, events } = await runSession({
      ...work,
      ...opening,
      store: store && watched(store, () => controller?.abandon()),
      runId: step.runId,
      concurrency: settings.concurrency,
      github,
      token,
      redactor: step.redactor,
      printer,
      onEvent(event, soFar) {
        // No sooner, or a signal that the session was not yet listening for would be swallowed.
        stopListening ??= onStopSignal(() => {
          signalledAt ??= Date.now();
          controller?.stopParking();
        });
        endOpening();
        step.events.push(event);
        controller?.observe(event, soFar);
      },
    });
    const { status = 'failed', reason } = record;
    const rerun = rerunAfter(record, store);
    step.events = events;
    printer.note(closingLine(record));
    await printer.flushed();
    endOpening();
    step.ended(work.graph, record, rerun);
    outcome = { status, reason, resumable: rerun === 'resumes' };
  } finally {
    await controller?.close(outcome, timeToClose(signalledAt));
    stopListening?.();
  }
  return signalledAt !== undefined;
}
