import { ApprovalBroker, approvalOf, rejectionOf } from './approval-broker.js';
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
    return this.broker.post(id, approvalOf(approval));
  }

  /** After an approval, ends the run before its next side effect behind the gate. Returns false if it is too late. */
  reject(id: string, reason?: string, details?: { by?: string }): boolean {
    return this.broker.post(id, rejectionOf(reason, details));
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
