// How gates guard jobs. Before a job unpacks or runs anything, it verifies the receipts of the gate jobs before it.
// When it is re-run, what it has received decides whether its saved run goes on, starts over or must be left alone.
// If it has approved gates of its own, it hands on a receipt. jobs/receipts.ts has the rules.
import { UserError, messageOf } from '../../base/errors.js';
import type { RunEvent, RunStatus } from '../../engine/events.js';
import type { GivenApproval } from '../../engine/ports.js';
import { RunRecord } from '../../engine/record.js';
import { labelOf } from '../../engine/tasks/task.js';
import type { GitHubController } from '../../github/controller.js';
import { listApprovals } from '../../github/requests/gate-checks.js';
import { type Issuer, ReceiptChecks } from '../../github/requests/receipt-checks.js';
import { JobPosts } from '../../github/runs/job-posts.js';
import { findNode } from '../../graph/address.js';
import { type JobPlan, LAST_JOB, type PlannedJob, planJobs } from '../../graph/jobs.js';
import type { Graph } from '../../graph/model.js';
import {
  type Handed,
  type PastEffects,
  type Pinned,
  type Receipt,
  describeExpiry,
  describeMismatch,
  describeOverwrite,
  describeRepeat,
  digestPinned,
  issueReceipt,
  parseReceipt,
  pinHanded,
  selectLatest,
} from '../../jobs/receipts.js';
import { digestJson, handedValues, isApproved } from '../../jobs/results.js';
import type { JobError } from '../../jobs/share.js';
import type { Slice } from '../../jobs/slice.js';
import type { AttemptHooks, OpenedStep, PreparedAttempt } from '../attempt.js';
import { savedOrigin } from '../checkpoint.js';
import { identify } from '../identity.js';
import type { ReceivedJob } from './earlier.js';

function toHanded({ job, leg, ancestors, handover, files, result }: ReceivedJob): Handed {
  return { job, leg, ancestors, filesDigest: handover.filesDigest, files, values: handedValues(result) };
}

function readReceipt({ job, receipt: given, result }: ReceivedJob): Receipt<Issuer> {
  const receipt = parseReceipt<Issuer>(given, job);
  const listed = new Set(receipt?.approvals.map(({ request }) => request.node));
  if (receipt && result.approvals.every(({ request }) => listed.has(request.node))) return receipt;
  throw new UserError(`The job "${job}" handed on no receipt for its approvals. Re-run that job.`);
}

function listPastEffects(graph: Graph, record: RunRecord, events: readonly RunEvent[]): PastEffects {
  const starts = events
    .filter((event) => event.type === 'node_start')
    .filter(({ once, node }) => once || findNode(graph, node)?.node.sideEffects.length);
  return {
    tasks: [...new Set(starts.map(labelOf))],
    lastStartedAt: starts.at(-1)?.at ?? 0,
    inDoubt: record.unsure(),
  };
}

async function openPosts(graph: Graph, opened: OpenedStep): Promise<JobPosts> {
  const { settings, github, token = '', printer, step } = opened;
  const { name } = await identify(graph, settings, github, token);
  const warn = (text: string) => step.annotations.add('warning', text);
  return new JobPosts({ github, token, name, note: (text) => printer.note(text), warn });
}

/** A refusal that would have ended a run on one machine, so the last job has to end the run in the same way. */
export class ApprovalLapsed extends UserError {
  constructor(
    message: string,
    readonly ending: JobError,
  ) {
    super(message);
  }
}

export class JobGuard {
  private readonly plan: JobPlan;
  private readonly job: PlannedJob;
  private readonly handed: Handed[];
  private readonly pinned: Pinned;
  private readonly digest: string;
  private readonly receipts: Receipt<Issuer>[];
  private readonly checks?: ReceiptChecks;
  private controller?: GitHubController;

