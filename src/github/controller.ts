// The controller of a run in Actions: one loop that serves all of its gates and its commit status.
import { slug } from '../approval/commands.js';
import { messageOf } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import type { RunEvent, RunStatus } from '../engine/events.js';
import type {
  Answer,
  Controller,
  Doubt,
  Effect,
  Ending,
  GateRequest,
  GivenApproval,
  Resolution,
  Veto,
} from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';
import type { Gate, Milliseconds, NodeId } from '../graph/model.js';
import { oncePerTopic } from '../logs/warnings.js';
import { clippedInMiddle, redactedText } from '../report/markdown.js';
import { describeStandingFailures } from '../report/tally.js';
import type { Redactor } from '../secrets/redactor.js';
import { GitHubApi } from './api/client.js';
import { GitHubError, failedAs } from './api/error.js';
import { type CleanupTask, finish, threadChores } from './closing.js';
import { PollLoop } from './poll-loop.js';
import { type Confirming, approvalsIn } from './requests/approved-gates.js';
import { GatePoll } from './requests/gate-poll.js';
import { type Asking, doubtAsRequest, termsOf } from './requests/gate-wait.js';
import { SuspendHandshake } from './requests/parking.js';
import { SuspensionTimer } from './requests/suspension-timer.js';
import { RunStatusQueue } from './runs/commit-status.js';
import type { RunContext } from './runs/context.js';
import { latestExpiry } from './runs/latest-expiry.js';
import { type JobClues, ownJobName } from './runs/own-job.js';
import { ownRun } from './runs/own-run.js';
import { type Beginning, type RequestTarget, readScene } from './runs/scene.js';
import { StartChecks } from './runs/start-checks.js';
import { ThreadReader } from './threads/reader.js';

export interface ControllerOptions {
  gates: ReadonlyMap<NodeId, Gate>;
  /** The context of that name. */
  github: JsonObject;
  /** The commit that the workspace is at, if it is a git checkout. */
  checkout?: string;
  token: string;
  runId: string;
  name: string;
  pollInterval: Milliseconds;
  job?: JobClues;
  /** Whether a side effect behind the gate may still start. */
  hasEffectsAhead?: (record: RunRecord, gate: NodeId) => boolean;
  /** For a run that has checkpoints. */
  durable?: { suspendAfter: Milliseconds; isTiedToRunner: () => boolean };
  resumed?: { began: Beginning; spent: readonly string[] };
  redactor: Redactor;
  note: (text: string) => void;
  warn: (text: string) => void;
}

export interface JobOutcome {
  status: RunStatus;
  reason?: string;
  /** A re-run would carry on, so the run's issue stays open. */
  resumable?: boolean;
}

/** How long a token that used to work may be refused before the gates fail. */
const refusalPatience = 600_000;

/** Such as `release.deploy` for the job `deploy` of release.yml. */
function labelJob({ workflow_ref: workflow }: JsonObject, job: string): string {
  const file = typeof workflow === 'string' ? /\/workflows\/(.+?)\.ya?ml@/.exec(workflow)?.[1] : undefined;
  return slug(file ? `${file}.${job}` : job);
}

function describeEnding({ status, reason, resumable }: JobOutcome, redactor: Redactor): string {
  const how =
    { succeeded: 'succeeded', failed: 'failed', expired: 'expired' }[status as string] ?? `was ${status}`;
  const next = resumable && status !== 'suspended' ? ' Re-run the job to resume it.' : '';
  const why = reason && clippedInMiddle(redactedText(reason, redactor), 500, ' ').replace(/\.$/, '');
  return `The run ${how}${why ? `: ${why}` : ''}.${next}`;
}

export class GitHubController implements Controller {
  readonly startChecks: StartChecks;
  readonly suspension: Controller['suspension'];
  latestExpiry?: number;
  private readonly context: RunContext;
  /** Only for a run that has checkpoints. */
  private readonly parking?: SuspendHandshake;
  private readonly status: RunStatusQueue;
  private readonly loop: PollLoop;
  private readonly began: Beginning;
  private readonly asking: Asking[] = [];
  private readonly confirming: Confirming[] = [];
  /** Approvals that the run relies on, which may be from an earlier attempt. */
  private readonly given: GivenApproval[] = [];
  private readonly skipped = new Set<NodeId>();
  private record?: RunRecord;
  private requestTarget?: RequestTarget;
  private gates?: GatePoll;
  private jobName?: string | null;
  private started = false;
  private abandoned = false;
  private refusedSince?: number;

