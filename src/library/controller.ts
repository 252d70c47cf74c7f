// How a program decides gates: the public WorkflowController, and the broker that passes each decision to one
// request among the runs that use the controller.
import { randomUUID } from 'node:crypto';
import { DecisionQueue } from '../approval/decision-queue.js';
import { listAllGates, toPattern } from '../approval/gate-names.js';
import { systemClock } from '../base/clock.js';
import type { JsonObject } from '../base/json.js';
import type { RunEvent } from '../engine/events.js';
import type { Answer, Controller, Decision, Effect, GateRequest } from '../engine/ports.js';
import { hasEffectsAhead } from '../engine/routing/lookahead.js';
import type { Run } from '../engine/run.js';
import { labelOf } from '../engine/tasks/task.js';
import { findNode } from '../graph/address.js';
import { resolveFields } from '../graph/declarations.js';
import type { NodeId } from '../graph/model.js';
import type { Redactor } from '../secrets/redactor.js';
import { WorkflowError, notify } from './error.js';
import { jsonView } from './live-values.js';
import type { Approval, ApprovalRequest } from './types.js';

/**
 * Decides gates. A decision made while a run is live is for one request. Those made before a run starts are used in
 * order, one for each request, unless that gate has waited for this controller or been decided during a run.
 */
export class WorkflowController {
  /** @internal */
  readonly broker = new ApprovalBroker();

  /** Returns false if it changes nothing, as a repeat does. Throws a WorkflowError if `fields` does not suit the gate. */
  approve(id: string, approval?: Approval): boolean {
    return this.broker.post(id, createApproval(approval));
  }

  /** After an approval, ends the run before its next side effect behind the gate. Returns false if it is too late. */
  reject(id: string, reason?: string, details?: { by?: string }): boolean {
    return this.broker.post(id, createRejection(reason, details));
  }

  /** The requests that are waiting, oldest first. */
  get pending(): ApprovalRequest[] {
    return this.broker.requests();
  }

  /** Hears of each request for which no decision was kept. Returns what stops that. */
  onRequest(listener: (request: ApprovalRequest) => unknown): () => void {
    this.broker.listeners.add(listener);
    return () => void this.broker.listeners.delete(listener);
  }
}

interface RunPorts {
  run: Run;
  redactor: Redactor;
  warn: (message: string) => void;
}

interface LiveRun extends RunPorts {
  queue: DecisionQueue;
  /** The side effects that have been confirmed, and will start once their pinned files are checked. */
  starting: Map<string, Effect>;
}

function createDecision(status: Decision['status'], { by, reason, fields }: Approval): Decision {
  return {
    status,
    by: by === undefined ? [] : [String(by)],
    reason: reason === undefined || reason === null ? null : String(reason),
    fields: jsonView({ ...fields }) as JsonObject,
    at: new Date().toISOString(),
  };
}

/** @internal */
export const createApproval = (approval?: Approval) => createDecision('approved', { ...approval });
/** @internal */
export const createRejection = (reason?: string, details?: { by?: string }) =>
  createDecision('rejected', { by: details?.by, reason });

/** @internal */
export function withCheckedFields(
  decision: Decision,
  { graph }: Pick<Run, 'graph'>,
  nodeId: NodeId,
): Decision {
  if (decision.status !== 'approved') return decision;
  const { values, problems } = resolveFields(
    findNode(graph, nodeId)?.node.gate?.policy.fields ?? [],
    decision.fields,
  );
  if (problems.length === 0) return { ...decision, fields: structuredClone(values) };
  throw new WorkflowError('invalid-input', `cannot approve "${nodeId}": ${problems.join('; ')}`, { nodeId });
}

class ApprovalBroker {
  readonly listeners = new Set<(request: ApprovalRequest) => unknown>();
  /** The decisions that were made before a run started. Each request of the gate takes the next. */
  private readonly scripts = new Map<NodeId, Decision[]>();
  /** The gates that have had a request waiting. A decision that comes later may be a slow answer to that request. */
  private readonly announced = new Set<NodeId>();
  /** The gates that have been decided during a run. A decision that comes after that run may be a repeat. */
  private readonly decidedLive = new Set<NodeId>();
  /** The live runs and the waiting requests are both kept oldest first. */
  private readonly runs = new Set<LiveRun>();
  private readonly waiting = new Map<ApprovalRequest, LiveRun>();

  requests(): ApprovalRequest[] {
    return [...this.waiting].filter(([{ id }, { queue }]) => queue.isAsking(id)).map(([request]) => request);
  }

