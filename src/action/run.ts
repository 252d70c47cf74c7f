// The action's `run` command. It decides whether this attempt begins a run, resumes one or only repeats its result,
// and then runs the session with approvals from GitHub.
import path from 'node:path';
import { UserError } from '../base/errors.js';
import { headCommit } from '../base/git.js';
import type { JsonObject } from '../base/json.js';
import type { GitStore } from '../checkpoint/git/git-store.js';
import type { RunOrigin } from '../engine/events.js';
import { RunTaken } from '../engine/ports.js';
import { RunRecord } from '../engine/record.js';
import { hasEffectsAhead } from '../engine/tasks/revocation.js';
import type { GitHubController, JobOutcome } from '../github/controller.js';
import { ownRun } from '../github/runs/own-run.js';
import { resolveInputs } from '../graph/inputs.js';
import { type Graph, gatesOf } from '../graph/model.js';
import { LogPrinter } from '../logs/printer.js';
import { findingsAsText } from '../report/findings/findings.js';
import { closingLine } from '../report/narration/lines.js';
import type { Rerun } from '../report/summary/run.js';
import { checkResumable } from '../session/resuming.js';
import { type SessionOptions, onStopSignal, openGraph, runSession } from '../session/session.js';
import { type ActionOrigin, claim, openCheckpoint, savedOrigin, watched } from './checkpoint.js';
import { type Identity, idempotencyScope, identify } from './identity.js';
import { type RunSettings, githubContext, graphInputs, runSettings } from './settings.js';
import { type ActionStep, firstAttemptOf } from './step.js';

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

export interface Work {
  graph: Graph;
  inputs: JsonObject;
  origin: RunOrigin;
}

export interface PreparedAttempt extends Pick<
  SessionOptions,
  'origin' | 'saved' | 'ending' | 'idempotencyScope'
> {
  controller?: GitHubController;
}

/** A job suspends by failing, which `fail-fast` answers by cancelling the other legs. */
function refuseFailFast(graph: Graph, { strategy: { failFast, legs } }: RunSettings): void {
  if (!failFast || legs === 1 || gatesOf(graph).size === 0) return;
  throw new UserError(
    'This job suspends at a gate by failing, and GitHub would then cancel the other jobs of its matrix, ' +
      'even in the middle of a side effect. Add this line under the job\'s "strategy:"\n  fail-fast: false',
  );
}

export async function openRun(
  work: Work,
  store: GitStore | undefined,
  around: JobContext,
): Promise<PreparedAttempt> {
  const record = store?.events && RunRecord.of(store.events);
  if (store && record && !record.isOver) return resume(work, store, record, around);
  if (record) around.printer.note(`The last attempt ended ${record.status}, so the run starts over.`);

  // Bad inputs are refused before anything is pushed.
  if (store) {
    refuseFailFast(work.graph, around.settings);
    resolveInputs(work.graph, work.inputs);
  }
  const controller = await controllerFor(work.graph, around, store);
  if (store) await claim(store, around);
  if (!record && Number(around.github.run_attempt) > 1)
    await controller?.startChecks.noneWasLost(Boolean(store));
  if (!store) {
    const scope = idempotencyScope(around, around.settings, around.github);
    return { controller, origin: work.origin, idempotencyScope: scope };
  }

  store.startOver();
  await controller?.limitExpiry();
  const pull = controller?.headIsUnnamed ? await controller.startChecks.pullAtStart() : {};
  const origin: RunOrigin & ActionOrigin = {
    ...work.origin,
    ...pull,
    checkout: around.checkout,
    use: around.use,
  };
  return { controller, origin };
}

