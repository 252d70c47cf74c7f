// Which of the decisions in a run's inbox still count, and whether a gate can take another flag.
// A gate in `askedAgain` may have more visits, so none of its flags is spare.
import type { Posted, PostedDecision } from '../approval/decision-queue.js';
import type { RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import type { NodeId } from '../graph/model.js';

/** A filter that drops what the journal has used, what was replaced, and spare flags that must not renew an approval. */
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
    posted.round === undefined &&
    !askedAgain.has(posted.gate) &&
    approved.has(posted.gate) &&
    Date.parse(posted.decision.at) <= endedAt;
  return (postings) => {
    for (const id of postings.flatMap(({ replaces = [] }) => replaces)) spent.add(id);
    return postings.filter((posted) => !spent.has(posted.id) && !isSpare(posted));
  };
}

/**
 * A command's flags for a gate withdraw the `--approve` flags that earlier commands left unused.
 * Otherwise `resume --approve`, after a run that failed before it asked, would approve two visits.
 */
export function replacingEarlierFlags(flag: PostedDecision, unused: readonly Posted[]): PostedDecision {
  const earlier = unused.filter(
    (other) =>
      'gate' in other &&
      other.gate === flag.gate &&
      other.round === undefined &&
      other.decision.status === 'approved',
  );
  return earlier.length > 0 ? { ...flag, replaces: earlier.map(({ id }) => id) } : flag;
}

export function describeLateRejection(gate: NodeId): string {
  return `"${gate}" was rejected after its approval, too late to stop anything.`;
}

/** Whether a resume would take up what the run left unfinished when it ended. */
export function willReopen({ status }: RunRecord): boolean {
  return status === 'failed' || status === 'cancelled';
}

/** How a gate was settled, if it has no use for this flag. */
export function settlementOf(
  { gate, decision }: PostedDecision,
  record: RunRecord,
  askedAgain: ReadonlySet<NodeId>,
): string | undefined {
  if (askedAgain.has(gate)) return undefined;
  const { status, request } = record.node(gate);
  const hasLapsed = request !== undefined && request.expires_at <= Date.now();
  // Changed files renew it too. Unless it surely asks again, though, a rejection might go unheard.
  const mayRenew = hasLapsed || decision.status === 'approved';
  if (status === 'succeeded') return willReopen(record) && mayRenew ? undefined : 'approved';
  if (status === 'skipped') return willReopen(record) ? undefined : status;
  if (status === 'rejected' || status === 'expired') return status;
  return status === 'running'
    ? record.decisions.findLast(({ node }) => node === gate)?.decision.status
    : undefined;
}