  constructor(private readonly options: ControllerOptions) {
    const { token, runId, name, job, redactor, note, durable, resumed } = options;
    const run = { ...ownRun(options.github), checkout: options.checkout };
    const api = new GitHubApi({ token, apiUrl: run.apiUrl, repository: run.repository });
    const warn = oncePerTopic(options.warn);
    const spent = resumed?.spent ?? [];
    this.context = {
      api,
      run,
      runId,
      name,
      jobLabel: labelJob(options.github, run.origin.job),
      job,
      hasEffectsAhead: (gate) => Boolean(this.record && options.hasEffectsAhead?.(this.record, gate)),
      standingFailures: () => this.record && describeStandingFailures(this.record),
      durable: Boolean(durable),
      isTiedToRunner: durable?.isTiedToRunner,
      spent,
      redactor,
      note,
      warn,
    };
    this.began = resumed?.began ?? { attempt: run.origin.attempt, at: Date.now() };
    this.startChecks = new StartChecks((signal) => this.connect(signal), warn);
    this.status = new RunStatusQueue(this.context, options.gates.size === 0);
    this.loop = new PollLoop(options.pollInterval, (signal) => this.turn(signal));
    if (!durable) return;
    const timer = new SuspensionTimer(durable.suspendAfter, options.pollInterval);
    const parking = (this.parking = new SuspendHandshake(timer, this.loop, warn));
    this.suspension = (signal) =>
      parking.due(() => (this.asking.length === 0 ? this.gates : undefined), signal);
  }

  /** A comment's event does not say which commit its pull request is at. */
  get headIsUnnamed(): boolean {
    const { thread } = this.context.run;
    return Boolean(thread?.isPull && !thread.head);
  }

  ask(asked: GateRequest, signal: AbortSignal): Promise<Answer> {
    return this.wait({ asked, terms: this.termsFor(asked) }, signal);
  }

  confirm(effect: Effect, signal: AbortSignal): Promise<Veto | undefined> {
    return new Promise((resolve, reject) => {
      this.given.push(...effect.approvals);
      this.confirming.push({ effect, resolve, reject });
      signal.addEventListener('abort', () => reject(new Error('the effect is no longer wanted')));
      this.loop.wake();
    });
  }

  resolve(doubt: Doubt, signal: AbortSignal): Promise<Resolution | Ending> {
    return this.wait(doubtAsRequest(doubt), signal);
  }

  /** Why the saved run must not carry on, if that is so. */
  async endingOnResume(record: RunRecord): Promise<Ending | undefined> {
    const ending = await this.startChecks.ending(record, this.options.gates.size > 0);
    this.started ||= ending !== undefined || Boolean(this.gates?.thread.needsClosing);
    return ending;
  }

  /** Only for a run that has checkpoints. */
  async limitExpiry(): Promise<void> {
    this.latestExpiry = await latestExpiry(this.context, this.began);
  }

  async park(): Promise<boolean> {
    return (await this.parking?.park(this.gates)) ?? false;
  }

  /** A run that is being parked hears of a cancellation only afterwards, and GitHub may be hanging. */
  stopParking(): void {
    this.parking?.stop();
  }

  observe(event: RunEvent, record: RunRecord): void {
    this.record = record;
    if (event.type === 'run_resume' && !event.in_place) this.given.push(...approvalsIn(record));
    if (event.type === 'gate_decision' || event.type === 'doubt_resolved') this.parking?.runMovedOn();
    if (this.options.gates.size === 0) return;
    // The open requests tell of it.
    if (event.type === 'error' && event.contained && this.started) this.loop.wake();
    if (event.type === 'node_skip' && event.status === 'skipped' && this.options.gates.has(event.node)) {
      // A run that went wrong before the gate has not passed it, and takes no older run's place.
      if (!record.error) this.skipped.add(event.node);
    } else if (event.type === 'node_end' && this.options.gates.has(event.node)) {
      if (event.status === 'failed') this.gates?.stayedShut(event.node, event.reason ?? 'the gate failed');
      // A run goes on without a gate whose branch was stopped, or which has a route for its failure.
      if (!event.output && !record.error) this.status.running(record.waiting());
    } else if (['run_start', 'run_resume', 'gate_request', 'gate_decision'].includes(event.type)) {
      this.status.running(record.waiting());
    } else {
      return;
    }
    this.started = true;
    this.loop.wake();
  }

  /** The run is another process's, so this one says nothing more. */
  abandon(): void {
    this.abandoned = true;
    this.loop.abandon();
  }

