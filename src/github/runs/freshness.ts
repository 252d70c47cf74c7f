// Decides whether a request is stale, and corrects the comments of stale requests whose own job is not running.
//
// On a pull request, a request is stale once the head or the base branch has moved. Elsewhere, the newest run of a
// name and ref to reach or skip a gate supersedes the other runs at that gate.
import { commandToType } from '../../approval/addressing.js';
import { type ApprovalRequest, isLive, isOpen } from '../../approval/model.js';
import type { NodeId } from '../../graph/model.js';
import type { GitHubApi } from '../api/client.js';
import { failedAs, refusals, withFallback } from '../api/error.js';
import { describeProgress, replaceStatus, withCommands } from '../requests/request-text.js';
import type { JobOrigin, PostedRequest, RequestMarker, ThreadSnapshot } from '../requests/thread.js';
import { findNewerSkipper } from './commit-status.js';
import type { ConnectedContext, ThreadRef } from './own-run.js';

export interface Staleness {
  state: 'superseded' | 'withdrawn';
  reason: string;
}

/** Returns a reason if the pull request now has another head or base branch than the run was for. */
export function pullMoved(
  asked: Pick<ApprovalRequest, 'commit' | 'head' | 'base'>,
  { head, base }: Pick<ThreadSnapshot, 'head' | 'base'> = {},
): Staleness | undefined {
  const moved = (what: string, from: string, to: string): Staleness => ({
    state: 'superseded',
    reason: `the pull request's ${what} moved from ${from} to ${to}`,
  });
  const watched = asked.head ?? asked.commit;
  if (head && head !== watched) return moved('head', watched.slice(0, 7), head.slice(0, 7));
  return base && asked.base && base !== asked.base ? moved('base', asked.base, base) : undefined;
}

export const replaced: Staleness = { state: 'superseded', reason: 'a newer run has taken its place' };

export function threadClosed({ isPull, number }: ThreadRef): Staleness {
  return { state: 'withdrawn', reason: `${isPull ? 'pull request' : 'issue'} #${number} was closed` };
}

export function isEarlierAttempt({ workflowRun, job, attempt }: JobOrigin, origin: JobOrigin): boolean {
  return workflowRun === origin.workflowRun && job === origin.job && attempt < origin.attempt;
}

export function startedOver(marker: RequestMarker, name: string, origin: JobOrigin): Staleness | undefined {
  return marker.request.name === name && isEarlierAttempt(marker.origin, origin)
    ? { state: 'withdrawn', reason: 'the run started over' }
    : undefined;
}

/** Marks a live request as stale. Returns the new marker, even if this token may not edit the comment. */
export async function markStale(
  api: GitHubApi,
  { comment, marker }: PostedRequest,
  { state, reason }: Staleness,
  staleSince: number,
  signal: AbortSignal,
): Promise<RequestMarker> {
  if (!isLive(marker.request)) return marker;
  const stoppedAt = Math.max(marker.request.at, staleSince);
  const marked = { ...marker, request: { ...marker.request, state, stoppedAt, revocable: undefined } };
  const progress = describeProgress(marked.request, `${state}, as ${reason}`);
  const body = replaceStatus(comment.body, marked, progress);
  await withFallback(refusals, undefined, api.editComment(comment.id, body, signal));
  return marked;
}

/** Adds the run's name to the commands that a suspended request suggests, if another run has a gate of that id. */
export async function updateCommands(
  api: GitHubApi,
  { comment, marker }: PostedRequest,
  requests: readonly ApprovalRequest[],
  signal: AbortSignal,
): Promise<void> {
  const { request } = marker;
  const commands = { go: commandToType(request, requests), stay: commandToType(request, requests, 'reject') };
  if (commands.go === commandToType(request, [])) return;
  const body = withCommands(comment.body, marker, commands);
  if (body === comment.body) return;
  // Its job may have taken it up again in the meantime.
  if (await withFallback(refusals, false, api.isUnchanged(comment, signal)))
    await withFallback(refusals, undefined, api.editComment(comment.id, body, signal));
}

