// One look at a thread: marks what is stale, answers what does not count, and finds what a re-run would settle.
import type { Verdict } from '../../approval/evidence.js';
import { sourceOf } from '../../approval/statements.js';
import { isOpen } from '../../approval/timeline.js';
import { Replies } from '../threads/replies.js';
import type { Place } from '../runs/scene.js';
import { pullMoved, markStale, type Staleness } from '../threads/stale-requests.js';
import { Standings } from '../threads/standings.js';
import type { PostedRequest, Reading } from '../threads/reader.js';
import type { WakeContext } from './context.js';

export interface DueRequest extends PostedRequest {
  /** Names the set of decisions. */
  grounds: string;
  /** When the last of them was written. Absent after an expiry or a closing, at which no job suspends again. */
  decidedAt?: number;
}

export async function retire(context: WakeContext, posted: PostedRequest, stale: Staleness): Promise<void> {
  posted.marker = await markStale(context.api, posted, stale, Date.now(), context.signal);
  const { name, gate } = posted.marker.request;
  context.note(`The request for ${name}/${gate} is ${stale.state}, as ${stale.reason}.`);
}

function lastWritten(used: readonly string[], { comments, reviews }: Reading): number {
  const sources = new Set(used.map(sourceOf));
  return [
    ...comments.filter(({ id }) => sources.has(`comment:${id}`)),
    ...reviews.filter(({ id }) => sources.has(`review:${id}`)),
  ].reduce((latest, { at }) => Math.max(latest, at), 0);
}

function asDue(posted: PostedRequest, { status, used }: Verdict, reading: Reading): DueRequest[] {
  const { doubt, expiresAt } = posted.marker.request;
  if (reading.closed && !doubt) return [{ ...posted, grounds: 'closed' }];
  if (status === 'waiting') return [];
  if (reading.readAt >= expiresAt) return [{ ...posted, grounds: ['expired', ...used].join() }];
  return [{ ...posted, grounds: used.join(), decidedAt: lastWritten(used, reading) }];
}

/** A request that is not suspended has a live job, which judges and answers for itself. */
export async function dueRequests(context: WakeContext, place: Place) {
  const { api, reader, redactor, note, warn, signal } = context;
  const reading = await reader.read(place, signal);
  for (const posted of reading.posted) {
    const stale = isOpen(posted.marker.request) && pullMoved(posted.marker.request, reading);
    if (stale) await retire(context, posted, stale);
  }

  const written = { ...reading, requests: reading.posted.map(({ marker }) => marker.request) };
  const standings = new Standings(api, warn);
  const replies = new Replies(api, redactor, note);
  const due: DueRequest[] = [];
  for (const posted of reading.posted.filter(({ marker }) => marker.request.state === 'suspended')) {
    const verdict = await standings.judge(posted.marker.request, written, signal);
    replies.owe(verdict.uncounted.filter(({ id }) => !reading.answered.has(id)));
    due.push(...asDue(posted, verdict, reading));
  }
  // Another wake may have answered in the meantime.
  if (replies.pending) await replies.send(await reader.read(place, signal), signal);
  return { reading, due };
}
