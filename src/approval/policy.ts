// From a request and what people wrote to a verdict with reasons. It reads no clock and no network.
import type { Decision } from '../engine/ports.js';
import { resolveFields } from '../graph/inputs.js';
import { type Objection, commandToType, openedByAuthor } from './addressing.js';
import { type Examined, examine } from './conditions.js';
import { queryFor, roleOf } from './eligibility.js';
import type {
  ApprovalRequest,
  Cause,
  GateOutcome,
  StandingQuery,
  Thread,
  Uncounted,
  Verdict,
} from './evidence.js';
import { type Statement, letsRunGoOn } from './statements.js';
import { isLive, isOpen } from './timeline.js';

export type Settlement = GateOutcome & { used: string[] };

const BEYOND_RETYPING = new Set<Cause>([
  'not-eligible',
  'self-approval',
  'after-expiry',
  'other-gate',
  'already-used',
  'no-approval',
  'noted',
]);

const MEANT_FOR_ANOTHER = new Set<Cause>(['not-eligible', 'no-approval']);

/** The people whose standing could change a verdict or a reply, each once. */
export function standingNeeded(examined: readonly Examined[]): StandingQuery[] {
  const queries = new Map<string, StandingQuery>();
  for (const { request, statement, objection } of examined) {
    const query = objection?.silent ? undefined : queryFor(statement.author, request.policy);
    if (!query) continue;
    const teams = [...new Set([...(queries.get(query.login)?.teams ?? []), ...query.teams])];
    queries.set(query.login, { ...query, teams });
  }
  return [...queries.values()];
}

/** Sorts commands by who wrote them. A `pending` one would count if its author turns out to be eligible. */
export function sift(examined: readonly Examined[], thread: Thread) {
  const counted: Statement[] = [];
  const pending: Statement[] = [];
  const uncounted: Uncounted[] = [];
  for (const { request, statement, objection } of examined) {
    const role = roleOf(statement.author, request.policy, thread.standings.get(statement.person));
    if (!objection && role === 'eligible') counted.push(statement);
    else if (!objection && role === 'unread') pending.push(statement);
    else {
      const isOutsider = role === 'bystander' || role === 'stranger';
      // Someone who may not decide this gate may have meant another.
      const stands = objection && (!isOutsider || objection.silent || objection.candidates);
      const why = stands ? objection : notEligible(request);
      const reply = !why.silent && (role === 'eligible' || role === 'bystander');
      uncounted.push({ ...explain(statement, why, request, thread), reply });
    }
  }
  return { counted, pending, uncounted };
}

export function judge(
  request: ApprovalRequest,
  thread: Thread,
  examined = examine(request, thread),
): Verdict {
  const { counted, pending, uncounted } = sift(examined, thread);
  const decisions = standing(counted);
  const unread = standing(pending);
  return {
    ...(request.doubt ? resolve(decisions, unread) : settle(request, decisions, unread, thread.readAt)),
    approvals: withVerb(decisions, 'approve').map(({ id, author, at }) => ({ id, login: author.login, at })),
    heard: counted.map(({ id }) => id),
    uncounted,
    unread: [...new Set(unread.map(({ author }) => author.login))],
  };
}

/** All that a closed thread can still decide. */
export function isRefusal({ status }: GateOutcome): boolean {
  return status === 'rejected' || status === 'aborted';
}

/** Whether nobody has settled the request, and nothing that they wrote is still to be judged. */
export function isIdle({ status, unread }: Verdict): boolean {
  return (status === 'waiting' || status === 'expired') && unread.length === 0;
}

function notEligible({ policy: { approvers } }: ApprovalRequest): Objection {
  const who = approvers.length > 0 ? approvers.join(', ') : 'people with write access';
  return { cause: 'not-eligible', reason: `Only ${who} may decide this gate.` };
}

function explain(
  statement: Statement,
  { cause, reason, silent, candidates }: Objection,
  request: ApprovalRequest,
  thread: Thread,
): Omit<Uncounted, 'reply'> {
  const { id, source, author, verb } = statement;
  const opened = MEANT_FOR_ANOTHER.has(cause) && openedByAuthor(statement, request, thread.requests);
  if (opened && isLive(opened)) {
    const retype = [commandToType(opened, thread.requests, verb)];
    const why = `It names no gate, so it was taken to be for "${request.gate}". ${reason} For "${opened.gate}", write:`;
    return { id, source, login: author.login, cause, reason: why, retype };
  }
  const stops = !letsRunGoOn({ verb });
  const canTake = (one: ApprovalRequest) =>
    (stops ? isLive(one) : isOpen(one)) && (verb === 'abort' || one.policy.via.includes('comment'));
  const meant = silent || BEYOND_RETYPING.has(cause) ? [] : (candidates ?? [request]).filter(canTake);
  const retype = [...new Set(meant.map((one) => commandToType(one, thread.requests, verb)))];
  return { id, source, login: author.login, cause, reason, retype };
}

const withVerb = (statements: Statement[], wanted: Statement['verb']) =>
  statements.filter(({ verb }) => verb === wanted);

/** Each person's latest decision, oldest first. An abort cannot be taken back, and `cancel` takes back only an approval. */
function standing(statements: Statement[]): Statement[] {
  const latest = new Map<string, Statement>();
  for (const next of statements) {
    const last = latest.get(next.person);
    // A comment and a review from the same second have no order, so the rejection stands.
    const isTie = last?.at === next.at && last.source.kind !== next.source.kind;
    if (last?.verb === 'abort' || (isTie && next.verb === 'approve')) continue;
    if (next.verb === 'withdraw' && last?.verb !== 'approve') continue;
    latest.delete(next.person);
    if (next.verb !== 'withdraw') latest.set(next.person, next);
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

/** What these commands' aborts or rejections decide, if there are any. */
export function refusalIn(decisions: Statement[]): Settlement | undefined {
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
  return rejections.length > 0 ? decidedBy('rejected', rejections, {}) : undefined;
}

function settle(
  request: ApprovalRequest,
  decisions: Statement[],
  unread: Statement[],
  readAt: number,
): Settlement {
  const refusal = refusalIn(decisions);
  if (refusal) return refusal;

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