const overtakenBy = (run: number, did: string, gate: NodeId): Staleness => ({
  state: 'superseded',
  reason: `the newer run ${run} ${did} "${gate}"`,
});

/** Finds newer runs that supersede this one, and marks the older runs that this one supersedes. */
export class OtherRuns {
  private readonly passed = new Map<NodeId, 'reached' | 'skipped'>();

  constructor(private readonly context: ConnectedContext) {}

  get pending(): boolean {
    return this.passed.size > 0;
  }

  async newerAt(gate: NodeId, signal: AbortSignal): Promise<Staleness | undefined> {
    const { api, reader, run, requestTarget } = this.context;
    const newer = reader
      .requestsIn(await api.commentsSince(requestTarget.searchSince, signal))
      .map(({ marker }) => marker)
      .find((marker) => this.competes(marker, gate) && marker.origin.workflowRun > run.origin.workflowRun);
    return newer && overtakenBy(newer.origin.workflowRun, 'reached', gate);
  }

  /** Also finds skips. That costs more calls than `newerAt`, so it is used only when a gate asks and when it opens. */
  async newerAtOrPast(gate: NodeId, signal: AbortSignal): Promise<Staleness | undefined> {
    const skipper = await findNewerSkipper(this.context, gate, signal);
    return skipper ? overtakenBy(skipper, 'skipped', gate) : this.newerAt(gate, signal);
  }

  pass(gate: NodeId, how: 'reached' | 'skipped'): void {
    this.passed.set(gate, how);
  }

  /** Marks the requests that older runs have open at the gates that this one has passed. */
  async markOlder(signal: AbortSignal): Promise<void> {
    const passed = [...this.passed];
    try {
      if (passed.length > 0) await this.markAt(passed, signal);
    } catch (error) {
      if (!failedAs(error, 'permission', 'not-found')) throw error;
      this.context.warn('older runs', `Older runs were not told of this one. ${error.message}`);
    }
    for (const [gate] of passed) this.passed.delete(gate);
  }

  private async markAt(passed: [NodeId, string][], signal: AbortSignal): Promise<void> {
    const { api, reader, run, name, runId, requestTarget } = this.context;
    const threads = (await api.openIssues(signal)).filter((issue) => {
      const marker = reader.markerOf(issue);
      const opened = marker?.kind === 'issue' && marker.name === name && marker.run !== runId;
      return opened || issue.number === requestTarget.place?.number;
    });
    for (const { number } of threads) {
      const requests = reader.requestsIn(await api.comments(number, signal));
      let abandoned = false;
      for (const posted of requests) {
        const { marker } = posted;
        const [gate, how] = passed.find(([id]) => this.competes(marker, id)) ?? [];
        if (!gate || !how || marker.request.run === runId) continue;
        const older = marker.origin.workflowRun < run.origin.workflowRun;
        const stale = older
          ? overtakenBy(run.origin.workflowRun, how, gate)
          : startedOver(marker, name, run.origin);
        if (stale && isOpen(marker.request)) await markStale(api, posted, stale, Date.now(), signal);
        abandoned ||= Boolean(stale) && marker.request.state === 'suspended';
      }
      // A suspended run is not re-run for this, so it cannot close its own issue.
      const inDoubt = requests.some(({ marker }) => marker.request.doubt && isOpen(marker.request));
      if (abandoned && !inDoubt && number !== requestTarget.place?.number)
        await api.closeIssue(number, signal);
    }
  }

  private competes({ onPull, origin, request }: RequestMarker, gate: NodeId): boolean {
    const { name, run } = this.context;
    return (
      !onPull &&
      !request.doubt &&
      request.name === name &&
      request.gate === gate &&
      origin.ref === run.origin.ref
    );
  }
}
