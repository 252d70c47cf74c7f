import { doubtTerms } from '../../approval/doubts.js';
import type { ApprovalRequest, Verdict } from '../../approval/evidence.js';
import type { Settlement } from '../../approval/policy.js';
import { isOpen, isSameGate } from '../../approval/timeline.js';
import type {
  Answer,
  Doubt,
  Ending,
  GateRequest,
  GivenApproval,
  Resolution,
  Revocation,
} from '../../engine/ports.js';
import type { Gate, NodeId } from '../../graph/model.js';
import { RequestComment } from './request-comment.js';
import { describeOutcome, describeWait } from '../threads/progress.js';
import type { Connection } from '../runs/context.js';

type Terms = Pick<ApprovalRequest, 'policy' | 'hasShow' | 'onlyReviewGate' | 'gates' | 'doubt'>;

/** The marker has to fit in a comment. */
const mostGatesListed = 100;
const mostHeard = 200;
const pollsForClaim = 128;

export function unclaimed(request: ApprovalRequest): ApprovalRequest {
  return { ...request, state: 'waiting', stoppedAt: undefined, used: [], revocable: undefined };
}

export function termsOf(gate: Gate, all: ReadonlyMap<NodeId, Gate>): Terms {
  return {
    policy: gate.policy,
    hasShow: gate.show !== undefined,
    onlyReviewGate: [...all.values()].every(
      (other) => other === gate || !other.policy.via.includes('review'),
    ),
    gates: all.size <= mostGatesListed ? [...all.keys()] : undefined,
  };
}

export function doubtAsRequest({ task, round, reason, at }: Doubt): Pick<Asking, 'asked' | 'terms'> {
  const { expiresAt, ...terms } = doubtTerms;
  const message = `"${task}" has side effects, and ${reason}.`;
  return {
    asked: { node: task, round, message, files: {}, at, expires_at: expiresAt },
    terms: { ...terms, gates: [task] },
  };
}

/** One call of `ask` or `resolve`. */
export interface Asking {
  asked: GateRequest;
  terms: Terms;
  /** Aborted when the run withdraws the request. */
  signal: AbortSignal;
  resolve: (answer: Answer | Resolution) => void;
  reject: (error: unknown) => void;
}

type Settled = Exclude<Settlement, { status: 'waiting' }>;

const aborted = (outcome: Settled, gate: NodeId): Ending => ({
  ending: 'cancelled',
  reason: `"${gate}" was ${describeOutcome(outcome)}`,
});

function answerOf(verdict: Settled, gate: NodeId): Answer | Resolution {
  const { used } = verdict;
  if (verdict.status === 'resolved') return { action: verdict.action, by: verdict.by, used };
  return verdict.status === 'aborted' ? aborted(verdict, gate) : { decision: verdict.decision, used };
}

/** A request's way from being asked for to its answer. */
export class GateWait {
  readonly comment: RequestComment;
  over = false;
  /** It can be opened, and its run was fresh when it was asked for. */
  admitted = false;
  reviewsWanted: boolean;
  /** Polls that have found its comment. */
  polls = 0;
  /** At the last look nothing settled it, and nothing that people wrote was left unjudged. */
  quiet = false;
  /** It was approved, and then rejected or aborted. */
  veto?: Revocation | Ending;
  private pollsUnclaimed = 0;
  private suspended = false;

  constructor(
    context: Connection,
    private readonly asking: Asking,
    jobName: string | undefined,
  ) {
    const { asked, terms, signal } = asking;
    const { commit, head, base, fromFork, headUnnamed, self, since, place } = context.requestTarget;
    const onPull = place?.isPull ?? false;
    this.reviewsWanted = onPull && terms.policy.via.includes('review');
    this.comment = new RequestComment(context, asked, {
      kind: 'request',
      origin: context.run.origin,
      onPull,
      claiming: false,
      jobName,
      checkpointed: context.durable,
      request: {
        ...{
          run: context.runId,
          name: context.name,
          job: context.jobLabel,
          gate: asked.node,
          round: asked.round,
        },
        ...terms,
        ...{ commit, head, base, fromFork, headUnnamed, self, since },
        ...{ at: asked.at, expiresAt: asked.expires_at, state: 'waiting', used: [], heard: [] },
      },
    });
    this.showOpen();
    const withdraw = () => this.stop('withdrawn', 'the run no longer waits here');
    if (signal.aborted) withdraw();
    else signal.addEventListener('abort', withdraw, { once: true });
  }

