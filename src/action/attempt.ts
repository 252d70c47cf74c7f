// One attempt of a job. It decides whether this attempt begins a run, resumes one or only repeats its result,
// and then runs the session with approvals from GitHub.
import type { ActionCatalog } from '../actions/catalog.js';
import { listAllGates } from '../approval/gate-names.js';
import { UserError } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import type { GitStore } from '../checkpoint/git/git-store.js';
import type { RunEvent, RunOrigin } from '../engine/events.js';
import { RunTaken } from '../engine/ports.js';
import { RunRecord } from '../engine/record.js';
import { hasEffectsAhead } from '../engine/routing/lookahead.js';
import type { GitHubController, JobOutcome } from '../github/controller.js';
import type { GitHubDeployments } from '../github/deployments.js';
import type { AmongJobs } from '../github/runs/own-run.js';
import { listGraphs } from '../graph/address.js';
import { resolveInputs } from '../graph/declarations.js';
import { type Graph, nodesWhere } from '../graph/model.js';
import { hasLocks, hasLongWaits } from '../graph/waiting.js';
import type { LogPrinter } from '../logs/printer.js';
import { closingLine } from '../report/log.js';
import type { Rerun } from '../report/summary/run.js';
import { checkResumable } from '../session/resuming.js';
import {
  type SessionOptions,
  type SessionResult,
  describeOutcome,
  onStopSignal,
  runSession,
} from '../session/session.js';
import { type ActionOrigin, claim, openCheckpoint, savedOrigin, withTakenHandler } from './checkpoint.js';
import { type Identity, idempotencyScope, identify } from './identity.js';
import { LockWaker } from './lock-waker.js';
import type { RunSettings } from './settings.js';
import { type ActionStep, parseFirstAttempt } from './step.js';

/**
 * Milliseconds allowed for the last updates to GitHub. The runner kills a cancelled step 10 s after its signal, and
 * the nodes and the checkpoint come first.
 */
const closingTime = { usual: 30_000, cancelled: 2500, afterSignal: 9500 };

function timeToClose(signalledAt: number | undefined): number {
  if (signalledAt === undefined) return closingTime.usual;
  return Math.max(0, Math.min(closingTime.cancelled, signalledAt + closingTime.afterSignal - Date.now()));
}

function predictRerun({ isFinished }: RunRecord, store: GitStore | undefined): Rerun {
  if (!store || isFinished) return 'starts over';
  const reason = store.whyNotResumable;
  return reason ? { obstacle: reason } : 'resumes';
}

/** Opens the checkpoint, if there is a key, and runs the attempt. `graph` has the nodes that this job runs. */
export async function runWithCheckpoint(
  definition: RunDefinition,
  opened: OpenedStep,
  hooks: AttemptHooks = {},
  graph = definition.graph,
): Promise<void> {
  const { step, settings, github, token, removeEarlyExit } = opened;
  const job = { ...(await identify(graph, settings, github, token)), ...opened, graph, hooks };
  const { store, name } = await openCheckpoint(job);
  try {
    const wasSignalled = await runAttempt(definition, store, { ...job, name });
    if (!wasSignalled) await store?.sweep();
  } catch (error) {
    if (!(error instanceof RunTaken)) throw error;
    removeEarlyExit();
    step.taken(error);
  } finally {
    await store?.close();
  }
}

/** Resolves to whether the runner has told the step to stop. */
async function runAttempt(
  definition: RunDefinition,
  store: GitStore | undefined,
  job: JobContext,
): Promise<boolean> {
  const { step, settings, github, token, printer, hooks, removeEarlyExit } = job;
  const openLocks = hasLocks(job.graph) ? (await import('./locks.js')).prepareLocks(job) : undefined;
  const openDeployments = await prepareDeployments(job);
  const prepared = await prepareAttempt(definition, store, job);
  const deployments = openDeployments?.();
  const shared = openLocks?.(savedOrigin(prepared.saved?.events) ?? prepared.origin);
  const waker = shared && new LockWaker(job);
  let lastRecord: RunRecord | undefined;
  const { controller } = prepared;
  let outcome: JobOutcome = { status: 'failed', resumable: Boolean(store) };
  let signalledAt: number | undefined;
  let stopListening: (() => void) | undefined;
  try {
    hooks.beforeSession?.(prepared);
    const session = await runSession({
      ...definition,
      ...prepared,
      store: store && withTakenHandler(store, () => controller?.abandon()),
      locks: shared && waker?.watch(shared.locks, controller),
      deployments,
      runId: step.runId,
      concurrency: settings.concurrency,
      github,
      job: settings.contexts,
      token,
      redactor: step.redactor,
      printer,
      onEvent(event, soFar) {
        // This listener must not be added before the session has its own, or a signal in between would be lost.
        stopListening ??= onStopSignal(() => {
          signalledAt ??= Date.now();
          controller?.stopParking();
          deployments?.hurry(closingTime.cancelled);
        });
        removeEarlyExit();
        step.events.push(event);
        controller?.observe(event, soFar);
      },
    });
    const { record, events, posts } = session;
    lastRecord = record;
    const { status, reason } = describeOutcome({ record, posts });
    const rerun = predictRerun(record, store);
    step.events = events;
    printer.note(closingLine(record));
    await printer.flushed();
    removeEarlyExit();
    if (hooks.conclude) await hooks.conclude({ session, rerun, store });
    else step.ended(definition.graph, record, rerun, posts);
    outcome = { status, reason, resumable: rerun === 'resumes' };
  } finally {
    const closing = controller?.close(outcome, timeToClose(signalledAt), {
      mayOverrun: signalledAt === undefined,
    });
    await Promise.all([closing, shared?.close(lastRecord)]);
    if (signalledAt === undefined) await waker?.close(outcome.status !== 'suspended');
    stopListening?.();
  }
  return signalledAt !== undefined;
}

