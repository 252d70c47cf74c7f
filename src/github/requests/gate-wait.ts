import { doubtTerms } from '../../approval/doubts.js';
import type { ApprovalRequest, Verdict } from '../../approval/evidence.js';
import { isOpen } from '../../approval/timeline.js';
import type { Answer, Doubt, GateRequest, Resolution } from '../../engine/ports.js';
import type { Gate, NodeId } from '../../graph/model.js';
import { unclaimed } from './claims.js';
import { RequestComment } from './request-comment.js';
import type { Connection } from '../runs/context.js';

type Terms = Pick<ApprovalRequest, 'policy' | 'hasShow' | 'onlyReviewGate' | 'gates' | 'doubt'>;

/** The marker has to fit in a comment. */
const mostGatesListed = 100;
const pollsForClaim = 128;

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

type Settled = Exclude<Verdict, { status: 'waiting' }>;

function answerOf(verdict: Settled, gate: NodeId): Answer | Resolution {
  const { used } = verdict;
  if (verdict.status === 'resolved') return { action: verdict.action, by: verdict.by, used };
  if (verdict.status === 'aborted')
    return { ending: 'cancelled', reason: `"${gate}" was ${settledAs(verdict)}` };
  return { decision: verdict.decision, used };
}

function settledAs(verdict: Settled): string {
  if (verdict.status === 'resolved') return `resolved by ${verdict.by.join(', ')}: ${verdict.action}`;
  const { by, reason } = verdict.status === 'aborted' ? { ...verdict, by: [verdict.by] } : verdict.decision;
  return `${verdict.status}${by.length > 0 ? ` by ${by.join(', ')}` : ''}${reason ? `: ${reason}` : ''}`;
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
  /** Polls spent waiting for a rival claim to give way. */
  contested = 0;
  /** At the last look nothing settled it, and nothing that people wrote was left unjudged. */
  quiet = false;
  private pollsUnclaimed = 0;
  private suspended = false;
  private approvers: string[] = [];

  constructor(
    context: Connection,
    private readonly asking: Asking,
    jobName: string | undefined,
  ) {
    const { asked, terms, signal } = asking;
    const { commit, base, fromFork, headUnnamed, self, since, place } = context.scene;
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
          hasOwnName: context.hasOwnName,
          gate: asked.node,
          round: asked.round,
        },
        ...terms,
        ...{ commit, base, fromFork, headUnnamed, self, since },
        ...{ at: asked.at, expiresAt: asked.expires_at, state: 'waiting', used: [] },
      },
    });
    this.showOpen();
    const withdraw = () => this.stop('withdrawn', 'the run no longer waits here');
    if (signal.aborted) withdraw();
    else signal.addEventListener('abort', withdraw, { once: true });
  }

  keepWaiting({ approvals, unread }: Verdict): void {
    this.approvers = approvals.map(({ login }) => login);
    this.quiet = unread.length === 0;
    this.contested = 0;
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
    this.comment.change({ state: status, used, stoppedAt: Date.now() }, true);
    this.comment.standing = 'checking a decision';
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
    this.comment.standing = settledAs(verdict);
    this.asking.resolve(answerOf(verdict, this.comment.request.gate));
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
    const { comment, approvers, suspended } = this;
    const { policy, doubt } = comment.request;
    const soFar = `waiting, approved by ${approvers.join(', ')} (${approvers.length} of ${policy.minimum})`;
    const plain = doubt ? 'in doubt, and waiting for a decision' : 'waiting for approval';
    comment.change({ ...unclaimed(comment.request), state: suspended ? 'suspended' : 'waiting' });
    comment.standing = (approvers.length > 0 ? soFar : plain) + (suspended ? '; the job is suspended' : '');
  }

  private stop(state: 'superseded' | 'withdrawn', reason: string): void {
    if (this.over) return;
    this.over = true;
    this.comment.change({ state, stoppedAt: Date.now(), used: [] });
    this.comment.standing = `${state}, as ${reason}`;
  }
}