  /** `graph` is the whole graph. */
  constructor(
    private readonly graph: Graph,
    slice: Slice,
    received: readonly ReceivedJob[],
    private readonly opened: OpenedStep,
  ) {
    this.plan = planJobs(graph);
    this.job = slice.job;
    const counted = new Set(slice.results);
    const jobs = received.filter(({ result }) => counted.has(result));
    this.handed = jobs.map(toHanded);
    this.pinned = pinHanded(this.handed);
    // Only the last job runs after others have gone wrong, and how they did is news to its nodes.
    const endings = [slice.digest, jobs.map(({ result }) => result.status)];
    this.digest = this.isLast ? digestJson([this.pinned, endings]) : digestPinned(this.pinned);
    this.receipts = jobs.filter(({ result }) => isApproved(result)).map(readReceipt);
    if (this.receipts.length > 0) this.checks = this.createChecks(this.receipts);
  }

  private get isLast(): boolean {
    return this.job.id === LAST_JOB;
  }

  get hooks(): AttemptHooks {
    const guardsJobs = [...this.plan.jobs.values()].some(({ ancestors }) => ancestors.includes(this.job.id));
    return {
      received: this.digest,
      amongJobs: {
        handed: this.handed.length > 0 ? this.digest : undefined,
        guardsJobs,
        earlier: this.checks,
      },
      findReasonToStartOver: (record, events, controller) =>
        this.findReasonToStartOver(record, events, controller),
      beforeSession: (prepared) => this.beforeSession(prepared),
    };
  }

  /** Throws unless what the job has received was approved, and the approvals still stand. */
  async verify(): Promise<void> {
    for (const receipt of this.receipts) {
      const ancestors = this.plan.jobs.get(receipt.job)?.ancestors ?? [];
      const mismatch = describeMismatch(receipt, ancestors, this.handed);
      if (mismatch) throw this.refusal(mismatch, `Re-run the job "${receipt.job}" to ask again.`);
      const overwrite = describeOverwrite(receipt, this.handed);
      if (overwrite) throw this.refusal(overwrite, 'Put that job before the gate or behind it.');
    }
    const lapse = await this.checks?.verify();
    if (!lapse) return;
    if (lapse.ending && this.opened.settings.checkpoints && Number(this.opened.github.run_attempt) > 1) {
      const posts = await openPosts(this.graph, this.opened);
      await posts.withdrawWaits(lapse.reason).catch((error: unknown) => {
        this.opened.step.annotations.add(
          'warning',
          `This job may still show as suspended. ${messageOf(error)}`,
        );
      });
    }
    throw this.refusal(
      lapse.reason,
      lapse.ending ? '' : 'Re-run the job once that has changed.',
      lapse.ending,
    );
  }

  /** Returns the receipt for the approvals of a job that has succeeded. */
  async issue(approvals: readonly GivenApproval[], record: RunRecord): Promise<Receipt<Issuer>> {
    if (!this.controller) throw new Error('a job with approvals has no controller');
    const requests = approvals.map(({ request }) => request);
    const issuer = await this.controller.describeIssuer(requests, record).catch((error: unknown) => {
      throw new UserError(`No receipt could be made for its approvals. Re-run the job. ${messageOf(error)}`);
    });
    return issueReceipt(this.job.id, this.pinned, approvals, issuer);
  }

  private refusal(reason: string, advice: string, ending?: JobError['status']): UserError {
    const message = `The job "${this.job.id}" ran nothing, because ${reason}. ${advice}`.trim();
    return ending
      ? new ApprovalLapsed(message, { status: ending, cause: 'controller', reason })
      : new UserError(message);
  }

  private createChecks(receipts: readonly Receipt<Issuer>[]): ReceiptChecks {
    const { github, token, settings, step } = this.opened;
    if (!token)
      throw new UserError(`This job has to check approvals, so the action's "token" cannot be empty.`);
    const job = { id: settings.jobId, runner: process.env.RUNNER_NAME };
    const warn = (text: string) => step.annotations.add('warning', text);
    const { pollInterval } = settings;
    return new ReceiptChecks({ github, token, job, pollInterval, redactor: step.redactor, warn }, receipts);
  }

