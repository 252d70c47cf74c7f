import { Desk, approvalOf, rejectionOf } from './desk.js';
import type { Approval, ApprovalRequest } from './types.js';

/** Decides gates. A decision that comes early is kept until its gate asks, and each is used once, in order. */
export class WorkflowController {
  /** @internal */
  readonly desk = new Desk();

  /** Throws a WorkflowError if the gate is waiting and `fields` does not suit it. */
  approve(id: string, approval?: Approval): void {
    this.desk.post(id, approvalOf(approval));
  }

  reject(id: string, reason?: string, details?: { by?: string }): void {
    this.desk.post(id, rejectionOf(reason, details));
  }

  /** The requests that are waiting, oldest first. */
  get pending(): ApprovalRequest[] {
    return this.desk.requests();
  }

  /** Hears of each request for which no decision was kept. Returns what stops that. */
  onRequest(listener: (request: ApprovalRequest) => unknown): () => void {
    this.desk.listeners.add(listener);
    return () => void this.desk.listeners.delete(listener);
  }
}
