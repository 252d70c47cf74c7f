// One look at the thread, on behalf of all of a run's gates.
import { isReplaced } from '../../approval/addressing.js';
import type { ApprovalRequest, Verdict, Written } from '../../approval/evidence.js';
import { isIdle, isRefusal } from '../../approval/policy.js';
import { isLive, isOpen, isSameRequest } from '../../approval/timeline.js';
import type { GateRequest, GivenApproval } from '../../engine/ports.js';
import type { NodeId } from '../../graph/model.js';
import { failedAs } from '../api/error.js';
import type { Connection } from '../runs/context.js';
import { OtherRuns } from '../runs/other-runs.js';
import { RunThread } from '../runs/run-thread.js';
import type { RequestMarker } from '../threads/marker.js';
import type { Reading } from '../threads/reader.js';
import { Replies } from '../threads/replies.js';
import {
  askedAgain,
  markStale,
  pullMoved,
  replaced,
  startedOver,
  threadClosed,
  updateCommands,
} from '../threads/stale-requests.js';
import { PermissionCache } from '../threads/standings.js';
import { ApprovedGates, type Confirming, UNKNOWN } from './approved-gates.js';
import { obstacleTo, requestReviews } from './approvers.js';
import { type Asking, GateWait, unclaimed } from './gate-wait.js';

/** The whole repository's comments change often, and each change costs a request. */
const pollsPerRepositoryRead = 12;

export class GatePoll {
  readonly thread: RunThread;
  /** Absent on a pull request, where the head says which run is fresh. */
  readonly otherRuns?: OtherRuns;
  /** Whether GitHub has ever let us read the thread. */
  hasRead = false;
  private readonly waits: GateWait[] = [];
  private readonly standings: PermissionCache;
  private readonly replies: Replies;
  private readonly approvedGates: ApprovedGates;
  private confirming: Confirming[] = [];
  /** The comments of other runs' suspended requests, once brought in line with one of ours. */
  private readonly updated = new Set<number>();
  /** Other runs' requests that we found stale, by comment. */
  private readonly marked = new Map<number, RequestMarker>();

  constructor(readonly context: Connection) {
    this.thread = new RunThread(context);
    if (!context.requestTarget.place?.isPull) this.otherRuns = new OtherRuns(context);
    this.standings = new PermissionCache(context.api, context.warn);
    this.approvedGates = new ApprovedGates(context, this.standings);
    this.replies = new Replies(context.api, context.redactor, context.note);
  }

  get pending(): boolean {
    return (
      this.replies.pending ||
      this.confirming.length > 0 ||
      this.waits.some(({ over, comment }) => !over || comment.outdated || comment.unsure)
    );
  }

  get waiting(): GateWait[] {
    return this.waits.filter(({ over }) => !over);
  }

  /** While a request is approved, a rejection of it has to be acted on or answered. */
  get isWatching(): boolean {
    return this.approved.length > 0;
  }

  private get approved(): GateWait[] {
    return this.waits.filter(({ over, comment }) => over && comment.request.state === 'approved');
  }

  add(asking: Asking, jobName?: string): void {
    this.waits.push(new GateWait(this.context, asking, jobName));
  }

  restore(approval: GivenApproval, terms: Asking['terms']): void {
    this.waits.push(GateWait.approvedEarlier(this.context, approval, terms));
  }

  find({ node, round }: GateRequest): GateWait | undefined {
    return this.waits.findLast(
      ({ comment: { request } }) => !request.doubt && request.gate === node && request.round === round,
    );
  }

  /** The next poll answers it. Each of its approvals must have been added. */
  confirm(confirming: Confirming): void {
    this.confirming.push(confirming);
  }

  /** The gate had its approval, but the engine would not open it. */
  stayedShut(gate: NodeId, reason: string): void {
    const comment = this.waits.findLast((wait) => wait.comment.request.gate === gate)?.comment;
    if (comment?.request.state === 'approved') comment.headline += `, but not opened: ${reason}`;
  }

  /** Has the settled requests say whether this job is leaving and, if the run has ended, how. */
  setUnwatched(unwatched: boolean, ending?: string): void {
    this.noteEffectsAhead();
    for (const { comment } of this.approved) comment.change({ unwatched: unwatched || undefined });
    for (const { over, comment } of this.waits) if (over) comment.ending = ending;
  }

  failAll(error: unknown): void {
    for (const wait of this.waiting) wait.fail(error);
    for (const { reject } of this.confirming.splice(0)) reject(error);
  }

