// `command: wake`: goes round the threads until no job is left that GitHub may yet agree to re-run,
// then leaves the rest to the schedules.
import { isOpen } from '../../approval/timeline.js';
import { messageOf } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import { oncePerTopic } from '../../logs/warnings.js';
import type { Redactor } from '../../secrets/redactor.js';
import { GitHubApi, type WorkflowRun } from '../api/client.js';
import { GitHubError, failedAs } from '../api/error.js';
import { persistently } from '../api/persistence.js';
import { rerunPeriod } from '../runs/latest-expiry.js';
import { ownRun } from '../runs/own-run.js';
import { type Reading, ThreadReader } from '../threads/reader.js';
import type { WakeContext } from './context.js';
import { findRun, tellOnce } from './dead-ends.js';
import { dueRequests } from './due-requests.js';
import { byJob, wakeJob } from './job-waking.js';
import { type PendingWork, isFrequentWake, keepSchedule, missesReviews, reviewWorkflow } from './schedule.js';
import { candidates } from './threads.js';

export interface WakeOptions {
  /** The context of that name. */
  github: JsonObject;
  token: string;
  redactor: Redactor;
  /** Waits between two rounds. Resolves to false when it is time to leave the rest to the schedule. */
  pause: () => Promise<boolean>;
  note: (text: string) => void;
  warn: (text: string) => void;
  /** For what a later wake will not put right. */
  fail: (text: string) => void;
}

const timeToStart = 60_000;
const timeLimit = 480_000;

/** One look at some threads. */
class Waker {
  /** The threads that need another round, and why. */
  private readonly unfinished = new Map<number, string>();
  /** For each thread, the work that lies ahead as of its last visit. */
  private readonly ahead = new Map<number, PendingWork[]>();

  constructor(
    private readonly context: WakeContext,
    private readonly options: WakeOptions,
  ) {}

  /** Returns what a later wake has to do. */
  async attend(threads: readonly number[]): Promise<PendingWork[]> {
    await this.round(threads);
    while (this.unfinished.size > 0 && (await this.options.pause()))
      await this.round([...this.unfinished.keys()]);
    for (const [thread, why] of this.unfinished) {
      this.options.warn(`#${thread} is left to the scheduled wake, or the Re-run button. ${why}`);
    }
    return this.unfinished.size > 0 ? [{ at: Date.now() }] : [...this.ahead.values()].flat();
  }

  private async round(threads: readonly number[]): Promise<void> {
    this.unfinished.clear();
    for (const thread of threads) await this.guarded(thread, () => this.visit(thread));
  }

  private async visit(number: number): Promise<void> {
    const { api, run: own, signal } = this.context;
    const ahead: PendingWork[] = [];
    this.ahead.set(number, ahead);
    const isPull = own.thread?.isPull ?? (await api.issue(number, signal)).isPullRequest;
    const { reading, due, failure } = await dueRequests(this.context, { number, isPull });
    if (failure) this.unfinished.set(number, failure.message);

    const runs = new Map<number, WorkflowRun | undefined>();
    const open = reading.posted.filter(({ marker }) => isOpen(marker.request));
    for (const id of new Set([...due, ...open].map(({ marker }) => marker.origin.workflowRun))) {
      await this.guarded(number, async () => void runs.set(id, await findRun(this.context, id, reading)));
    }
    for (const job of byJob(due)) {
      const run = runs.get(job.runId);
      if (!run) continue;
      await this.guarded(number, async () => {
        const progress = await wakeJob(this.context, job, run, reading);
        if (progress.state === 'busy') this.unfinished.set(number, progress.reason);
        if (progress.state === 'postponed') ahead.push({ at: progress.until });
      });
    }
    for (const { comment, marker } of open) {
      const { state, doubt, expiresAt } = marker.request;
      const run = runs.get(marker.origin.workflowRun);
      if (!run || state !== 'suspended' || doubt || due.some((each) => each.comment.id === comment.id))
        continue;
      ahead.push({ at: expiresAt, deadline: run.createdAt + rerunPeriod(own) });
    }
    await this.adviseOnReviews(reading);
  }

  /** A gate can begin to take reviews long after the wake workflows were written. */
  private async adviseOnReviews(reading: Reading): Promise<void> {
    const { api, signal } = this.context;
    const takesReviews = reading.posted.some(
      ({ marker: { onPull, request } }) =>
        onPull && request.state === 'suspended' && request.policy.via.includes('review'),
    );
    if (!takesReviews || reading.closed || !(await missesReviews(api, signal))) return;
    const text =
      'A gate here takes reviews, but a review without a command is noticed only by the daily sweep. ' +
      `To act on reviews at once, copy ${reviewWorkflow} from graphgate's examples/wake/workflows/ to .github/workflows/.`;
    await tellOnce(this.context, reading, 'review-workflow', text);
  }

  /** Trouble with one thread or job does not hold up the others. */
  private async guarded(thread: number, work: () => Promise<void>): Promise<void> {
    const { run, signal } = this.context;
    try {
      await work();
    } catch (error) {
      const message = `#${thread}: ${messageOf(error)}`;
      if (failedAs(error, 'transient') || signal.aborted) this.unfinished.set(thread, messageOf(error));
      else if (failedAs(error, 'not-found')) this.options.warn(message);
      else if (failedAs(error, 'permission') && run.thread?.head?.fromFork) {
        this.options.warn(
          `#${thread} is left to the scheduled wake: an event from a fork has a read-only token.`,
        );
      } else this.options.fail(message);
    }
  }
}

/** Finds the threads to look at, does what is due there, and returns what a later wake has to do. */
async function look(context: Omit<WakeContext, 'reader'>, options: WakeOptions): Promise<PendingWork[]> {
  const { api, run, signal } = context;
  const starting = AbortSignal.timeout(timeToStart);
  try {
    const comments = await persistently(() => candidates(api, run, signal), starting);
    if (comments.length === 0) return [];
    const reader = await persistently(() => ThreadReader.open(api, signal), starting);
    // Newest first, as `byJob` orders the runs of one thread.
    const threads = new Set(
      reader
        .requestsIn(comments)
        .reverse()
        .map(({ comment }) => comment.thread),
    );
    return await new Waker({ ...context, reader }, options).attend([...threads]);
  } catch (error) {
    if (!(error instanceof GitHubError) && !signal.aborted) throw error;
    options.fail(messageOf(error));
    return failedAs(error, 'transient') || signal.aborted ? [{ at: Date.now() }] : [];
  }
}

/** Rejects with a GitHubError only when it cannot switch the frequent schedule. */
export async function wakeSuspended(options: WakeOptions): Promise<void> {
  const { github, token, redactor, note } = options;
  const run = ownRun(github);
  const api = new GitHubApi({ token, apiUrl: run.apiUrl, repository: run.repository });
  const warn = oncePerTopic(options.warn);
  const context = { api, run, redactor, note, warn, signal: AbortSignal.timeout(timeLimit) };
  try {
    const maySwitchOff = !run.thread && isFrequentWake(github);
    await keepSchedule({ api, note, maySwitchOff, look: () => look(context, options) });
  } catch (error) {
    // An event from a fork has a read-only token. The sweep that follows a review's wake switches the schedule on.
    if (!failedAs(error, 'permission') || !run.thread?.head?.fromFork) throw error;
  }
}
