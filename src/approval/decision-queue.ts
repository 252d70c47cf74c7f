import type { Answer, Clock, Controller, Decision, GateRequest } from '../engine/ports.js';
import type { NodeId } from '../graph/model.js';

export interface PostedDecision {
  /** Unique in the run. */
  id: string;
  gate: NodeId;
  decision: Decision;
}

/** The controller for whoever runs the graph: each decision is kept until its gate asks, and then used once. */
export class DecisionQueue implements Controller {
  private readonly kept = new Map<NodeId, PostedDecision[]>();
  private readonly asking = new Map<NodeId, { look: () => void; withdraw: () => void }>();

  constructor(private readonly clock: Clock) {}

  post(posted: PostedDecision): void {
    const line = this.kept.get(posted.gate) ?? [];
    this.kept.set(posted.gate, line);
    line.push(posted);
    this.asking.get(posted.gate)?.look();
  }

  /** Stops watching for expiry, which would keep a suspended run's process alive. */
  close(): void {
    for (const { withdraw } of this.asking.values()) withdraw();
  }

  isAsking(gate: NodeId): boolean {
    return this.asking.has(gate);
  }

  ask(request: GateRequest, signal: AbortSignal): Promise<Answer> {
    return new Promise((resolve) => {
      const withdraw = (): void => {
        cancelAlarm();
        this.asking.delete(request.node);
      };
      const look = (): void => {
        const answer = this.answerTo(request);
        if (!answer) return;
        withdraw();
        resolve(answer);
      };
      const cancelAlarm = this.clock.at(request.expires_at, look);
      signal.addEventListener('abort', withdraw);
      this.asking.set(request.node, { look, withdraw });
      look();
    });
  }

  private answerTo({ node, expires_at: expiry }: GateRequest): Answer | undefined {
    const line = this.kept.get(node);
    const first = line?.[0];
    if (first && Date.parse(first.decision.at) < expiry) {
      line.shift();
      return { decision: first.decision, used: [first.id] };
    }
    if (this.clock.now() < expiry) return undefined;
    const at = new Date(expiry).toISOString();
    return { decision: { status: 'expired', by: [], reason: null, fields: {}, at }, used: [] };
  }
}
