// Everything that a command must meet, apart from who wrote it being eligible.
import { resolveFields } from '../graph/inputs.js';
import { Addressing, type Objection } from './addressing.js';
import { resolvesDoubt } from './doubts.js';
import type { ApprovalRequest, Thread } from './evidence.js';
import {
  type Statement,
  isPlainReview,
  isReviewDecision,
  letsRunGoOn,
  sourceOf,
  statementsIn,
} from './statements.js';
import { byClaim, isSameGate, isSameRequest, second, sinceRequest } from './timeline.js';

export interface Examined {
  statement: Statement;
  objection?: Objection;
}

const USED: Objection = { cause: 'already-used', reason: 'It has been used already.', silent: true };
const EDITED: Objection = {
  cause: 'edited',
  reason: 'It was edited, and anyone with write access can edit it. Write a new one.',
};

export function examine(request: ApprovalRequest, thread: Omit<Thread, 'standings'>): Examined[] {
  const others = thread.requests.filter(
    (other) => !other.doubt === !request.doubt && !isSameRequest(other, request),
  );
  const statements = statementsIn(thread).filter(
    ({ verb }) => resolvesDoubt(verb) === Boolean(request.doubt),
  );
  const spent = spentCommands(request, others, statements);
  const addressing = new Addressing(request, others);
  const followsAnotherRun = others.some((other) => other.run !== request.run && other.at <= request.since);
  const objectionTo = (statement: Statement): Objection | undefined => {
    if (spent.has(statement.id)) return USED;
    const misdirected = addressing.objection(statement);
    if (misdirected?.cause === 'other-gate') return misdirected;
    if (predatesRun(statement, request)) {
      const silent = followsAnotherRun || isPlainReview(statement) || misdirected !== undefined;
      return { cause: 'before-run', reason: 'It was written before this run began.', silent };
    }
    const wrongWay = toChannel(statement, request);
    if (wrongWay?.silent) return wrongWay;
    return (
      misdirected ??
      toLateness(statement, request) ??
      wrongWay ??
      toSubject(statement, request) ??
      (request.doubt ? toResolution(statement, request) : undefined) ??
      (statement.verb === 'approve' ? toApproval(statement, request) : undefined)
    );
  };
  return statements.map((statement) => ({ statement, objection: objectionTo(statement) }));
}

function spentCommands(
  request: ApprovalRequest,
  others: readonly ApprovalRequest[],
  statements: readonly Statement[],
): Set<string> {
  const own = new Set(request.used);
  const spent = new Set(
    others.flatMap((other) => other.used.filter((id) => !own.has(id) || byClaim(other, request) < 0)),
  );
  // An earlier round also spends what its deciders had taken back, and a command that an edit moved to another line.
  const earlier = others.filter((other) => isSameGate(other, request) && other.round < request.round);
  const sources = new Set(earlier.flatMap(({ used }) => used.map(sourceOf)));
  const decided = new Set<string>();
  for (const { id, person, verb } of statements.toReversed()) {
    if (sources.has(sourceOf(id))) decided.add(person);
    if (decided.has(person) && verb !== 'abort') spent.add(id);
  }
  return spent;
}

/** Within the second in which the run began, the doubt goes against opening the gate. */
function predatesRun(statement: Statement, request: ApprovalRequest): boolean {
  const gap = second(statement.at) - second(request.since);
  return gap < 0 || (gap === 0 && statement.verb === 'approve' && sinceRequest(statement, request) <= 0);
}

function toChannel(statement: Statement, { policy: { via } }: ApprovalRequest): Objection | undefined {
  if (statement.verb === 'abort' || (via.includes('review') && isReviewDecision(statement))) return undefined;
  if (isPlainReview(statement))
    return { cause: 'via', reason: 'This gate does not take reviews.', silent: true };
  if (via.includes('comment')) return undefined;
  return {
    cause: 'via',
    reason: 'This gate takes only reviews: approve the pull request, or request changes.',
  };
}

function toLateness({ at }: Statement, { expiresAt }: ApprovalRequest): Objection | undefined {
  return at < expiresAt
    ? undefined
    : { cause: 'after-expiry', reason: 'It came after the gate had expired.' };
}

function toSubject(statement: Statement, request: ApprovalRequest): Objection | undefined {
  const { review, commit } = statement;
  if (review?.state === 'dismissed') return { cause: 'dismissed', reason: 'The review was dismissed.' };
  if (review?.state === 'changes_requested' && letsRunGoOn(statement)) {
    return { cause: 'contradicted', reason: 'It is in a review that requests changes.' };
  }
  const ours = request.commit.toLowerCase();
  if ((!review || review.commit?.toLowerCase() === ours) && ours.startsWith(commit ?? '')) return undefined;
  return {
    cause: 'other-commit',
    reason: `It is about another commit. This run is for ${ours.slice(0, 7)}.`,
  };
}

function toResolution(statement: Statement, request: ApprovalRequest): Objection | undefined {
  if (statement.edited) return EDITED;
  if (sinceRequest(statement, request) <= 0) {
    return {
      cause: 'before-request',
      reason: 'It was written before the request, which says what is in doubt.',
    };
  }
  return statement.target === undefined ? { cause: 'ambiguous', reason: 'It names no node.' } : undefined;
}

function toApproval(statement: Statement, request: ApprovalRequest): Objection | undefined {
  if (!request.policy.allowSelf && request.self.some((login) => login.toLowerCase() === statement.person)) {
    const reason = 'You opened the pull request or started the run, so someone else has to approve.';
    return { cause: 'self-approval', reason };
  }
  if (statement.edited && !isPlainReview(statement)) return EDITED;
  if (request.fromFork && !statement.review && statement.commit === undefined) {
    return {
      cause: 'commit-missing',
      reason: 'On a pull request from a fork, an approval must name the commit.',
    };
  }
  if ((request.hasShow || request.round > 1) && sinceRequest(statement, request) <= 0) {
    const reason = 'It was written before the request, which says what is being approved.';
    return { cause: 'before-request', reason };
  }
  if (
    request.headUnnamed &&
    !statement.review &&
    !statement.commit &&
    sinceRequest(statement, request) <= 0
  ) {
    const reason =
      'It names no commit, and was written before the request, which says which one this run is for.';
    return { cause: 'before-request', reason };
  }
  const problems = fieldProblems(statement, request);
  return problems.length > 0
    ? { cause: 'fields', reason: `Check its fields: ${problems.join('; ')}` }
    : undefined;
}

function fieldProblems(statement: Statement, { policy }: ApprovalRequest): string[] {
  const given = Object.fromEntries(statement.fields);
  if (Object.keys(given).length < statement.fields.length) return ['a field is given more than once'];
  // Left in the reason, a value would silently give way to the field's default.
  const words = isPlainReview(statement) ? [] : (statement.reason ?? '').toLowerCase().split(/\s+/);
  const stray = policy.fields.find(({ name }) =>
    words.some((word) => word.startsWith(`${name.toLowerCase()}=`)),
  );
  if (stray) return [`field "${stray.name}" must come before the reason, with any quotes closed`];
  return resolveFields(policy.fields, given).problems;
}