async function resume(
  work: Work,
  store: GitStore,
  record: RunRecord,
  around: JobContext,
): Promise<PreparedAttempt> {
  const { graph, inputs } = work;
  around.step.runId = record.runId;
  const controller = await controllerFor(graph, around, store, record);
  const origin = controller?.headIsUnnamed ? { ...work.origin, commit: record.origin.commit } : work.origin;
  checkResumable(record, graph, origin, inputs);
  // A result is claimed too, so that only one use in this attempt can replay it.
  await claim(store, around);
  const withoutFiles = { events: store.events ?? [], files: {} };
  if (record.status === 'succeeded') {
    around.printer.note('An earlier attempt succeeded, so nothing runs again.');
    return { controller, origin, saved: withoutFiles };
  }

  const ending = await controller?.endingOnResume(record);
  // A run that ends at once still runs its `finally` nodes, which may need the files.
  if (ending && graph.finally.length === 0) return { controller, origin, saved: withoutFiles, ending };
  if (!ending) {
    checkSameCheckout(savedOrigin(store.events)?.checkout, around.checkout);
    await controller?.limitExpiry();
  }
  return { controller, origin, ending, saved: await store.restore({ isStale: ending !== undefined }) };
}

export interface JobContext extends Identity {
  graph: Graph;
  step: ActionStep;
  settings: RunSettings;
  github: JsonObject;
  /** For a run that a comment started, the commit that this attempt checked out. */
  checkout?: string;
  token: string | undefined;
  printer: LogPrinter;
}

/** A graph needs one for its gates, or with checkpoints for its doubts. Any other never loads the API client. */
export async function controllerFor(
  graph: Graph,
  { step, settings, name, github, checkout, token, printer }: JobContext,
  store: GitStore | undefined,
  saved?: RunRecord,
): Promise<GitHubController | undefined> {
  const { suspendAfter, jobId, pollInterval } = settings;
  const gates = gatesOf(graph);
  if (gates.size === 0 && !store) return undefined;
  if (!token) {
    const why =
      gates.size > 0 ? 'This graph has gates' : 'A run with checkpoints may have to ask about a side effect';
    throw new UserError(`${why}, so the action's "token" cannot be empty.`);
  }
  const { GitHubController } = await import('../github/controller.js');
  const { redactor, runId } = step;
  const origin = saved && savedOrigin(store?.events);
  return new GitHubController({
    gates,
    github,
    checkout: origin?.checkout ?? checkout,
    token,
    runId,
    name,
    pollInterval,
    job: { id: jobId, runner: process.env.RUNNER_NAME },
    hasEffectsAhead: (record, gate) => hasEffectsAhead(graph, record, gate),
    durable: store && {
      suspendAfter,
      isTiedToRunner: () => store.obstacle !== undefined,
    },
    resumed: saved && {
      began: {
        attempt: firstAttemptOf(runId),
        at: saved.startedAt,
        head: origin?.commit ?? undefined,
        base: origin?.base,
      },
      spent: [...saved.decisions, ...saved.resolutions].flatMap(({ used }) => used),
    },
    redactor,
    note: (text) => printer.note(text),
    warn: (text) => step.annotations.add('warning', text),
  });
}

/**
 * For a run that a comment started, returns the commit of the workspace, or else of the checkout that holds the
 * graph. A comment's event names no commit, and its workflow may check out any, so only git can say which it is.
 */
export function findCheckout(graph: Graph, graphFile: string, github: JsonObject): string | undefined {
  if (github.event_name !== 'issue_comment') return undefined;
  // A repository that merely contains the workspace is not its checkout.
  const env = { GIT_CEILING_DIRECTORIES: path.dirname(process.cwd()) };
  const headIn = (cwd: string) => headCommit({ cwd, env, anyOwner: true }) ?? undefined;
  const commit = headIn('.') ?? headIn(path.dirname(graphFile));
  if (commit || gatesOf(graph).size === 0 || !ownRun(github).thread?.isPull) return commit;
  throw new UserError(
    'A comment on a pull request started this run, so its requests must name the commit that was checked out, ' +
      'but the workspace is not a git checkout. Use actions/checkout before this step, with git on PATH.',
  );
}

/** Approvals were given for the commit that the run began with, and a branch or merge ref may have moved since. */
export function checkSameCheckout(began: string | undefined, now: string | undefined): void {
  if (began === undefined || began === now) return;
  throw new UserError(
    `The run cannot be resumed: it began at commit ${began.slice(0, 7)}, and this attempt has checked out ` +
      `${now?.slice(0, 7) ?? 'none'}. Start a new run. To avoid this, give actions/checkout a commit as its "ref".`,
  );
}
