// Where a controller's decisions meet the requests of the runs that use it.
import { randomUUID } from 'node:crypto';
import { DecisionQueue } from '../approval/decision-queue.js';
import type { Answer, Controller, Decision, GateRequest } from '../engine/ports.js';
import type { Run } from '../engine/run.js';
import { resolveFields } from '../graph/inputs.js';
import type { JsonObject } from '../graph/json.js';
import { type NodeId, nodeOf } from '../graph/model.js';
import type { Redactor } from '../secrets/redactor.js';
import { systemClock } from '../session/clock.js';
import { WorkflowError } from './error.js';
import { jsonView } from './json-view.js';
import { notify } from './listeners.js';
import type { Approval, ApprovalRequest } from './types.js';

interface Asker {
  run: Run;
  redactor: Redactor;
  warn: (message: string) => void;
}

function decisionOf(status: Decision['status'], { by, reason, fields }: Approval): Decision {
  return {
    status,
    by: by === undefined ? [] : [String(by)],
    reason: reason === undefined || reason === null ? null : String(reason),
    fields: jsonView({ ...fields }) as JsonObject,
    at: new Date().toISOString(),
  };
}

export const approvalOf = (approval?: Approval) => decisionOf('approved', { ...approval });
export const rejectionOf = (reason?: string, details?: { by?: string }) =>
  decisionOf('rejected', { by: details?.by, reason });

function withCheckedFields(decision: Decision, { graph }: Run, nodeId: NodeId): Decision {
  if (decision.status !== 'approved') return decision;
  const { values, problems } = resolveFields(
    nodeOf(graph, nodeId).gate?.policy.fields ?? [],
    decision.fields,
  );
  if (problems.length === 0) return { ...decision, fields: structuredClone(values) };
  throw new WorkflowError('invalid-input', `cannot approve "${nodeId}": ${problems.join('; ')}`, { nodeId });
}

export class Desk {
  readonly listeners = new Set<(request: ApprovalRequest) => unknown>();
  private readonly kept = new Map<NodeId, Decision[]>();
  /** Each with what decides it. */
  private readonly waiting = new Map<ApprovalRequest, (decision: Decision) => void>();

  requests(): ApprovalRequest[] {
    return [...this.waiting.keys()];
  }

  post(gate: NodeId, decision: Decision): void {
    for (const [{ id }, decide] of this.waiting) if (id === gate) return decide(decision);
    this.kept.set(gate, [...(this.kept.get(gate) ?? []), decision]);
  }

  serving(asker: Asker): Controller {
    return {
      ask: (request, signal) => this.ask(asker, request, signal),
      resolve: () => Promise.reject(new Error('a run in a program is never resumed')),
    };
  }

  /** Each request has a queue of its own, since two runs may wait at the same gate. */
  private async ask(
    { run, redactor, warn }: Asker,
    asked: GateRequest,
    signal: AbortSignal,
  ): Promise<Answer> {
    const gate = asked.node;
    const queue = new DecisionQueue(systemClock);
    const post = (decision: Decision) =>
      queue.post({ id: randomUUID(), gate, decision: withCheckedFields(decision, run, gate) });
    const early = this.kept.get(gate)?.shift();
    if (early) post(early);
    const answer = queue.ask(asked, signal);
    if (!queue.isAsking(gate)) return answer;

    const decide = (decision: Decision): void => {
      post(decision);
      this.waiting.delete(request);
    };
    const request: ApprovalRequest = {
      id: gate,
      runId: run.record.runId,
      round: asked.round,
      message: asked.message && redactor.text(asked.message),
      show: asked.show && redactor.text(asked.show),
      expiresAt: new Date(asked.expires_at),
      approve: (approval) => this.waiting.get(request)?.(approvalOf(approval)),
      reject: (reason, details) => this.waiting.get(request)?.(rejectionOf(reason, details)),
    };
    this.waiting.set(request, decide);
    signal.addEventListener('abort', () => this.waiting.delete(request));
    for (const listener of [...this.listeners]) notify(listener, request, warn);
    return answer.finally(() => this.waiting.delete(request));
  }
}
