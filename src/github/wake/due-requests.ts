// One look at a thread: marks what is stale, answers what does not count, and finds what a re-run would settle.
import { isReplaced } from '../../approval/addressing.js';
import type { Verdict } from '../../approval/evidence.js';
import { type Settlement, isIdle } from '../../approval/policy.js';
import { sourceOf } from '../../approval/statements.js';
import { isLive, isOpen } from '../../approval/timeline.js';
import type { Place } from '../runs/scene.js';
import { describeProgress, describeWait } from '../threads/progress.js';
import type { PostedRequest, Reading } from '../threads/reader.js';
import { Replies } from '../threads/replies.js';
import { restated } from '../threads/request-text.js';
import { type Staleness, markStale, pullMoved, replaced } from '../threads/stale-requests.js';
import { PermissionCache } from '../threads/standings.js';
import type { WakeContext } from './context.js';

export interface DueRequest extends PostedRequest {
  /** Names the set of decisions. */
  grounds: string;
  /** When the last of them was written, if known. Absent after an expiry or a closing, at which no job suspends again. */
  decidedAt?: number;
}

export async function retire(context: WakeContext, posted: PostedRequest, stale: Staleness): Promise<void> {
  posted.marker = await markStale(context.api, posted, stale, Date.now(), context.signal);
  const { name, gate } = posted.marker.request;
  context.note(`The request for ${name}/${gate} is ${stale.state}, as ${stale.reason}.`);
}

/** Undefined if one of them was edited or dismissed, which may have been at any time since. */
function lastWritten(used: readonly string[], { comments, reviews }: Reading): number | undefined {
  const sources = new Set(used.map(sourceOf));
  const posts = [
    ...comments.filter(({ id }) => sources.has(`comment:${id}`)),
    ...reviews.filter(({ id }) => sources.has(`review:${id}`)),
  ];
  if (posts.some((post) => ('state' in post ? post.state === 'dismissed' : post.edited))) return undefined;
  return posts.reduce((latest, { at }) => Math.max(latest, at), 0);
}

/** `settlements` are the request's own verdict, and the revocation of an earlier gate if there is one. */
function asDue(posted: PostedRequest, settlements: Settlement[], reading: Reading): DueRequest[] {
  const { doubt, expiresAt } = posted.marker.request;
  if (reading.closed && !doubt) return [{ ...posted, grounds: 'closed' }];
  if (settlements.every(({ status }) => status === 'waiting')) return [];
  const used = settlements.flatMap((settlement) => settlement.used);
  if (reading.readAt >= expiresAt) return [{ ...posted, grounds: ['expired', ...used].join() }];
  return [{ ...posted, grounds: used.join(), decidedAt: lastWritten(used, reading) }];
}

/** Counts the approvals on a suspended request, unless its job has taken it up again in the meantime. */
async function showApprovals({ api, signal }: WakeContext, posted: PostedRequest, verdict: Verdict) {
  const { comment, marker } = posted;
  const { approvals, heard } = verdict;
  if (heard.join() === (marker.request.heard ?? []).join()) return;
  if ((await api.comment(comment.id, signal)).body !== comment.body) return;
  posted.marker = { ...marker, request: { ...marker.request, approvals, heard } };
  const progress = describeProgress(posted.marker.request, describeWait(posted.marker.request));
  posted.comment = await api.editComment(comment.id, restated(comment.body, posted.marker, progress), signal);
}

/** The rejection of a gate that the suspended run has already passed, which ends that run just as well. */
async function revocationIn(standings: PermissionCache, run: string, written: Reading, signal: AbortSignal) {
  for (const request of written.requests.filter((one) => one.run === run && isLive(one) && !isOpen(one))) {
    const { refusal } = await standings.reconsider(request, written, signal);
    if (refusal) return refusal;
  }
  return undefined;
}

/** A request that is waiting has a live job, which judges and answers for itself. */
export async function dueRequests(context: WakeContext, place: Place) {
  const { api, reader, redactor, note, warn, signal } = context;
  const reading = await reader.read(place, signal);
  const asMarked = () => ({ ...reading, requests: reading.posted.map(({ marker }) => marker.request) });
  for (const posted of reading.posted) {
    const stale = isOpen(posted.marker.request) && pullMoved(posted.marker.request, reading);
    if (stale) await retire(context, posted, stale);
  }

  const standings = new PermissionCache(api, warn);
  const replies = new Replies(api, redactor, note);
  const due: DueRequest[] = [];
  for (const posted of reading.posted.filter(({ marker }) => marker.request.state === 'suspended')) {
    const { request } = posted.marker;
    const written = asMarked();
    const verdict = await standings.judge(request, written, signal);
    replies.owe(verdict.uncounted.filter(({ id }) => !reading.answered.has(id)));
    if (isIdle(verdict) && isReplaced(request, written.requests)) {
      await retire(context, posted, replaced);
      continue;
    }
    const revocation = request.doubt
      ? undefined
      : await revocationIn(standings, request.run, written, signal);
    // An approved request stays suspended for as long as its run is busy.
    if (['waiting', 'approved'].includes(verdict.status)) await showApprovals(context, posted, verdict);
    due.push(...asDue(posted, revocation ? [revocation, verdict] : [verdict], reading));
  }
  replies.owe(await standings.lateCommands(asMarked(), signal));
  // Another wake may have answered in the meantime.
  if (replies.pending) await replies.send(await reader.read(place, signal), signal);
  return { reading, due, failure: standings.transientFailure };
}
