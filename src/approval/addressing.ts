// Which gate a command is meant for, and how to address one.
import { nearestName } from '../graph/suggestion.js';
import { type Verb, slug } from './commands.js';
import type { ApprovalRequest, Cause } from './evidence.js';
import { type Statement, isReviewDecision, letsRunGoOn } from './statements.js';
import { byPosting, isOpen, isSameGate, sinceRequest, wasWaiting } from './timeline.js';

/** Why a command does not count. */
export interface Objection {
  cause: Cause;
  reason: string;
  /** No reply is owed from this request, whoever wrote it. */
  silent?: boolean;
}

const ELSEWHERE: Objection = { cause: 'other-gate', reason: 'It is meant for another gate.', silent: true };

const shortName = ({ gate }: ApprovalRequest) => gate.toLowerCase();
const fullName = (request: ApprovalRequest) => `${slug(request.name)}/${shortName(request)}`;
const isNamesake = (a: ApprovalRequest, b: ApprovalRequest) =>
  a.run !== b.run && shortName(a) === shortName(b);

/** No claim can keep one command from opening this gate and its namesakes, so only the run's name can. */
const needsName = ({ unposted, hasOwnName }: ApprovalRequest) => Boolean(unposted && hasOwnName);

/** The command that counts now. An approval has a placeholder for each field that it must supply. */
export function commandToType(
  request: ApprovalRequest,
  others: readonly ApprovalRequest[],
  verb: Verb = 'approve',
): string {
  const isShared = needsName(request) || others.some((other) => isOpen(other) && isNamesake(other, request));
  const words = [`/${verb}`, isShared ? `${slug(request.name)}/${request.gate}` : request.gate];
  if (verb !== 'approve') return words.join(' ');
  if (request.fromFork) words.push(request.commit.slice(0, 7));
  const required = request.policy.fields.filter((field) => field.default === undefined);
  return [...words, ...required.map(({ name }) => `${name}=VALUE`)].join(' ');
}

export class Addressing {
  private readonly rivals: ApprovalRequest[];
  private readonly namesakes: ApprovalRequest[];
  private readonly earlierRounds: ApprovalRequest[];
  private readonly knownNames: Set<string>;
  /** Of the open requests, the first answers what is meant for none of them in particular. */
  private readonly open: ApprovalRequest[];
  private readonly answering = new Map<string, ApprovalRequest>();

  constructor(
    private readonly request: ApprovalRequest,
    others: readonly ApprovalRequest[],
  ) {
    this.rivals = others.filter((other) => !isSameGate(other, request) && other.expiresAt > request.since);
    this.namesakes = this.rivals.filter((other) => isNamesake(other, request));
    this.earlierRounds = others.filter((other) => isSameGate(other, request));
    const gates = [request, ...others].flatMap(({ name, gate, gates = [] }) =>
      [gate, ...gates].flatMap((id) => [id.toLowerCase(), `${slug(name)}/${id.toLowerCase()}`]),
    );
    this.knownNames = new Set(gates);
    this.open = [request, ...this.rivals.filter(isOpen)].sort(byPosting);
    for (const open of this.open.toReversed())
      this.answering.set(shortName(open), open).set(fullName(open), open);
  }

  objection(statement: Statement): Objection | undefined {
    if (statement.target === fullName(this.request)) return undefined;
    return this.toUnnamed(statement) ?? this.toUnclaimable(statement);
  }

  /** A rejection that reaches a namesake too does less harm than one that is lost. */
  private toUnclaimable(statement: Statement): Objection | undefined {
    if (!needsName(this.request) || !letsRunGoOn(statement)) return undefined;
    return {
      cause: 'ambiguous',
      reason: 'It does not name this run, which cannot post and so cannot tell whether another has used it.',
    };
  }

  private toUnnamed(statement: Statement): Objection | undefined {
    const { target } = statement;
    if (target === undefined) return this.toBare(statement);
    if (target !== shortName(this.request)) return this.toOtherName(target, statement);
    const waiting = this.waitingAmong(this.namesakes, statement);
    if (waiting.length === 0) return undefined;
    return this.toShared(statement, waiting, `More than one run was waiting at a gate called "${target}".`);
  }

  private toBare(statement: Statement): Objection | undefined {
    if (this.request.doubt) return this.open[0] === this.request ? undefined : ELSEWHERE;
    const isReview = isReviewDecision(statement) && this.request.policy.via.includes('review');
    const waiting = this.waitingAmong(this.rivals, statement).filter(
      ({ policy }) => !isReview || policy.via.includes('review'),
    );
    if (waiting.length > 0) {
      return this.toShared(statement, waiting, 'It names no gate, and more than one was waiting.');
    }
    if (this.wasAsking(statement) || (isReview && this.request.onlyReviewGate)) return undefined;
    const reason = 'It names no gate, and none was waiting when it was written.';
    return { cause: 'ambiguous', reason, silent: this.open[0] !== this.request };
  }

  private toShared(statement: Statement, waiting: ApprovalRequest[], reason: string): Objection {
    if (!this.wasAsking(statement)) return ELSEWHERE;
    const silent = waiting.some((other) => isOpen(other) && byPosting(other, this.request) < 0);
    return { cause: 'ambiguous', reason, silent };
  }

  private toOtherName(target: string, statement: Statement): Objection {
    if (this.knownNames.has(target)) return ELSEWHERE;
    const nearest = nearestName(target, this.answering);
    // A gate that has not asked yet may go by this name, unless the graph's gates are known.
    const isStray = this.request.gates !== undefined && !target.includes('/') && this.wasAsking(statement);
    const answering = nearest === undefined ? isStray && this.open[0] : this.answering.get(nearest);
    if (answering !== this.request) return ELSEWHERE;
    const name = target.slice(0, 100);
    const reason = this.request.doubt
      ? `No node called "${name}" is in doubt.`
      : `No gate called "${name}" is waiting.`;
    return { cause: 'unknown-gate', reason };
  }

  private wasAsking(statement: Statement): boolean {
    return (
      sinceRequest(statement, this.request) >= 0 ||
      this.waitingAmong(this.earlierRounds, statement).length > 0
    );
  }

  private waitingAmong(requests: readonly ApprovalRequest[], statement: Statement): ApprovalRequest[] {
    return requests.filter((other) => wasWaiting(other, statement, this.request));
  }
}
