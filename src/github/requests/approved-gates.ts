// The look that comes before each side effect: whether the approvals that it relies on still stand.
import type { RunEvent } from '../../engine/events.js';
import type { Effect, Ending, GivenApproval, Revocation, Veto } from '../../engine/ports.js';
import type { RunRecord } from '../../engine/record.js';
import { failedAs } from '../api/error.js';
import type { Connection } from '../runs/context.js';
import type { Reading } from '../threads/reader.js';
import { pullMoved } from '../threads/stale-requests.js';
import type { PermissionCache } from '../threads/standings.js';
import type { GateWait } from './gate-wait.js';

/** One call of `confirm`. */
export interface Confirming {
  effect: Effect;
  resolve: (veto: Veto | undefined) => void;
  reject: (error: unknown) => void;
}

/** A rejection may be standing, but GitHub will not say yet whether its author is eligible. */
export const UNKNOWN = Symbol('unknown');

/** The approvals that a resumed run brings along. A gate that has asked again since its decision has none. */
export function approvalsIn(record: RunRecord): GivenApproval[] {
  const latest = new Map(record.decisions.map((decided) => [decided.node, decided]));
  return [...latest.values()].flatMap((decided) => {
    const { request } = record.node(decided.node);
    const isAnswer = request && request.at <= (decided as RunEvent).at;
    return isAnswer && decided.decision.status === 'approved' ? [{ ...decided, request }] : [];
  });
}

export class ApprovedGates {
  /** An effect may itself push to the pull request, so a new head supersedes the run only before the first one. */
  private hasConfirmed = false;
  private mayReadRun = true;

  constructor(
    private readonly context: Connection,
    private readonly standings: PermissionCache,
  ) {}

  /** Why no further effect behind these gates may start, if that is so. The request is changed to say so. */
  async revocation(
    approved: readonly GateWait[],
    readings: readonly Reading[],
    signal: AbortSignal,
  ): Promise<Revocation | Ending | typeof UNKNOWN | undefined> {
    let isUnknown = false;
    for (const wait of approved) {
      if (wait.veto) return wait.veto;
      const request = { ...wait.comment.request, revocable: true };
      for (const reading of readings) {
        const { refusal, unread } = await this.standings.reconsider(request, reading, signal);
        if (refusal && refusal.status !== 'waiting') return wait.revoke(refusal);
        isUnknown ||= unread.length > 0;
      }
    }
    return isUnknown ? UNKNOWN : undefined;
  }

  /** Why the run as a whole may start no further effect, if that is so. */
  async staleness(reading: Reading | undefined, signal: AbortSignal): Promise<Veto | undefined> {
    const head = this.hasConfirmed ? undefined : reading?.head;
    const stale = pullMoved(this.context.requestTarget, { head, base: reading?.base });
    if (stale) return { ending: 'superseded', reason: stale.reason };
    return (await this.isCancelled(signal)) ? { interrupted: 'the workflow run was cancelled' } : undefined;
  }

  noteConfirmed(): void {
    this.hasConfirmed = true;
  }

  /** In a container job the runner's signal never arrives. The cancelled step shows before the job or the run does. */
  private async isCancelled(signal: AbortSignal): Promise<boolean> {
    const { api, run, job } = this.context;
    const { workflowRun, attempt } = run.origin;
    if (!this.mayReadRun) return false;
    try {
      const [latest, jobs] = await Promise.all([
        api.run(workflowRun, signal),
        api.jobs(workflowRun, attempt, signal),
      ]);
      const own = jobs.filter(({ id, status, runnerName }) =>
        job?.id ? id === job.id : status === 'in_progress' && runnerName === job?.runner,
      );
      const parts = own.flatMap((found) => [found, ...found.steps]);
      return [latest, ...parts].some(({ conclusion }) => conclusion === 'cancelled');
    } catch (error) {
      if (!failedAs(error, 'permission', 'not-found')) throw error;
      this.mayReadRun = false;
      return false;
    }
  }
}