  /** Returns false if the decision changes nothing. */
  post(gate: NodeId, decision: Decision): boolean {
    for (const [{ id, round }, live] of this.waiting)
      if (id === gate && live.queue.isAsking(gate)) return this.decide(live, gate, round, decision);

    const runs = [...this.runs].filter(({ run }) => listAllGates(run.graph).has(toPattern(gate)));
    const decideIn = (live: LiveRun) =>
      this.decide(live, gate, live.queue.history.currentRound(gate), decision);
    if (decision.status === 'rejected') {
      // The call does not say which run's approval to revoke, so it revokes all of them. That is the safe choice.
      const approved = runs.filter(
        ({ queue: { history } }) => history.outcome(gate, history.currentRound(gate)) === 'approved',
      );
      if (approved.length > 0) return approved.map(decideIn).includes(true);
    }
    const [oldest] = runs;
    const mayBeLate = this.announced.has(gate);
    if (oldest) return mayBeLate && decision.status === 'approved' ? false : decideIn(oldest);
    if (mayBeLate || this.decidedLive.has(gate)) return false;
    this.scripts.set(gate, [...(this.scripts.get(gate) ?? []), decision]);
    return true;
  }

  /** Gives a run its controller. Call `follow` with each of its events, and `close` once the run has ended. */
  serve(ports: RunPorts): Controller & { follow: (event: RunEvent) => void; close(): void } {
    const { graph, record } = ports.run;
    const queue = new DecisionQueue(systemClock, {
      hasEffectsAhead: (gate) => hasEffectsAhead(graph, record, gate),
    });
    const live = { ...ports, queue, starting: new Map<string, Effect>() };
    this.runs.add(live);
    return {
      ask: (request, signal, onPosted) => this.ask(live, request, signal, onPosted),
      confirm(effect) {
        live.starting.set(effect.task, effect);
        return queue.confirm(effect);
      },
      follow(event) {
        if (event.type === 'node_start' || event.type === 'node_end') live.starting.delete(labelOf(event));
      },
      resolve: () => Promise.reject(new Error('a run in a program is never resumed')),
      close: () => {
        this.runs.delete(live);
        queue.close();
      },
    };
  }

  /** Decides one request, or takes its approval back. Returns false if that changes nothing. */
  private decide(live: LiveRun, gate: NodeId, round: number, decision: Decision): boolean {
    if (!this.runs.has(live)) return false;
    this.decidedLive.add(gate);
    const { queue, run } = live;
    const posted = { id: randomUUID(), gate, round, decision };
    if (queue.history.revokes(posted)) {
      const starting = [...live.starting.values()].find(({ approvals }) =>
        approvals.some(({ request }) => request.node === gate),
      );
      const isInTime = !starting && hasEffectsAhead(run.graph, run.record, gate);
      const missed = starting ? `"${starting.task}"` : 'anything';
      if (!isInTime) live.warn(`"${gate}" was rejected after its approval, too late to stop ${missed}`);
      queue.post(posted);
      return isInTime;
    }
    const isRepeat = queue
      .findAnswers(gate)
      .some((other) => other.decision.status === 'rejected' || decision.status === 'approved');
    if (isRepeat || !queue.history.canAnswer(posted)) return false;
    queue.post({ ...posted, decision: withCheckedFields(decision, run, gate) });
    return true;
  }

  private async ask(
    live: LiveRun,
    asked: GateRequest,
    signal: AbortSignal,
    onPosted?: () => void,
  ): Promise<Answer> {
    const { run, queue, redactor, warn } = live;
    const { node: gate, round } = asked;
    const scripted = this.scripts.get(gate)?.shift();
    if (scripted) queue.post({ id: randomUUID(), gate, decision: withCheckedFields(scripted, run, gate) });
    const answer = queue.ask(asked, signal, onPosted);
    if (!queue.isAsking(gate)) return answer;

    const request: ApprovalRequest = {
      id: gate,
      runId: run.record.runId,
      round,
      message: asked.message && redactor.text(asked.message),
      show: asked.show && redactor.text(asked.show),
      expiresAt: new Date(asked.expires_at),
      approve: (approval) => isOpen() && this.decide(live, gate, round, createApproval(approval)),
      reject: (reason, details) => this.decide(live, gate, round, createRejection(reason, details)),
    };
    const isOpen = (): boolean => this.waiting.has(request);
    this.announced.add(gate);
    this.waiting.set(request, live);
    signal.addEventListener('abort', () => this.waiting.delete(request));
    // The log goes nowhere by default, and nobody may ever hear of a request whose listener has failed.
    const report = (problem: string): void => {
      warn(problem);
      process.emitWarning(redactor.text(`${problem} (for the request of "${gate}")`), 'GraphgateWarning');
    };
    for (const listener of [...this.listeners]) notify(listener, request, report);
    return answer.finally(() => this.waiting.delete(request));
  }
}