  /** Resolves to whether it wrote something that has to be read back at once. */
  async poll(signal: AbortSignal): Promise<boolean> {
    for (const wait of this.waiting) if (!wait.admitted) await this.admit(wait, signal);
    if (!this.pending && !this.isWatching) return false;
    const place = this.waiting.length > 0 ? await this.thread.open(signal) : this.thread.place;
    const reading = place && (await this.context.reader.read(place, signal));
    this.hasRead ||= reading !== undefined;
    if (reading && this.closedBeforeAsking(reading) && this.thread.leave()) return true;
    for (const wait of this.waits) await this.refresh(wait, reading, signal);
    await this.lookAgain(reading, signal);
    if (!reading) {
      await this.save(signal);
      return false;
    }
    const foreign = await this.foreignRequests(reading, signal);
    if (await this.postMissing(reading, foreign, signal)) return true;

    let claimed = false;
    for (const wait of this.waiting) claimed = (await this.decide(wait, reading, foreign, signal)) || claimed;
    if (!claimed) this.replies.owe(await this.standings.lateCommands(this.asKnown(reading, foreign), signal));
    await this.save(signal);
    if (claimed) return true;
    await this.replies.send(reading, signal);
    await this.updateSuspended(reading, signal);
    for (const wait of this.waiting) await this.askForReviews(wait, reading, signal);
    return false;
  }

  async save(signal: AbortSignal): Promise<void> {
    for (const { comment } of this.waits) await comment.save(signal);
  }

  /** The thread, with this run's requests as they are in memory. */
  private asKnown(reading: Reading, others: readonly RequestMarker[]): Reading {
    const own = this.waits.filter(({ admitted }) => admitted).map(({ comment }) => comment.request);
    const rest = others.filter(({ request }) => !own.some((one) => isSameRequest(one, request)));
    return { ...reading, requests: [...rest.map(({ request }) => request), ...own] };
  }

  /** Only a gate's latest approval is relied on. */
  private noteEffectsAhead(): void {
    const latest = new Map(this.approved.map((wait) => [wait.comment.request.gate, wait]));
    const awaited = new Set(this.confirming.flatMap(({ effect }) => this.reliedOnBy(effect)));
    for (const wait of this.approved) {
      const { gate } = wait.comment.request;
      const isAhead = latest.get(gate) === wait && (this.context.hasEffectsAhead?.(gate) ?? false);
      wait.comment.change({ revocable: isAhead || awaited.has(wait) });
    }
  }

  private reliedOnBy({ approvals }: Confirming['effect']): GateWait[] {
    return approvals.flatMap(({ request }) => this.find(request) ?? []);
  }

  /** Answers the effects that are about to start. A rejection also ends the wait at the run's other gates. */
  private async lookAgain(reading: Reading | undefined, signal: AbortSignal): Promise<void> {
    const { approvedGates, confirming } = this;
    this.noteEffectsAhead();
    const gates = this.waiting.filter(({ comment }) => !comment.request.doubt);
    const revocable = this.approved.filter(({ comment }) => comment.request.revocable);
    if (confirming.length === 0 && (gates.length === 0 || revocable.length === 0)) return;

    const threads = reading ? [reading] : [];
    for (const place of this.thread.former) threads.push(await this.context.reader.read(place, signal));
    const readings = threads.map((thread) =>
      this.asKnown(
        thread,
        thread.posted.map(({ marker }) => marker),
      ),
    );
    const stale = confirming.length > 0 ? await approvedGates.staleness(reading, signal) : undefined;
    for (const one of [...confirming]) {
      const veto = (await approvedGates.revocation(this.reliedOnBy(one.effect), readings, signal)) ?? stale;
      if (veto === UNKNOWN) continue;
      if (!veto) approvedGates.noteConfirmed();
      this.confirming = this.confirming.filter((other) => other !== one);
      one.resolve(veto);
    }
    const veto = gates[0] && (await approvedGates.revocation(revocable, readings, signal));
    if (veto && veto !== UNKNOWN) gates[0]?.giveUp(veto);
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
    const { api, name, run, runId, requestTarget } = this.context;
    const markers: RequestMarker[] = [];
    for (const found of reading.posted) {
      const { marker, comment } = found;
      if (this.waits.some((wait) => isSameRequest(wait.comment.request, marker.request))) continue;
      const watched = isLive(marker.request) && marker.request.run !== runId;
      // An approved run may be in the middle of its effects, whatever has been pushed since.
      const moved = isOpen(marker.request) ? pullMoved(marker.request, reading) : undefined;
      const why = this.waits.map((wait) => wait.whyItReplaces(marker.request)).findLast(Boolean);
      const stale = why ? askedAgain(why) : watched && (moved ?? startedOver(marker, name, run.origin));
      if (stale && !this.marked.has(comment.id)) {
        this.marked.set(
          comment.id,
          await markStale(api, found, stale, why ? Date.now() : requestTarget.since, signal),
        );
      }
      markers.push((stale && this.marked.get(comment.id)) || marker);
    }
    return markers;
  }

