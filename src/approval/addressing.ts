// Which request a command answers, and what to type in order to answer a given one.
// Every run and every wake works this out from the same thread, so they agree without having to talk.
import { nearestName } from '../base/text.js';
import { slug } from './commands.js';
import {
  type Approval,
  type ApprovalRequest,
  type ObjectionCause,
  type Thread,
  byPosting,
  isLive,
  isOpen,
  isSameGate,
  isTeam,
  resolvesDoubt,
} from './model.js';
import {
  type Statement,
  isPlainReview,
  isReviewDecision,
  letsRunGoOn,
  predatesRun,
  sinceRequest,
  wasWaiting,
} from './statements.js';

/** Why a command does not count. */
export interface Objection {
  cause: ObjectionCause;
  reason: string;
  /** This request owes no reply, whoever wrote the command. */
  silent?: boolean;
  /** The requests that the command may have been meant for. */
  candidates?: readonly ApprovalRequest[];
}

/** The one request that has to count a command or, if there is an objection, reply to it. */
export interface Address {
  request: ApprovalRequest;
  objection?: Objection;
}

const shortName = ({ gate }: ApprovalRequest) => gate.toLowerCase();
const runName = ({ name }: ApprovalRequest) => slug(name);
/** Adds the job to the run's name, to tell apart jobs that share a name. */
const qualifiedName = (request: ApprovalRequest) => `${runName(request)}.${request.job ?? ''}`;

const knownTargets = new WeakMap<ApprovalRequest, string[]>();

/** The ways to write a request in a command, shortest first. */
function targetsFor(request: ApprovalRequest): string[] {
  let targets = knownTargets.get(request);
  if (!targets) {
    const prefixes = request.job ? [runName(request), qualifiedName(request)] : [runName(request)];
    targets = [shortName(request), ...prefixes.map((prefix) => `${prefix}/${shortName(request)}`)];
    knownTargets.set(request, targets);
  }
  return targets;
}

const isAnotherJob = (a: ApprovalRequest, b: ApprovalRequest) => Boolean(a.job && b.job && a.job !== b.job);
const isAnotherUse = (a: ApprovalRequest, b: ApprovalRequest) =>
  a.run !== b.run && (runName(a) !== runName(b) || isAnotherJob(a, b));
const isNamesake = (a: ApprovalRequest, b: ApprovalRequest) =>
  shortName(a) === shortName(b) && isAnotherUse(a, b);

/** Returns the command that would answer the request. An approval has a placeholder for each required field. */
export function commandToType(
  request: ApprovalRequest,
  others: readonly ApprovalRequest[],
  verb: Statement['verb'] = 'approve',
): string {
  const namesakes = others.filter((other) => isNamesake(other, request));
  const sharesName = namesakes.some((other) => runName(other) === runName(request));
  const prefix = sharesName ? qualifiedName(request) : runName(request);
  const target = request.unposted || namesakes.length > 0 ? `${prefix}/${request.gate}` : request.gate;
  if (verb === 'withdraw') return `/approve ${target} cancel`;
  if (verb !== 'approve') return `/${verb} ${target}`;
  const commit = request.fromFork ? [request.commit.slice(0, 7)] : [];
  const required = request.policy.fields.filter((field) => field.default === undefined);
  return ['/approve', target, ...commit, ...required.map(({ name }) => `${name}=VALUE`)].join(' ');
}

/** Whether a later run of the same job has asked the same question, so that no new command can reach `request`. */
export function isReplaced(request: ApprovalRequest, others: readonly ApprovalRequest[]): boolean {
  if (request.doubt || request.unposted) return false;
  return others.some(
    (other) =>
      !other.doubt &&
      other.run !== request.run &&
      other.gate === request.gate &&
      other.commit === request.commit &&
      !isAnotherUse(other, request) &&
      byPosting(other, request) > 0,
  );
}

function fitsName(statement: Statement, request: ApprovalRequest): boolean {
  if (resolvesDoubt(statement.verb) !== Boolean(request.doubt)) return false;
  if (isPlainReview(statement)) return request.policy.via.includes('review');
  return statement.target === undefined || targetsFor(request).includes(statement.target);
}

export function fitsCommit({ review, commit = '' }: Statement, request: ApprovalRequest): boolean {
  const ours = request.commit.toLowerCase();
  const reviewed = (request.head ?? ours).toLowerCase();
  return ours.startsWith(commit) && (!review || review.commit?.toLowerCase() === reviewed);
}

export const fits = (statement: Statement, request: ApprovalRequest) =>
  fitsName(statement, request) && fitsCommit(statement, request);

/** Whether the gate lists its approvers by login, and this person is not one of them. */
function excludes({ policy: { approvers } }: ApprovalRequest, person: string): boolean {
  return approvers.length > 0 && !approvers.some((name) => isTeam(name) || name.toLowerCase() === person);
}

/** For a rejection, abort or withdrawal that names no gate, finds another gate of the run that its author approved. */
export function openedByAuthor(
  statement: Statement,
  addressed: ApprovalRequest,
  requests: readonly ApprovalRequest[],
): ApprovalRequest | undefined {
  if (statement.target !== undefined || letsRunGoOn(statement)) return undefined;
  const isTheirs = ({ login, at }: Approval) =>
    login.toLowerCase() === statement.person && at <= statement.at;
  return requests.findLast(
    (one) =>
      one.run === addressed.run &&
      one.gate !== addressed.gate &&
      !isOpen(one) &&
      one.approvals?.some(isTheirs),
  );
}

/** Addresses an ambiguous command to the first candidate that is still open, so that it gets only one reply. */
function ambiguous(candidates: ApprovalRequest[], last: ApprovalRequest, reason: string): Address {
  const request = candidates.find(isOpen) ?? candidates.find(isLive) ?? last;
  return { request, objection: { cause: 'ambiguous', reason, candidates } };
}

