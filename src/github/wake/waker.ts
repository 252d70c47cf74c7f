// `command: wake`: goes round the threads until no job is left that GitHub may yet agree to re-run.
import type { JsonObject } from '../../graph/json.js';
import { messageOf } from '../../graph/refusal.js';
import type { Redactor } from '../../secrets/redactor.js';
import { failedAs } from '../api/error.js';
import { GitHubApi } from '../api/client.js';
import { persistently } from '../api/persistence.js';
import { ThreadReader } from '../threads/reader.js';
import { oncePerTopic } from '../../logs/warnings.js';
import { ownRun } from '../runs/own-run.js';
import type { WakeContext } from './context.js';
import { dueRequests } from './due-requests.js';
import { byJob, wakeJob } from './job-waking.js';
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

class Waker {
  /** The threads that need another round, and why. */
  private readonly unfinished = new Map<number, string>();

  constructor(
    private readonly context: WakeContext,
    private readonly options: WakeOptions,
  ) {}

  async attend(threads: readonly number[]): Promise<void> {
    await this.round(threads);
    while (this.unfinished.size > 0 && (await this.options.pause()))
      await this.round([...this.unfinished.keys()]);
    for (const [thread, why] of this.unfinished) {
      this.options.warn(`#${thread} is left to the scheduled wake, or the Re-run button. ${why}`);
    }
  }

  private async round(threads: readonly number[]): Promise<void> {
    this.unfinished.clear();
    for (const thread of threads) await this.guarded(thread, () => this.visit(thread));
  }

  private async visit(number: number): Promise<void> {
    const { api, run, signal } = this.context;
    const isPull = run.thread?.isPull ?? (await api.issue(number, signal)).isPullRequest;
    const { reading, due } = await dueRequests(this.context, { number, isPull });
    for (const job of byJob(due)) {
      await this.guarded(number, async () => {
        const progress = await wakeJob(this.context, job, reading);
        if (progress === 'busy')
          this.unfinished.set(
            number,
            `GitHub will not re-run run ${job.runId} while any of its jobs is going.`,
          );
      });
    }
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

/** Rejects only when it cannot find out which threads to look at. */
export async function wakeSuspended(options: WakeOptions): Promise<void> {
  const { token, redactor, note } = options;
  const run = ownRun(options.github);
  const api = new GitHubApi({ token, apiUrl: run.apiUrl, repository: run.repository });
  const signal = AbortSignal.timeout(timeLimit);
  const starting = AbortSignal.timeout(timeToStart);
  const comments = await persistently(() => candidates(api, run, signal), starting);
  if (comments.length === 0) return;

  const reader = await persistently(() => ThreadReader.open(api, signal), starting);
  const warn = oncePerTopic(options.warn);
  const threads = new Set(reader.requestsIn(comments).map(({ comment }) => comment.thread));
  await new Waker({ api, reader, run, redactor, note, warn, signal }, options).attend([...threads]);
}