  /**
   * A job that began in time and then suspended goes on after the expiry, as a run on one machine does. A job with only
   * a gate must begin in time too, since the jobs behind it look at the expiry of its approval alone.
   */
  private beforeSession({ controller, saved }: PreparedAttempt): void {
    this.controller = controller;
    const status = saved && RunRecord.of(saved.events).status;
    if (this.isLast || status === 'suspended' || status === 'succeeded') return;
    for (const { job, approvals } of selectLatest(this.receipts)) {
      const expiry = describeExpiry(this.graph, approvals, Date.now(), this.job.nodes);
      const advice = this.plan.jobs.get(job)?.hasEffects
        ? 'Start a new run.'
        : `Re-run the job "${job}" to ask again.`;
      if (expiry) throw this.refusal(expiry, advice, 'expired');
    }
  }

  private async findReasonToStartOver(
    record: RunRecord,
    events: readonly RunEvent[],
    controller: GitHubController | undefined,
  ): Promise<string | undefined> {
    this.controller = controller;
    const past = listPastEffects(this.graph, record, events);
    const hasChanged = savedOrigin(events)?.received !== this.digest;
    const change = hasChanged ? 'earlier jobs have handed on other files or outputs' : undefined;
    const reason = change ?? (past.tasks.length === 0 ? await this.findLapse(record) : undefined);
    if (!reason && !record.isOver) return undefined;
    const guarding = this.receipts.filter(({ job }) => this.job.gatesBefore.includes(job));
    const repeat = describeRepeat(past, guarding);
    if (repeat && !(await this.mayRepeat(record))) {
      const cause = reason ?? `it has ended ${record.status}`;
      throw new UserError(
        `The job "${this.job.id}" cannot go on, since ${cause}. It cannot start over either: ${repeat}. Start a new run.`,
      );
    }
    if (!reason) return undefined;
    await (await openPosts(this.graph, this.opened)).withdrawRun(record.runId, reason);
    return reason.replace(/^./, (first) => first.toUpperCase());
  }

  /** With no earlier approval to rely on, a job starts over when a run on one machine would. So does `finally`. */
  private async mayRepeat(record: RunRecord): Promise<boolean> {
    if (this.isLast) return true;
    if (this.receipts.length > 0) return false;
    if (record.isOver) return true;
    return (
      record.status === 'failed' && (await this.controller?.startChecks.findRestart(record)) !== undefined
    );
  }

  /** Says why a job that has succeeded must ask again, rather than hand on a receipt that later jobs would refuse. */
  private async findLapse(record: RunRecord): Promise<string | undefined> {
    const approvals = record.status === 'succeeded' ? listApprovals(record) : [];
    if (approvals.length === 0 || !this.hooks.amongJobs?.guardsJobs) return undefined;
    const waiting = [...this.graph.nodes.keys()].filter((id) => !this.job.nodes.includes(id));
    const expiry = describeExpiry(this.graph, approvals, Date.now(), waiting);
    if (expiry) return expiry;
    const lapse = await this.createChecks([await this.issue(approvals, record)]).verify();
    return lapse?.ending ? lapse.reason : undefined;
  }
}

/** The last job's share. The run has its result, so trouble only warns. */
export async function finishGates(
  graph: Graph,
  { status, isOver = false }: { status: RunStatus; isOver?: boolean },
  opened: OpenedStep,
): Promise<void> {
  if (!opened.token || ![...planJobs(graph).jobs.values()].some(({ needsCheckpoint }) => needsCheckpoint))
    return;
  const hasSucceeded = status === 'succeeded';
  try {
    await (await openPosts(graph, opened)).finish(hasSucceeded || isOver, hasSucceeded);
  } catch (error) {
    const text = `A decision made while the jobs ran may be left to the scheduled wake. ${messageOf(error)}`;
    opened.step.annotations.add('warning', text);
  }
}
