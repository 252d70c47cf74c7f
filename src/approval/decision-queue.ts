import type { Answer, Clock, Controller, Decision, Doubt, GateRequest, Resolution } from '../engine/ports.js';
import type { NodeId } from '../graph/model.js';

interface Posting {
  /** Unique in the run. */
  id: string;
  /** Earlier postings that this one withdraws, unless they have been used. */
  replaces?: string[];
}

export interface PostedDecision extends Posting {
  gate: NodeId;
  decision: Decision;
}

export interface PostedResolution extends Posting, Omit<Resolution, 'used'> {
  task: string;
}

export type Posted = PostedDecision | PostedResolution;

/** The controller for whoever runs the graph: each decision is kept until it is asked for, and then used once. */
export class DecisionQueue implements Controller {
  /** How many questions have been answered. */
  answered = 0;
  private readonly decisions = new Map<NodeId, PostedDecision[]>();
  private readonly resolutions = new Map<string, PostedResolution[]>();
  private readonly replaced = new Set<string>();
  /** By gate, or by task in doubt. */
  private readonly asking = new Map<
    string,
    { look: () => void; withdraw: () => void; fail: (error: Error) => void }
  >();

  /** `arrivals` gives what has been posted elsewhere since it was last called. */
  constructor(
    private readonly clock: Clock,
    private readonly arrivals: () => Posted[] = () => [],
  ) {}

  post(...postings: Posted[]): void {
    for (const posted of postings) {
      for (const id of posted.replaces ?? []) this.replaced.add(id);
      if ('gate' in posted) lineOf(this.decisions, posted.gate).push(posted);
      else lineOf(this.resolutions, posted.task).push(posted);
    }
    for (const posted of postings) this.asking.get('gate' in posted ? posted.gate : posted.task)?.look();
  }

  /** If the arrivals cannot be read, what is waiting fails, since a rejection may be among them. */
  refresh(): void {
    try {
      this.post(...this.arrivals());
    } catch (error) {
      for (const { fail } of this.asking.values()) fail(error as Error);
    }
  }

  /** Answers nothing more, and stops watching for expiry, which would keep a suspended run's process alive. */
  close(): void {
    for (const { withdraw } of this.asking.values()) withdraw();
  }

  isAsking(gate: NodeId): boolean {
    return this.asking.has(gate);
  }

  ask(request: GateRequest, signal: AbortSignal): Promise<Answer> {
    return this.wait(request.node, signal, () => this.answerTo(request), request.expires_at);
  }

  resolve({ task }: Doubt, signal: AbortSignal): Promise<Resolution> {
    return this.wait(task, signal, () => {
      const line = this.standing(this.resolutions, task);
      const first = line.shift();
      return first && { action: first.action, by: first.by, used: [first.id] };
    });
  }

  private wait<T>(name: string, signal: AbortSignal, find: () => T | undefined, expiry?: number): Promise<T> {
    return new Promise((resolve, reject) => {
      const withdraw = (): void => {
        cancelAlarm?.();
        signal.removeEventListener('abort', withdraw);
        this.asking.delete(name);
      };
      const look = (): void => {
        const answer = find();
        if (!answer) return;
        withdraw();
        this.answered++;
        resolve(answer);
      };
      const fail = (error: Error): void => {
        withdraw();
        reject(error);
      };
      // Nothing expires before all that came in time has been seen.
      const lookAfresh = (): void => {
        this.refresh();
        this.asking.get(name)?.look();
      };
      const cancelAlarm = expiry === undefined ? undefined : this.clock.at(expiry, lookAfresh);
      signal.addEventListener('abort', withdraw);
      this.asking.set(name, { look, withdraw, fail });
      lookAfresh();
    });
  }

  private answerTo({ node, expires_at: expiry }: GateRequest): Answer | undefined {
    const line = this.standing(this.decisions, node);
    const first = line[0];
    if (first && Date.parse(first.decision.at) < expiry) {
      line.shift();
      return { decision: first.decision, used: [first.id] };
    }
    if (this.clock.now() < expiry) return undefined;
    const at = new Date(expiry).toISOString();
    return { decision: { status: 'expired', by: [], reason: null, fields: {}, at }, used: [] };
  }

  /** The line, with nothing at its head that has been withdrawn. */
  private standing<T extends Posting>(lines: Map<string, T[]>, name: string): T[] {
    const line = lineOf(lines, name);
    while (line[0] && this.replaced.has(line[0].id)) line.shift();
    return line;
  }
}

function lineOf<T>(lines: Map<string, T[]>, name: string): T[] {
  const line = lines.get(name) ?? [];
  lines.set(name, line);
  return line;
}
