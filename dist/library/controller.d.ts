import type { Approval, ApprovalRequest } from './types.js';
/** Decides gates. A decision that comes early is kept until its gate asks, and each is used once, in order. */
export declare class WorkflowController {
    /** Throws a WorkflowError if the gate is waiting and `fields` does not suit it. */
    approve(id: string, approval?: Approval): void;
    reject(id: string, reason?: string, details?: {
        by?: string;
    }): void;
    /** The requests that are waiting, oldest first. */
    get pending(): ApprovalRequest[];
    /** Hears of each request for which no decision was kept. Returns what stops that. */
    onRequest(listener: (request: ApprovalRequest) => unknown): () => void;
}