  /** Brings the comments, the issue and the commit status up to date, as far as `timeLimit` allows. */
  async close({ status, reason, resumable }: JobOutcome, timeLimit: Milliseconds): Promise<void> {
    const signal = AbortSignal.timeout(timeLimit);
    await this.loop.stop(timeLimit / 3);
    // The attempt that succeeded may have died before it could say so.
    this.started ||= status === 'succeeded' && this.options.gates.size > 0;
    if (!this.started || this.abandoned) return;
    const attend = (chore: CleanupTask) => finish(chore, this.context.warn, signal);
    await attend({
      work: () => this.takeUp(signal),
      pending: () => !this.gates || this.skipped.size + this.given.length > 0,
    });
    const { gates, requestTarget, status: queue } = this;
    const parked = this.parking?.parked ?? false;
    queue.ended(status, reason);
    if (!parked)
      gates?.setUnwatched(true, describeEnding({ status, reason, resumable }, this.context.redactor));
    const chores = gates ? threadChores(gates, { parked, resumable }, signal) : [];
    if (requestTarget)
      chores.push({ work: () => queue.send(requestTarget.commit, signal), pending: () => queue.pending });
    await Promise.all(chores.map(attend));
  }

  private termsFor({ node }: GateRequest): Asking['terms'] {
    const { gates } = this.options;
    const gate = gates.get(node);
    if (!gate) throw new Error(`"${node}" is not a gate`);
    return termsOf(gate, gates);
  }

  private wait<T>(what: Pick<Asking, 'asked' | 'terms'>, signal: AbortSignal): Promise<T> {
    this.started = true;
    return new Promise((resolve, reject) => {
      this.asking.push({ ...what, signal, resolve: resolve as Asking['resolve'], reject });
      signal.addEventListener('abort', () => {
        reject(new Error('the request was withdrawn'));
        this.loop.wake();
      });
      this.loop.wake();
    });
  }

  private async connect(signal: AbortSignal): Promise<GatePoll> {
    const { api, run } = this.context;
    const requestTarget = (this.requestTarget ??= await readScene(api, run, this.began, signal));
    return (this.gates ??= new GatePoll({
      ...this.context,
      requestTarget,
      reader: await ThreadReader.open(api, signal),
    }));
  }

  /** Hands over the gates that were reached or skipped since the last turn. */
  private async takeUp(signal: AbortSignal): Promise<GatePoll> {
    const gates = await this.connect(signal);
    const { durable, job = {} } = this.options;
    if (durable && this.asking.length > 0 && this.jobName === undefined) {
      this.jobName = await ownJobName(this.context, job, signal);
    }
    for (const approval of this.given.splice(0)) {
      if (!gates.find(approval.request)) gates.restore(approval, this.termsFor(approval.request));
    }
    for (const asking of this.asking.splice(0)) gates.add(asking, this.jobName ?? undefined);
    for (const confirming of this.confirming.splice(0)) gates.confirm(confirming);
    for (const gate of this.skipped) {
      gates.otherRuns?.pass(gate, 'skipped');
      if (gates.otherRuns) this.status.skipped(gate);
    }
    this.skipped.clear();
    return gates;
  }

  /** Each part goes on when another fails. Resolves to whether there is more to do. */
  private async turn(signal: AbortSignal): Promise<boolean> {
    const chore = (work?: Promise<void>) => work?.catch((error) => this.reportTrouble(error, signal));
    let givenUp = false;
    try {
      const gates = await this.takeUp(signal);
      if (this.requestTarget) await chore(this.status.send(this.requestTarget.commit, signal));
      for (let pass = 0; pass < 4 && (await gates.poll(signal)); pass++);
      this.refusedSince = undefined;
    } catch (error) {
      givenUp = this.isHopeless(error, signal);
      if (givenUp) this.failGates(error);
      else this.reportTrouble(error, signal);
    }
    const { gates } = this;
    await chore(gates?.otherRuns?.markOlder(signal));
    return (
      !givenUp &&
      (!gates ||
        gates.pending ||
        gates.isWatching ||
        this.status.pending ||
        Boolean(gates.otherRuns?.pending))
    );
  }

  private isHopeless(error: unknown, signal: AbortSignal): boolean {
    if (signal.aborted || failedAs(error, 'transient')) return false;
    if (!(error instanceof GitHubError) || !this.gates?.hasRead) return true;
    this.refusedSince ??= Date.now();
    return Date.now() - this.refusedSince > refusalPatience;
  }

  private failGates(error: unknown): void {
    for (const { reject } of [...this.asking.splice(0), ...this.confirming.splice(0)]) reject(error);
    this.gates?.failAll(error);
  }

  private reportTrouble(error: unknown, signal: AbortSignal): void {
    if (signal.aborted) return;
    const kind = error instanceof GitHubError ? error.kind : 'unexpected';
    this.context.warn(`${kind} failure`, `Will keep trying. ${messageOf(error)}`);
  }
}
