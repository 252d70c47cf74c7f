// One look at the thread, on behalf of all of a run's gates.
import { isRefusal } from '../../approval/policy.js';
import { isOpen, isSameRequest } from '../../approval/timeline.js';
import type { NodeId } from '../../graph/model.js';
import { failedAs } from '../api/error.js';
import { obstacleTo, requestReviews } from './approvers.js';
import { earlierClaim, shouldGiveWay, unclaimed } from './claims.js';
import { GateWait, type Asking } from './gate-wait.js';
import type { RequestMarker } from '../threads/marker.js';
import { OtherRuns } from '../runs/other-runs.js';
import { Replies } from '../threads/replies.js';
import type { Connection } from '../runs/context.js';
import { RunThread } from '../runs/run-thread.js';
import { pullMoved, markStale, startedOver, threadClosed } from '../threads/stale-requests.js';
import { Standings } from '../threads/standings.js';
import type { Reading } from '../threads/reader.js';

/** A rival that has not given way by then may have gone ahead. */
const pollsForRival = 12;
/** The whole repository's comments change often, and each change costs a request. */
const pollsPerRepositoryRead = 12;

export class GatePoll {
  readonly thread: RunThread;
  /** Absent on a pull request, where the head says which run is fresh. */
  readonly otherRuns?: OtherRuns;
  /** Whether GitHub has ever let us read the thread. */
  hasRead = false;
  private readonly waits: GateWait[] = [];
  private readonly standings: Standings;
  private readonly replies: Replies;
  /** Other runs' requests that we found stale, by comment. */
  private readonly marked = new Map<number, RequestMarker>();

  constructor(readonly context: Connection) {
    this.thread = new RunThread(context);
    if (!context.scene.place?.isPull) this.otherRuns = new OtherRuns(context);
    this.standings = new Standings(context.api, context.warn);
    this.replies = new Replies(context.api, context.redactor, context.note);
  }

  get pending(): boolean {
    return (
      this.replies.pending ||
      this.waits.some(({ over, comment }) => !over || comment.outdated || comment.unsure)
    );
  }

  get waiting(): GateWait[] {
    return this.waits.filter(({ over }) => !over);
  }

  add(asking: Asking, jobName?: string): void {
    this.waits.push(new GateWait(this.context, asking, jobName));
  }

  /** The gate had its approval, but the engine would not open it. */
  stayedShut(gate: NodeId, reason: string): void {
    const comment = this.waits.findLast((wait) => wait.comment.request.gate === gate)?.comment;
    if (comment?.request.state === 'approved') comment.standing += `, but not opened: ${reason}`;
  }

  failAll(error: unknown): void {
    for (const wait of this.waiting) wait.fail(error);
  }

  /** Resolves to whether it wrote something that has to be read back at once. */
  async poll(signal: AbortSignal): Promise<boolean> {
    for (const wait of this.waiting) if (!wait.admitted) await this.admit(wait, signal);
    if (!this.pending) return false;
    const reading = await this.context.reader.read(await this.thread.open(signal), signal);
    this.hasRead = true;
    if (this.closedBeforeAsking(reading) && this.thread.leave()) return true;
    const foreign = await this.foreignRequests(reading, signal);
    for (const wait of this.waits) await this.refresh(wait, reading, signal);
    if (await this.postMissing(reading, foreign, signal)) return true;

    let claimed = false;
    for (const wait of this.waiting) claimed = (await this.decide(wait, reading, foreign, signal)) || claimed;
    for (const { comment } of this.waits) await comment.save(signal);
    if (claimed) return true;
    await this.replies.send(reading, signal);
    for (const wait of this.waiting) await this.askForReviews(wait, reading, signal);
    return false;
  }

  private closedBeforeAsking(reading: Reading): boolean {
    const { waiting } = this;
    const hasAsked = ({ comment }: GateWait) => comment.announced || comment.postedIn(reading);
    return reading.closed && waiting.length > 0 && !waiting.some(hasAsked);
  }

  private async admit(wait: GateWait, signal: AbortSignal): Promise<void> {
    const { request } = wait.comment;
    wait.admitted = Boolean(request.doubt);
    if (wait.admitted) return;
    const obstacle = await obstacleTo(this.context.api, wait.comment.marker, signal);
    if (obstacle) return wait.fail(new Error(obstacle));
    const stale = await this.otherRuns?.newerAtOrPast(request.gate, signal);
    if (stale) return wait.end('superseded', stale.reason);
    wait.admitted = true;
  }

