import type { RunStatus } from '../../engine/events.js';
import type { NodeId } from '../../graph/model.js';
import { redactedText } from '../../report/markdown.js';
import { failedAs } from '../api/error.js';
import type { CommitStatus } from '../api/client.js';
import type { RunContext } from './context.js';
import { byNewerRuns, skipUrl, statusContext } from './skip-records.js';

const states: Partial<Record<RunStatus, CommitStatus['state']>> = {
  succeeded: 'success',
  suspended: 'pending',
  cancelled: 'error',
  superseded: 'error',
};

/** The run's commit status. Changes queue up until GitHub takes them. */
export class RunStatusQueue {
  private queue: CommitStatus[] = [];
  /** The status that says that the run is superseded. */
  private yielding?: CommitStatus;

  /** `off` is for a graph without gates, which has no status. */
  constructor(
    private readonly context: RunContext,
    private off: boolean,
  ) {}

  get pending(): boolean {
    return this.queue.length > 0;
  }

  running(waiting: readonly NodeId[]): void {
    this.add('pending', waiting.length > 0 ? `Waiting for a decision on ${waiting.join(', ')}` : 'Running');
  }

  skipped(gate: NodeId): void {
    this.add('pending', `Running, and skipped ${gate}`, skipUrl(this.context.run, gate));
  }

  ended(status: RunStatus, reason?: string): void {
    this.add(states[status] ?? 'failure', reason ? `${status}: ${reason}` : status);
    if (status === 'superseded') this.yielding = this.queue.at(-1);
  }

  async send(commit: string, signal: AbortSignal): Promise<void> {
    for (let next = this.queue[0]; next; next = this.queue[0]) {
      try {
        const due = next === this.yielding ? await this.unlessOvertaken(commit, next, signal) : next;
        if (due) await this.context.api.setStatus(commit, due, signal);
        this.queue = this.queue.filter((status) => status !== next);
      } catch (error) {
        if (!failedAs(error, 'permission', 'not-found', 'invalid')) throw error;
        this.context.warn('status', error.message);
        this.off = true;
        this.queue = [];
      }
    }
  }

  /** A newer run on the same commit has the last word, which is put back if this run has written over it. */
  private async unlessOvertaken(commit: string, own: CommitStatus, signal: AbortSignal) {
    const statuses = await this.context.api.statuses(commit, signal);
    const [newer] = byNewerRuns(statuses, this.context);
    if (!newer) return own;
    return newer === statuses.find(({ context }) => context === own.context) ? undefined : newer;
  }

  /** A change that was not sent in time is out of date, unless it records a skip. */
  private add(state: CommitStatus['state'], text: string, url = this.context.run.url): void {
    const { name, redactor, run } = this.context;
    if (this.off) return;
    const description = redactedText(text, redactor).replace(/\s+/g, ' ');
    this.queue = this.queue.filter((status, index) => index === 0 || status.url !== run.url);
    this.queue.push({ state, context: statusContext(name), description, url });
  }
}
