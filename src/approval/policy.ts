// From a request and what people wrote to a verdict with reasons. It reads no clock and no network.
import type { Decision } from '../engine/ports.js';
import { resolveFields } from '../graph/inputs.js';
import { type Objection, commandToType } from './addressing.js';
import { examine } from './conditions.js';
import { queryFor, roleOf } from './eligibility.js';
import type {
  ApprovalRequest,
  Cause,
  Outcome,
  StandingQuery,
  Thread,
  Uncounted,
  Verdict,
} from './evidence.js';
import type { Statement } from './statements.js';

type Settlement = Outcome & { used: string[] };

const BEYOND_RETYPING = new Set<Cause>([
  'not-eligible',
  'self-approval',
  'after-expiry',
  'other-gate',
  'already-used',
]);

/** The people whose standing could change the verdict or a reply, each once. */
export function standingNeeded(request: ApprovalRequest, thread: Omit<Thread, 'standings'>): StandingQuery[] {
  const queries = new Map<string, StandingQuery>();
  for (const { statement, objection } of examine(request, thread)) {
    const query = objection?.silent ? undefined : queryFor(statement.author, request.policy);
    if (query) queries.set(query.login, query);
  }
  return [...queries.values()];
}

export function judge(request: ApprovalRequest, thread: Thread): Verdict {
  const counted: Statement[] = [];
  const pending: Statement[] = [];
  const uncounted: Uncounted[] = [];
  const ineligible = notEligible(request);
  for (const { statement, objection } of examine(request, thread)) {
    const role = roleOf(statement.author, request.policy, thread.standings.get(statement.person));
    if (!objection && role === 'eligible') counted.push(statement);
    else if (!objection && role === 'unread') pending.push(statement);
    else {
      const isOutsider = role === 'bystander' || role === 'stranger';
      const why = !objection || (isOutsider && !objection.silent) ? ineligible : objection;
      const reply = !why.silent && (role === 'eligible' || role === 'bystander');
      uncounted.push({ ...explain(statement, why, request, thread), reply });
    }
  }
  const decisions = standing(counted);
  const unread = standing(pending);
  return {
    ...(request.doubt ? resolve(decisions, unread) : settle(request, decisions, unread, thread.readAt)),
    approvals: withVerb(decisions, 'approve').map(({ id, author, at }) => ({ id, login: author.login, at })),
    uncounted,
    unread: [...new Set(unread.map(({ author }) => author.login))],
  };
}

/** All that a closed thread can still decide. */
export function isRefusal({ status }: Verdict): boolean {
  return status === 'rejected' || status === 'aborted';
}

function notEligible({ policy: { approvers } }: ApprovalRequest): Objection {
  const who = approvers.length > 0 ? approvers.join(', ') : 'people with write access';
  return { cause: 'not-eligible', reason: `Only ${who} may decide this gate.` };
}

function explain(
  { id, source, author, verb }: Statement,
  { cause, reason, silent }: Objection,
  request: ApprovalRequest,
  thread: Thread,
): Omit<Uncounted, 'reply'> {
  const isTyped = verb === 'abort' || request.policy.via.includes('comment');
  const canRetype = isTyped && !silent && !BEYOND_RETYPING.has(cause);
  const retype = canRetype ? commandToType(request, thread.requests, verb) : undefined;
  return { id, source, login: author.login, cause, reason, retype };
}

const withVerb = (statements: Statement[], wanted: Statement['verb']) =>
  statements.filter(({ verb }) => verb === wanted);

/** Each person's latest decision, oldest first. An abort cannot be taken back. */
function standing(statements: Statement[]): Statement[] {
  const latest = new Map<string, Statement>();
  for (const next of statements) {
    const last = latest.get(next.person);
    // A comment and a review from the same second have no order, so the rejection stands.
    const isTie = last?.at === next.at && last.source.kind !== next.source.kind;
    if (last?.verb === 'abort' || (isTie && next.verb === 'approve')) continue;
    latest.delete(next.person);
    latest.set(next.person, next);
  }
  return [...latest.values()];
}

/** When people disagree, the effect is not repeated. */
function resolve(decisions: Statement[], unread: Statement[]): Settlement {
  const action = withVerb(decisions, 'assume-done').length > 0 ? 'assume-done' : 'retry';
  const mayBeOverruled = action === 'retry' && withVerb(unread, 'assume-done').length > 0;
  if (decisions.length === 0 || mayBeOverruled) return { status: 'waiting', used: [] };
  const by = withVerb(decisions, action).map(({ author }) => author.login);
  return { status: 'resolved', action, by, used: decisions.map(({ id }) => id) };
}

function settle(
  request: ApprovalRequest,
  decisions: Statement[],
  unread: Statement[],
  readAt: number,
): Settlement {
  const aborts = withVerb(decisions, 'abort');
  const [abort] = aborts;
  if (abort) {
    return {
      status: 'aborted',
      by: abort.author.login,
      reason: abort.reason,
      used: aborts.map(({ id }) => id),
    };
  }
  const rejections = withVerb(decisions, 'reject');
  if (rejections.length > 0) return decidedBy('rejected', rejections, {});

  const { minimum, fields } = request.policy;
  const [first] = decisions;
  if (first && decisions.length >= minimum && unread.every(({ verb }) => verb === 'approve')) {
    // Nobody is named as having approved values that someone else gave.
    const approvals = fields.length > 0 ? [first] : decisions;
    return decidedBy('approved', approvals, resolveFields(fields, Object.fromEntries(first.fields)).values);
  }
  if (readAt < request.expiresAt || unread.length > 0) return { status: 'waiting', used: [] };
  const at = new Date(request.expiresAt).toISOString();
  return {
    status: 'expired',
    decision: { status: 'expired', by: [], reason: null, fields: {}, at },
    used: [],
  };
}

function decidedBy(
  status: 'approved' | 'rejected',
  statements: Statement[],
  fields: Decision['fields'],
): Settlement {
  const by = statements.map(({ author }) => author.login);
  const reason = statements.flatMap((statement) => statement.reason ?? []).join('\n') || null;
  const at = new Date(
    statements.reduce((latest, statement) => Math.max(latest, statement.at), 0),
  ).toISOString();
  return { status, decision: { status, by, reason, fields, at }, used: statements.map(({ id }) => id) };
}