  private async foreignRequests(reading: Reading, signal: AbortSignal): Promise<RequestMarker[]> {
    const { api, name, run, runId, scene } = this.context;
    const markers: RequestMarker[] = [];
    for (const found of reading.posted) {
      const { marker, comment } = found;
      if (this.waits.some((wait) => isSameRequest(wait.comment.request, marker.request))) continue;
      const watched = isOpen(marker.request) && marker.request.run !== runId;
      const stale = watched && (pullMoved(marker.request, reading) ?? startedOver(marker, name, run.origin));
      if (stale && !this.marked.has(comment.id)) {
        this.marked.set(comment.id, await markStale(api, found, stale, scene.since, signal));
      }
      markers.push((stale && this.marked.get(comment.id)) || marker);
    }
    return markers;
  }

  /** Ends the wait if there is nothing left to wait for. */
  private async refresh(wait: GateWait, reading: Reading, signal: AbortSignal): Promise<void> {
    const { comment } = wait;
    if (wait.over && !comment.outdated && !comment.unsure) return;
    const found = await comment.locate(reading, signal);
    if (wait.over) return;
    // A newer run that comes after our request marks it, if it is in an issue of our own.
    const periodic = this.context.scene.place !== undefined && wait.polls % pollsPerRepositoryRead === 0;
    const due = found !== undefined && !comment.request.doubt && (wait.polls++ === 0 || periodic);
    const stale =
      pullMoved(comment.request, reading) ??
      (due ? await this.otherRuns?.newerAt(comment.request.gate, signal) : undefined);
    if (stale) wait.end('superseded', stale.reason);
    else if (found?.marker.request.state === 'superseded')
      wait.end('superseded', 'a newer run has taken its place');
  }

  private rivalsOf(wait: GateWait, foreign: readonly RequestMarker[]): RequestMarker[] {
    const own = this.waits.filter((other) => other !== wait && other.admitted);
    return [...foreign, ...own.map(({ comment }) => comment.marker)];
  }

  private async postMissing(
    { place, closed }: Reading,
    foreign: RequestMarker[],
    signal: AbortSignal,
  ): Promise<boolean> {
    let posted = false;
    for (const wait of this.waits) {
      const { comment } = wait;
      if (wait.over || (closed && !comment.request.doubt)) continue;
      comment.others = this.rivalsOf(wait, foreign).map(({ request }) => request);
      if (!comment.missing) {
        comment.announce(place);
        continue;
      }
      if (!comment.request.doubt) this.otherRuns?.pass(comment.request.gate, 'reached');
      posted = true;
      try {
        await comment.post(place, signal);
      } catch (error) {
        if (!failedAs(error, 'invalid')) throw error;
        wait.fail(error);
      } finally {
        // What has to be typed depends on whether the post was refused.
        comment.announce(place);
      }
    }
    return posted;
  }

  /** Resolves to whether it made a claim. A claim is acted on only when a later reading bears it out. */
  private async decide(
    wait: GateWait,
    reading: Reading,
    foreign: RequestMarker[],
    signal: AbortSignal,
  ): Promise<boolean> {
    const { marker, request, outdated } = wait.comment;
    const rivals = this.rivalsOf(wait, foreign);
    const yielding =
      wait.contested < pollsForRival ? rivals.filter((rival) => shouldGiveWay(rival, marker)) : [];
    const others = rivals.map((rival) =>
      yielding.includes(rival) ? unclaimed(rival.request) : rival.request,
    );
    const own = unclaimed(request);
    others.push(earlierClaim(own, this.context.spent));
    const verdict = await this.standings.judge(own, { ...reading, requests: [...others, own] }, signal);
    // A doubt has to be resolved some time, and a closed thread still takes comments.
    if (reading.closed && !request.doubt && !isRefusal(verdict))
      wait.end('cancelled', threadClosed(reading.place).reason);
    if (wait.over) return false;
    const ahead = foreign.filter(
      (other) => isOpen(other.request) && (other.request.commentId ?? 0) < (own.commentId ?? 0),
    );
    this.replies.owe(verdict.uncounted, 2 * Math.min(ahead.length, 5));

    if (verdict.status === 'waiting') {
      wait.keepWaiting(verdict);
    } else if (!wait.hasClaimed(verdict)) {
      wait.claim(verdict);
      this.standings.forget();
      return true;
    } else if (outdated) {
      return true;
    } else if (!wait.comment.showsClaim(reading)) {
      wait.claimAgain();
    } else if (yielding.length > 0) {
      wait.contested++;
    } else {
      const opens = verdict.status === 'approved';
      const stale = opens ? await this.otherRuns?.newerAtOrPast(request.gate, signal) : undefined;
      if (stale) wait.end('superseded', stale.reason);
      else wait.settle(verdict);
    }
    return false;
  }

  private async askForReviews(wait: GateWait, { place }: Reading, signal: AbortSignal): Promise<void> {
    const { api, warn } = this.context;
    if (wait.reviewsWanted) await requestReviews(api, place.number, wait.comment.request, warn, signal);
    wait.reviewsWanted = false;
  }
}