/** Refuses a missing token before anything is pushed. The records are opened later, once the run's id is known. */
async function prepareDeployments(job: JobContext): Promise<(() => GitHubDeployments) | undefined> {
  const { graph, step, github, checkout, name, token } = job;
  if (!listGraphs(graph).some((one) => nodesWhere(one, ({ deployment }) => deployment).length > 0))
    return undefined;
  if (!token)
    throw new UserError('This graph records deployments, so the action\'s "token" cannot be empty.');
  const { GitHubDeployments } = await import('../github/deployments.js');
  const warn = (text: string) => step.annotations.add('warning', text);
  return () =>
    new GitHubDeployments({
      github,
      checkout,
      token,
      name,
      runId: step.runId,
      redactor: step.redactor,
      warn,
    });
}

export interface RunDefinition extends Pick<SessionOptions, 'slice'> {
  graph: Graph;
  inputs: JsonObject;
  origin: RunOrigin;
  actions?: ActionCatalog;
}

export interface PreparedAttempt extends Pick<
  SessionOptions,
  'origin' | 'saved' | 'ending' | 'idempotencyScope'
> {
  controller?: GitHubController;
}

/** A job suspends by failing, which `fail-fast` answers by cancelling the other legs. */
const cancelsOtherLegs = ({ strategy }: RunSettings): boolean => strategy.failFast && strategy.legs !== 1;

const failFastObstacle =
  'suspending would cancel the other jobs of its matrix, which lacks "fail-fast: false"';

function refuseFailFast(graph: Graph, settings: RunSettings): void {
  if (!cancelsOtherLegs(settings) || listAllGates(graph).size === 0) return;
  throw new UserError(
    'This job suspends at a gate by failing, and GitHub would then cancel the other jobs of its matrix, ' +
      'even in the middle of a side effect. Add this line under the job\'s "strategy:"\n  fail-fast: false',
  );
}

const isAtRest = ({ status }: RunRecord): boolean => status === 'suspended' || status === 'succeeded';

async function prepareAttempt(
  definition: RunDefinition,
  store: GitStore | undefined,
  job: JobContext,
): Promise<PreparedAttempt> {
  const record = store?.events && RunRecord.of(store.events);
  if (store && record) {
    const earlier = await createController(definition.graph, job, store, record);
    const lacksFiles = record.status === 'succeeded' && job.hooks.mustRunAgain?.(store);
    const outdated =
      (await job.hooks.findReasonToStartOver?.(record, store.events ?? [], earlier)) ??
      (lacksFiles ? 'The checkpoint has no copy of the files that this job hands on' : undefined);
    // An attempt that was re-run after a failure may have died before it took up the commands.
    const mayHaveFailed = record.status === 'failed' || (!record.isOver && !isAtRest(record));
    const restarter = mayHaveFailed ? await earlier?.startChecks.findRestart(record) : undefined;
    // A stale run is not restarted, but ends as it would on a resume.
    const isRestart = restarter !== undefined && !record.isOver && !(await earlier?.endingOnResume(record));
    if (!record.isOver && !isRestart && !outdated)
      return prepareResume(definition, store, record, earlier, job);
    if (mayHaveFailed) await earlier?.startChecks.retire();
    const cause = restarter ? `${restarter} wrote /restart` : `The last attempt ended ${record.status}`;
    job.printer.note(`${outdated ?? cause}, so the run starts over.`);
  }

  // Bad inputs are refused before anything is pushed.
  if (store) {
    refuseFailFast(job.graph, job.settings);
    resolveInputs(definition.graph, definition.inputs);
  }
  const controller = await createController(definition.graph, job, store);
  if (store) await claim(store, job);
  if (!record && Number(job.github.run_attempt) > 1)
    await controller?.startChecks.noneWasLost(Boolean(store));
  if (!store) {
    const scope = idempotencyScope(job, job.settings, job.github);
    return { controller, origin: definition.origin, idempotencyScope: scope };
  }

  store.startOver();
  await controller?.limitExpiry();
  const pull = controller?.headIsUnnamed ? await controller.startChecks.pullAtStart() : {};
  const origin: RunOrigin & ActionOrigin = {
    ...definition.origin,
    ...pull,
    checkout: job.checkout,
    use: job.use,
    received: job.hooks.received,
  };
  return { controller, origin };
}

