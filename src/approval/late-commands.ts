// Commands for a request that is no longer open. A rejection still stops the side effects that have not started.
// Every other command gets a reply, so that nobody believes that they have decided something.
import { AddressBook, type Objection } from './addressing.js';
import { type Examined, examine } from './conditions.js';
import type { ApprovalRequest, Thread, Written } from './evidence.js';
import { type Settlement, refusalIn, sift } from './policy.js';
import { type Statement, isPlainReview, letsRunGoOn, sourceOf, statementsIn } from './statements.js';
import { isLive, isOpen } from './timeline.js';

/** Whether one of the approvals that opened the gate has been edited into this rejection, abort or withdrawal. */
function isRewrittenApproval(statement: Statement, { state, approvals = [] }: ApprovalRequest): boolean {
  return state === 'approved' && !letsRunGoOn(statement) && approvals.some(({ id }) => id === statement.id);
}

function wasHeard({ id, at }: Statement, { used, heard, stoppedAt = 0 }: ApprovalRequest): boolean {
  // A marker of release 0.1.0 does not list what it has heard.
  return used.includes(id) || (heard ? heard.includes(id) : at <= stoppedAt);
}

/** The rejections, aborts and withdrawals that an approved request has yet to act on. */
export function secondThoughts(request: ApprovalRequest, thread: Written): Examined[] {
  const examined = examine(request, thread);
  const approvals = examined.filter(({ statement }) => request.used.includes(statement.id));
  const approvedAt = new Map(approvals.map(({ statement }) => [statement.person, statement.at]));
  return examined.filter(
    ({ statement }) =>
      !letsRunGoOn(statement) &&
      (!request.heard?.includes(statement.id) || isRewrittenApproval(statement, request)) &&
      statement.at >= (approvedAt.get(statement.person) ?? 0),
  );
}

/** The approvals that their authors have withdrawn, or whose reviews were dismissed, as rejections. */
function withdrawalsIn(counted: Statement[], request: ApprovalRequest, { reviews }: Thread): Statement[] {
  const approvers = request.approvals?.map(({ login }) => login.toLowerCase());
  const withdrawn = counted
    .filter(({ verb, person }) => verb === 'withdraw' && (approvers?.includes(person) ?? true))
    .map((statement): Statement => ({ ...statement, verb: 'reject', reason: 'the approval was withdrawn' }));
  const dismissed = reviews.flatMap(({ id, state, author, at }): Statement[] => {
    const used = request.used.find((one) => sourceOf(one) === `review:${id}`);
    if (state !== 'dismissed' || !used || !author) return [];
    const written = { id: used, source: { kind: 'review', id } as const, line: 0, at, edited: false };
    const reason = 'the approving review was dismissed';
    return [{ ...written, author, person: author.login.toLowerCase(), verb: 'reject', fields: [], reason }];
  });
  return [...withdrawn, ...dismissed];
}

const onePerPerson = (statements: Statement[]) => [
  ...new Map(statements.map((statement) => [`${statement.verb} ${statement.person}`, statement])).values(),
];

export interface Reconsidered {
  /** Absent while the approval stands. A rejection that follows the approval cannot be taken back. */
  refusal?: Settlement;
  /** People whose rejection waits until their standing can be read. */
  unread: string[];
}

/** `examined` is what `secondThoughts` gave. */
export function reconsider(request: ApprovalRequest, thread: Thread, examined: Examined[]): Reconsidered {
  const { counted, pending } = sift(examined, thread);
  const withdrawals = onePerPerson(withdrawalsIn(counted, request, thread));
  const isShort = request.used.length - withdrawals.length < request.policy.minimum;
  return {
    refusal: refusalIn(onePerPerson([...counted, ...(isShort ? withdrawals : [])])),
    unread: [...new Set(pending.map(({ author }) => author.login))],
  };
}

function tooLate(statement: Statement, request: ApprovalRequest, thread: Written): Objection {
  const { name, gate, commit, state } = request;
  const stops = !letsRunGoOn(statement);
  const sentences = [
    `It answers the request for ${name}/${gate} at ${commit.slice(0, 7)}, which was already ${state}.`,
  ];
  if (stops && state === 'approved') sentences.push('It came too late to stop anything behind that gate.');
  if (stops && thread.head && thread.head !== (request.head ?? commit))
    sentences.push('It does hold for a run of the new commit that had begun by then.');
  const candidates = thread.requests.filter((other) => other.gate === gate && isOpen(other));
  if (candidates.length > 0) sentences.push('To answer a request that is open now, write:');
  return { cause: 'settled', reason: sentences.join(' '), candidates };
}

const NOTED: Objection = {
  cause: 'noted',
  reason:
    'No job is running now. If the run is resumed, it will start no further side effect behind this gate.',
};

const WITHDRAWN: Objection = {
  cause: 'noted',
  reason:
    'Your approval is withdrawn. If too few are left, no further side effect behind this gate will start.',
};

/** The commands that answer a settled request and have had no reply, each with what its reply would say. */
export function lateCommands(thread: Written, answered: ReadonlySet<string>): Examined[] {
  const book = new AddressBook(thread);
  const suspendedRuns = new Set(
    thread.requests.filter(({ state, doubt }) => state === 'suspended' && !doubt).map(({ run }) => run),
  );
  const used = new Set(thread.requests.flatMap((request) => [...request.used, ...(request.heard ?? [])]));
  return statementsIn(thread, book).flatMap((statement): Examined[] => {
    const isRewritten = thread.requests.some((one) => isRewrittenApproval(statement, one));
    if (answered.has(statement.id) || (used.has(statement.id) && !isRewritten)) return [];
    // A second approving review is part of reviewing, and not a command that went astray.
    if (isPlainReview(statement) && statement.verb === 'approve') return [];
    const { request, objection } = book.addressOf(statement) ?? {};
    if (!request || isOpen(request) || (wasHeard(statement, request) && !isRewritten)) return [];
    if (objection) return [{ request, statement, objection }];
    if (letsRunGoOn(statement) || !isLive(request)) {
      const stopsAnother = thread.requests.some((other) => isOpen(other) && book.alsoStops(statement, other));
      return stopsAnother ? [] : [{ request, statement, objection: tooLate(statement, request, thread) }];
    }
    const thought = secondThoughts(request, thread).find((one) => one.statement.id === statement.id);
    if (!thought) return [];
    // A live job acts on a rejection, and a suspended one is woken for it. Only a reply shows that a failed one will.
    const isIdle = request.unwatched && !suspendedRuns.has(request.run);
    const noted = statement.verb === 'withdraw' ? WITHDRAWN : isIdle ? NOTED : undefined;
    return [{ ...thought, objection: thought.objection ?? noted }];
  });
}
