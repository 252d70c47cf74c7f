// Which of the decisions in a run's inbox still count, and whether a gate can take another.
// A gate in `askedAgain` may have more visits, so its decisions stand in line: none is spare, and none withdraws another.
import type { Posted, PostedDecision } from '../approval/decision-queue.js';
import type { RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import type { NodeId } from '../graph/model.js';

/** A filter that drops what the journal has used, what was replaced, and spares that must not renew an approval. */
export function usablePostings(
  events: readonly RunEvent[],
  askedAgain: ReadonlySet<NodeId>,
): (postings: Posted[]) => Posted[] {
  const spent = new Set(events.flatMap((event) => ('used' in event ? event.used : [])));
  const endedAt = events.findLast(({ type }) => type === 'run_end')?.at ?? 0;
  const approved = new Set(
    events.flatMap((event) =>
      event.type === 'node_end' && event.status === 'succeeded' && event.at <= endedAt ? [event.node] : [],
    ),
  );
  const isSpare = (posted: Posted): boolean =>
    'gate' in posted &&
    !askedAgain.has(posted.gate) &&
    approved.has(posted.gate) &&
    Date.parse(posted.decision.at) <= endedAt;
  return (postings) => {
    for (const id of postings.flatMap(({ replaces = [] }) => replaces)) spent.add(id);
    return postings.filter((posted) => !spent.has(posted.id) && !isSpare(posted));
  };
}

/** A rejection withdraws the approvals of its gate that earlier commands left unused. */
export function overruling(
  posted: PostedDecision,
  unused: readonly Posted[],
  askedAgain: ReadonlySet<NodeId>,
): PostedDecision {
  if (posted.decision.status !== 'rejected' || askedAgain.has(posted.gate)) return posted;
  const approvals = unused.filter(
    (other) => 'gate' in other && other.gate === posted.gate && other.decision.status === 'approved',
  );
  return approvals.length > 0 ? { ...posted, replaces: approvals.map(({ id }) => id) } : posted;
}

/** How a gate was settled, if it has no use for this decision. */
export function settlementOf(
  { gate, decision }: PostedDecision,
  record: RunRecord,
  askedAgain: ReadonlySet<NodeId>,
): string | undefined {
  if (askedAgain.has(gate)) return undefined;
  const { status, request } = record.node(gate);
  const willReopen = record.status === 'failed' || record.status === 'cancelled';
  const hasLapsed = request !== undefined && request.expires_at <= Date.now();
  // Changed files renew it too. Unless it surely asks again, though, a rejection might go unheard.
  const mayRenew = hasLapsed || decision.status === 'approved';
  if (status === 'succeeded') return willReopen && mayRenew ? undefined : 'approved';
  if (status === 'skipped') return willReopen ? undefined : status;
  if (status === 'rejected' || status === 'expired') return status;
  return status === 'running'
    ? record.decisions.findLast(({ node }) => node === gate)?.decision.status
    : undefined;
}