async function prepareResume(
  definition: RunDefinition,
  store: GitStore,
  record: RunRecord,
  controller: GitHubController | undefined,
  job: JobContext,
): Promise<PreparedAttempt> {
  const { graph, inputs } = definition;
  job.step.runId = record.runId;
  const origin = controller?.headIsUnnamed
    ? { ...definition.origin, commit: record.origin.commit }
    : definition.origin;
  checkResumable(record, graph, origin, inputs);
  // A finished run is claimed too, so that only one use of the action in this attempt can repeat its result.
  await claim(store, job);
  const withoutFiles = { events: store.events ?? [], files: {} };
  if (record.status === 'succeeded') {
    job.printer.note('An earlier attempt succeeded, so nothing runs again.');
    return { controller, origin, saved: withoutFiles };
  }

  const ending = await controller?.endingOnResume(record);
  // A run that ends at once still runs its `finally` nodes, which may need the files.
  if (ending && graph.finally.length === 0) return { controller, origin, saved: withoutFiles, ending };
  if (!ending) {
    checkSameCheckout(savedOrigin(store.events)?.checkout, job.checkout);
    await controller?.limitExpiry();
  }
  return { controller, origin, ending, saved: await store.restore({ isStale: ending !== undefined }) };
}

/** What the step knows before it touches a checkpoint. */
export interface OpenedStep {
  step: ActionStep;
  settings: RunSettings;
  github: JsonObject;
  /** For a run that a comment started, the commit that this attempt checked out. */
  checkout?: string;
  token: string | undefined;
  printer: LogPrinter;
  /** Until this is called, a signal ends the process at once. */
  removeEarlyExit: () => void;
}

/** Where one of a graph's `jobs` differs from a whole run. */
export interface AttemptHooks {
  /** The digest of what earlier jobs have handed on, for the checkpoint to record. */
  received?: string;
  amongJobs?: AmongJobs;
  /** Returns why the saved run is to be replaced, if it is. Throws if it can be neither resumed nor replaced. */
  findReasonToStartOver?(
    record: RunRecord,
    events: readonly RunEvent[],
    controller: GitHubController | undefined,
  ): Promise<string | undefined>;
  /** Whether a saved run that has succeeded is to start over, because its files cannot be handed on again. */
  mustRunAgain?(store: GitStore): boolean;
  /** Runs once the checkpoint is claimed, and before any node. */
  beforeSession?(prepared: PreparedAttempt): void;
  /** Reports the session's end in place of `step.ended`. */
  conclude?(end: AttemptEnd): Promise<void> | void;
}

export interface AttemptEnd {
  session: SessionResult;
  rerun: Rerun;
  store?: GitStore;
}

export interface JobContext extends Identity, OpenedStep {
  /** For one of a graph's `jobs`, it has only the nodes that this job runs. */
  graph: Graph;
  hooks: AttemptHooks;
}

/**
 * Only a graph with gates or locks, a job behind a gate, or a run with checkpoints, which may ask about a task in doubt,
 * needs a controller. Other runs never load the API client.
 */
async function createController(
  whole: Graph,
  { graph, step, settings, name, github, checkout, token, printer, hooks }: JobContext,
  store: GitStore | undefined,
  saved?: RunRecord,
): Promise<GitHubController | undefined> {
  const { suspendAfter, jobId, pollInterval } = settings;
  const gates = listAllGates(graph);
  const { amongJobs } = hooks;
  if (gates.size === 0 && !store && !hasLocks(graph) && !amongJobs?.earlier) {
    if (hasLongWaits(graph))
      printer.note('Without a "checkpoint-key", the job keeps its runner while it waits.');
    return undefined;
  }
  if (!token) {
    const why =
      gates.size > 0 ? 'This graph has gates' : 'A run with checkpoints may have to ask about a side effect';
    throw new UserError(`${why}, so the action's "token" cannot be empty.`);
  }
  const { GitHubController } = await import('../github/controller.js');
  const { redactor } = step;
  const runId = saved?.runId ?? step.runId;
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
    hasEffectsAhead: (record, gate) => hasEffectsAhead(whole, record, gate),
    hasOtherWaits: hasLocks(graph) || (store !== undefined && hasLongWaits(graph)),
    amongJobs,
    durable: store && {
      suspendAfter,
      obstacle: gates.size === 0 && cancelsOtherLegs(settings) ? failFastObstacle : undefined,
      isTiedToRunner: () => store.whyNotResumable !== undefined,
    },
    resumed: saved && {
      began: {
        attempt: parseFirstAttempt(runId),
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

/** Approvals were given for the commit that the run began with, and a branch or merge ref may have moved since. */
function checkSameCheckout(began: string | undefined, now: string | undefined): void {
  if (began === undefined || began === now) return;
  throw new UserError(
    `The run cannot be resumed: it began at commit ${began.slice(0, 7)}, and this attempt has checked out ` +
      `${now?.slice(0, 7) ?? 'none'}. Start a new run. To avoid this, give actions/checkout a commit as its "ref".`,
  );
}