  /** For a gate that an earlier attempt saw approved. Its comment is looked for at the next poll. */
  static approvedEarlier(
    context: Connection,
    { request, decision, used }: GivenApproval,
    terms: Terms,
  ): GateWait {
    const answered = { signal: new AbortController().signal, resolve: () => {}, reject: () => {} };
    const wait = new GateWait(context, { asked: request, terms, ...answered }, undefined);
    wait.over = wait.admitted = wait.comment.unsure = true;
    wait.comment.change({ state: 'approved', used, stoppedAt: Date.parse(decision.at) });
    wait.comment.headline = describeOutcome({ status: 'approved', decision });
    return wait;
  }

  /** Why this request stands in for an earlier one of its gate, if it does. */
  whyItReplaces(other: ApprovalRequest): string | undefined {
    const { replaces, round } = this.asking.asked;
    if (!replaces || other.doubt || !isSameGate(other, this.comment.request)) return undefined;
    return other.round >= replaces.round && other.round < round ? replaces.reason : undefined;
  }

  /** Records what has counted so far, so that whatever comes later can be told from it. */
  hear({ approvals, heard }: Verdict): void {
    this.comment.change({ approvals, heard: heard.slice(-mostHeard) }, this.comment.marker.claiming);
  }

  keepWaiting({ unread }: Verdict): void {
    this.quiet = unread.length === 0;
    this.showOpen();
  }

  setSuspended(suspended: boolean): void {
    this.suspended = suspended;
    if (isOpen(this.comment.request)) this.showOpen();
  }

  hasClaimed({ status, used }: Settled): boolean {
    const { marker, request } = this.comment;
    return marker.claiming && request.state === status && request.used.join() === used.join();
  }

  claim({ status, used }: Settled): void {
    this.quiet = false;
    this.pollsUnclaimed = 0;
    this.comment.change(
      { state: status, used, stoppedAt: Date.now(), revocable: status === 'approved' },
      true,
    );
    this.comment.headline = 'checking a decision';
  }

  /** The thread does not show the claim. It is written again, ever less often, until the gate gives up. */
  claimAgain(): void {
    if (++this.pollsUnclaimed > pollsForClaim) {
      this.fail(new Error('it has a decision, but GitHub will not let the request be edited to record that'));
    } else if (Number.isInteger(Math.log2(this.pollsUnclaimed))) {
      this.comment.writeAgain();
    }
  }

  settle(verdict: Settled): void {
    if (this.over) return;
    this.over = true;
    this.comment.change({});
    this.comment.headline = describeOutcome(verdict);
    this.asking.resolve(answerOf(verdict, this.comment.request.gate));
  }

  revoke(refusal: Settled): Revocation | Ending {
    const { comment } = this;
    const { gate, used } = comment.request;
    comment.change({
      state: refusal.status,
      used: [...new Set([...used, ...refusal.used])],
      revocable: false,
    });
    comment.headline = `${describeOutcome(refusal)} (after it had been approved)`;
    this.veto =
      'decision' in refusal
        ? { revoked: gate, decision: refusal.decision, used: refusal.used }
        : aborted(refusal, gate);
    return this.veto;
  }

  /** Passes on that another of the run's gates has been revoked. */
  giveUp(veto: Revocation | Ending): void {
    this.stop('withdrawn', 'revoked' in veto ? `"${veto.revoked}" was rejected` : veto.reason);
    this.asking.resolve(veto);
  }

  end(ending: 'cancelled' | 'superseded', reason: string): void {
    this.stop(ending === 'superseded' ? ending : 'withdrawn', reason);
    this.asking.resolve({ ending, reason });
  }

  fail(error: unknown): void {
    this.stop('withdrawn', 'the gate failed');
    this.asking.reject(error);
  }

  private showOpen(): void {
    const { comment, suspended } = this;
    comment.change({ ...unclaimed(comment.request), state: suspended ? 'suspended' : 'waiting' });
    comment.headline = describeWait(comment.request);
  }

  private stop(state: 'superseded' | 'withdrawn', reason: string): void {
    if (this.over) return;
    this.over = true;
    this.comment.change({ state, stoppedAt: Date.now(), used: [], revocable: undefined });
    this.comment.headline = `${state}, as ${reason}`;
  }
}