export class AddressBook {
  /** Oldest first. */
  private readonly requests: ApprovalRequest[];
  private readonly knownNames: Set<string>;

  constructor(private readonly thread: Pick<Thread, 'requests' | 'head'>) {
    this.requests = thread.requests.toSorted(byPosting);
    const names = this.requests.flatMap(({ name, gate, gates = [] }) => {
      const prefix = slug(name);
      return [gate, ...gates].flatMap((id) => [id.toLowerCase(), `${prefix}/${id.toLowerCase()}`]);
    });
    this.knownNames = new Set(names);
  }

  isGate(name: string): boolean {
    return this.knownNames.has(name);
  }

  /** Whether a gate that goes by `target` was waiting when the statement was written. */
  wasWaitingAt(target: string, statement: Statement): boolean {
    return this.requests.some((one) => targetsFor(one).includes(target) && wasWaiting(one, statement, one));
  }

  /** Finds the request that a command answers. Returns undefined if that request has yet to be made. */
  addressOf(statement: Statement): Address | undefined {
    return this.among(this.requests, statement) ?? this.misaddressed(statement);
  }

  /**
   * Whether a rejection counts for `request` although it answers another. It does where the other one is for an
   * earlier commit or has replaced the approved `request`, and where `request` is not on the thread: stopping one run
   * too many does less harm than losing a rejection.
   */
  alsoStops(statement: Statement, request: ApprovalRequest): boolean {
    if (letsRunGoOn(statement) || !fits(statement, request) || predatesRun(statement, request)) return false;
    if (request.unposted && statement.target !== undefined) return true;
    const isAfter = sinceRequest(statement, request) > 0;
    if (isAfter && request.state !== 'approved') return false;
    const onCommit = this.requests.filter(({ commit }) => commit === request.commit);
    const address = this.among(onCommit, statement);
    if (!address || address.objection) return false;
    return isAfter ? isReplaced(request, [address.request]) : address.request === request;
  }

  private among(requests: ApprovalRequest[], statement: Statement): Address | undefined {
    const fitting = requests.filter((request) => fits(statement, request));
    const earlier = fitting.filter((request) => sinceRequest(statement, request) >= 0);
    // A review from the very second of a request cannot be an answer to it, if there is an older one to answer.
    const newest = earlier.findLast((request) => sinceRequest(statement, request) > 0) ?? earlier.at(-1);
    if (newest && statement.target === undefined) {
      const address = this.bare(statement, earlier, newest);
      const isForAnother = !address.objection && excludes(address.request, statement.person);
      const opened = isForAnother && openedByAuthor(statement, address.request, earlier);
      return opened ? this.unlessShared(opened, earlier) : address;
    }
    if (newest) return this.unlessShared(newest, earlier);
    const first = fitting.find((request) => !predatesRun(statement, request)) ?? fitting[0];
    if (!first) return undefined;
    const mayBeEarly =
      statement.target !== undefined || (isReviewDecision(statement) && first.onlyReviewGate);
    if (mayBeEarly || first.doubt) return this.unlessShared(first, fitting);
    const reason = 'It names no gate, and none was waiting when it was written.';
    return { request: first, objection: { cause: 'ambiguous', reason } };
  }

  private bare(statement: Statement, earlier: ApprovalRequest[], newest: ApprovalRequest): Address {
    const waiting = earlier.filter((request) => wasWaiting(request, statement, newest));
    const [only, ...more] = waiting;
    if (only && more.length === 0 && !letsRunGoOn(statement)) return this.unlessShared(only, earlier);
    if (waiting.every((request) => isSameGate(request, newest) || isReplaced(request, [newest])))
      return this.unlessShared(newest, earlier);
    const what = newest.doubt ? 'node' : 'gate';
    return ambiguous(waiting, newest, `It names no ${what}, and could be meant for more than one.`);
  }

  private unlessShared(request: ApprovalRequest, fitting: ApprovalRequest[]): Address {
    const namesakes = fitting.filter(
      (other) => other.commit === request.commit && isNamesake(other, request),
    );
    if (namesakes.length === 0) return { request };
    const reason = `More than one run has asked at "${request.gate}", so a command must name its run.`;
    return ambiguous([...namesakes, request].sort(byPosting), request, reason);
  }

  /** Handles a command that fits no request. It counts as early, unless it looks like a typo for a live request. */
  private misaddressed(statement: Statement): Address | undefined {
    const { target, commit, verb } = statement;
    const live = this.requests.filter((one) => isLive(one) && resolvesDoubt(verb) === Boolean(one.doubt));
    const forOtherCommit = live.find((request) => fitsName(statement, request));
    if (forOtherCommit) {
      const isForNextRun = commit && !isOpen(forOtherCommit) && this.thread.head?.startsWith(commit);
      return isForNextRun ? undefined : { request: forOtherCommit };
    }
    if (target === undefined || this.knownNames.has(target)) return undefined;
    const byTarget = new Map(live.flatMap((one) => targetsFor(one).map((name) => [name, one] as const)));
    // A gate that has not asked yet may go by this name, unless the graph's gates are known.
    const asked = live.filter(
      (one) => one.gates && !target.includes('/') && sinceRequest(statement, one) >= 0,
    );
    const request = byTarget.get(nearestName(target, byTarget) ?? '') ?? asked.find(isOpen) ?? asked.at(-1);
    if (!request) return undefined;
    const name = target.slice(0, 100);
    const reason = request.doubt
      ? `No node called "${name}" is in doubt.`
      : `No gate called "${name}" is waiting.`;
    return { request, objection: { cause: 'unknown-gate', reason } };
  }
}
