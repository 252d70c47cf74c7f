// Which of the decisions in a run's inbox still count, and whether a gate can take another.
import type { Posted, PostedDecision } from '../approval/decision-queue.js';
import type { RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import type { NodeId } from '../graph/model.js';

/** A filter that drops what the journal has used, what was replaced, and spares that must not renew an approval. */
export function usablePostings(events: readonly RunEvent[]): (postings: Posted[]) => Posted[] {
  const spent = new Set(events.flatMap((event) => ('used' in event ? event.used : [])));
  const expiries = new Map<NodeId, number>();
  const approvedUntil = new Map<NodeId, number>();
  for (const event of events) {
    if (event.type === 'gate_request') expiries.set(event.node, event.expires_at);
    if (event.type === 'node_end' && event.status === 'succeeded' && expiries.has(event.node))
      approvedUntil.set(event.node, expiries.get(event.node) ?? 0);
  }
  const isSpare = (posted: Posted): boolean =>
    'gate' in posted && Date.parse(posted.decision.at) < (approvedUntil.get(posted.gate) ?? 0);
  return (postings) => {
    for (const id of postings.flatMap(({ replaces = [] }) => replaces)) spent.add(id);
    return postings.filter((posted) => !spent.has(posted.id) && !isSpare(posted));
  };
}

/** A rejection withdraws the approvals of its gate that earlier commands left unused. */
export function overruling(posted: PostedDecision, unused: readonly Posted[]): PostedDecision {
  if (posted.decision.status !== 'rejected') return posted;
  const approvals = unused.filter(
    (other) => 'gate' in other && other.gate === posted.gate && other.decision.status === 'approved',
  );
  return approvals.length > 0 ? { ...posted, replaces: approvals.map(({ id }) => id) } : posted;
}

/** How a gate was settled, if it will not ask again. */
export function settlementOf(gate: NodeId, record: RunRecord): string | undefined {
  const { status, request } = record.node(gate);
  const willReopen = record.status === 'failed' || record.status === 'cancelled';
  const hasLapsed = request !== undefined && request.expires_at <= Date.now();
  if (status === 'succeeded') return willReopen && hasLapsed ? undefined : 'approved';
  if (status === 'skipped') return willReopen ? undefined : status;
  if (status === 'rejected' || status === 'expired') return status;
  return status === 'running'
    ? record.decisions.findLast(({ node }) => node === gate)?.decision.status
    : undefined;
}