  /** A request of ours can change what has to be typed for a suspended one, which has no job to say so. */
  private async updateSuspended(reading: Reading, signal: AbortSignal): Promise<void> {
    const { api, runId } = this.context;
    const own = reading.requests.filter(({ run }) => run === runId);
    for (const posted of reading.posted) {
      const { id } = posted.comment;
      const { run, state, doubt, gate } = posted.marker.request;
      if (run === runId || state !== 'suspended' || doubt || this.marked.has(id) || this.updated.has(id))
        continue;
      if (!own.some((request) => request.gate === gate)) continue;
      await updateCommands(api, posted, reading.requests, signal);
      this.updated.add(id);
    }
  }

  /** Ends the wait if there is nothing left to wait for. */
  private async refresh(wait: GateWait, reading: Reading | undefined, signal: AbortSignal): Promise<void> {
    const { comment } = wait;
    if (wait.over && !comment.outdated && !comment.unsure) return;
    if (wait.over && comment.unsure) {
      // An earlier attempt may have asked on an issue that the run has since left.
      for (const place of this.thread.former) {
        const former = await this.context.reader.read(place, signal);
        if (comment.postedIn(former)) return void (await comment.locate(former, signal));
      }
    }
    if (!reading) return void (comment.unsure = false);
    const found = await comment.locate(reading, signal);
    if (wait.over) return;
    // A newer run that comes after our request marks it, if it is in an issue of our own.
    const periodic =
      this.context.requestTarget.place !== undefined && wait.polls % pollsPerRepositoryRead === 0;
    const due = found !== undefined && !comment.request.doubt && (wait.polls++ === 0 || periodic);
    const stale =
      pullMoved(comment.request, reading) ??
      (due ? await this.otherRuns?.newerAt(comment.request.gate, signal) : undefined);
    if (stale) wait.end('superseded', stale.reason);
    else if (found?.marker.request.state === 'superseded') wait.end('superseded', replaced.reason);
  }

  private othersThan(wait: GateWait, foreign: readonly RequestMarker[]): ApprovalRequest[] {
    const own = this.waits.filter((other) => other !== wait && other.admitted);
    return [...foreign, ...own.map(({ comment }) => comment.marker)].map(({ request }) => request);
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
      comment.others = this.othersThan(wait, foreign);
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

  /**
   * Resolves to whether it made a claim, which is an edit that records the commands that settle the request.
   * A claim is acted on only when a later reading bears it out, so a push, a rejection or another run's request
   * that came in the meantime is seen.
   */
  private async decide(
    wait: GateWait,
    reading: Reading,
    foreign: RequestMarker[],
    signal: AbortSignal,
  ): Promise<boolean> {
    const { request, outdated } = wait.comment;
    const others = this.othersThan(wait, foreign);
    const own = unclaimed(request);
    const written = { ...reading, requests: [...others, own], spent: this.context.spent };
    const verdict = await this.judge(wait, own, written, signal);
    // A doubt has to be resolved some time, and a closed thread still takes comments.
    if (reading.closed && !request.doubt && !isRefusal(verdict))
      wait.end('cancelled', threadClosed(reading.place).reason);
    else if (isIdle(verdict) && isReplaced(own, others)) wait.end('superseded', replaced.reason);
    if (wait.over) return false;
    wait.hear(verdict);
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
    } else {
      const opens = verdict.status === 'approved';
      const stale = opens ? await this.otherRuns?.newerAtOrPast(request.gate, signal) : undefined;
      if (stale) wait.end('superseded', stale.reason);
      else wait.settle(verdict);
    }
    return false;
  }

  /** A rejection of a request that this one replaces counts for it, and an approval does not. */
  private async judge(
    wait: GateWait,
    own: ApprovalRequest,
    written: Written,
    signal: AbortSignal,
  ): Promise<Verdict> {
    let verdict = await this.standings.judge(own, written, signal);
    for (const earlier of written.requests.filter((other) => wait.whyItReplaces(other))) {
      if (isRefusal(verdict)) break;
      // An approval that the run has used still overrules its author's earlier rejection.
      const old = await this.standings.judge(unclaimed(earlier), { ...written, spent: [] }, signal);
      if (isRefusal(old))
        verdict = {
          ...old,
          approvals: verdict.approvals,
          heard: verdict.heard,
          uncounted: verdict.uncounted,
        };
      else if (old.unread.length > 0)
        verdict = { ...verdict, status: 'waiting', used: [], unread: [...verdict.unread, ...old.unread] };
    }
    return verdict;
  }

  private async askForReviews(wait: GateWait, { place }: Reading, signal: AbortSignal): Promise<void> {
    const { api, warn } = this.context;
    if (wait.reviewsWanted) await requestReviews(api, place.number, wait.comment.request, warn, signal);
    wait.reviewsWanted = false;
  }
}
