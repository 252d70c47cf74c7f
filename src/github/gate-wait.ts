import type { ApprovalRequest, Verdict } from '../approval/evidence.js';
import type { Answer, GateRequest } from '../engine/ports.js';
import type { Gate, NodeId } from '../graph/model.js';
import { unclaimed } from './claims.js';
import { RequestComment } from './request-comment.js';
import type { Connection } from './run-context.js';

type Terms = Pick<ApprovalRequest, 'policy' | 'hasShow' | 'onlyReviewGate' | 'gates'>;

/** The marker has to fit in a comment. */
const mostGatesListed = 100;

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

/** One call of `ask`. */
export interface Asking {
  asked: GateRequest;
  terms: Terms;
  /** Aborted when the run withdraws the request. */
  signal: AbortSignal;
  resolve: (answer: Answer) => void;
  reject: (error: unknown) => void;
}

type Settled = Exclude<Verdict, { status: 'waiting' }>;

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

  constructor(
    context: Connection,
    private readonly asking: Asking,
  ) {
    const { asked, terms, signal } = asking;
    const { commit, fromFork, self, since, place } = context.scene;
    const onPull = place?.isPull ?? false;
    this.reviewsWanted = onPull && terms.policy.via.includes('review');
    this.comment = new RequestComment(context, asked, {
      kind: 'request',
      origin: context.run.origin,
      onPull,
      claiming: false,
      request: {
        ...{ run: context.runId, name: context.name, gate: asked.node, round: asked.round },
        ...terms,
        ...{ commit, fromFork, self, since },
        ...{ at: asked.at, expiresAt: asked.expires_at, state: 'waiting', used: [] },
      },
    });
    const withdraw = () => this.stop('withdrawn', 'the run no longer waits here');
    if (signal.aborted) withdraw();
    else signal.addEventListener('abort', withdraw, { once: true });
  }

  keepWaiting({ approvals }: Verdict): void {
    const { comment } = this;
    const { minimum } = comment.request.policy;
    const soFar = `approved by ${approvals.map(({ login }) => login).join(', ')} (${approvals.length} of ${minimum})`;
    comment.change(unclaimed(comment.request));
    comment.standing = approvals.length > 0 ? `waiting, ${soFar}` : 'waiting for approval';
    this.contested = 0;
  }

  hasClaimed({ status, used }: Settled): boolean {
    const { marker, request } = this.comment;
    return marker.claiming && request.state === status && request.used.join() === used.join();
  }

  claim({ status, used }: Settled): void {
    this.comment.change({ state: status, used, stoppedAt: Date.now() }, true);
    this.comment.standing = 'checking a decision';
  }

  settle(verdict: Settled): void {
    if (this.over) return;
    this.over = true;
    this.comment.change({});
    this.comment.standing = settledAs(verdict);
    this.asking.resolve(
      verdict.status === 'aborted'
        ? { ending: 'cancelled', reason: `"${this.comment.request.gate}" was ${settledAs(verdict)}` }
        : { decision: verdict.decision, used: verdict.used },
    );
  }

  end(ending: 'cancelled' | 'superseded', reason: string): void {
    this.stop(ending === 'superseded' ? ending : 'withdrawn', reason);
    this.asking.resolve({ ending, reason });
  }

  fail(error: unknown): void {
    this.stop('withdrawn', 'the gate failed');
    this.asking.reject(error);
  }

  private stop(state: 'superseded' | 'withdrawn', reason: string): void {
    if (this.over) return;
    this.over = true;
    this.comment.change({ state, stoppedAt: Date.now(), used: [] });
    this.comment.standing = `${state}, as ${reason}`;
  }
}
