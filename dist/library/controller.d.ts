import type { Approval, ApprovalRequest } from './types.js';
/**
 * Decides gates. A decision made while a run is live is for one request. Those made before a run starts are used in
 * order, one for each request, unless that gate has waited for this controller or been decided during a run.
 */
export declare class WorkflowController {
    /** Returns false if it changes nothing, as a repeat does. Throws a WorkflowError if `fields` does not suit the gate. */
    approve(id: string, approval?: Approval): boolean;
    /** After an approval, ends the run before its next side effect behind the gate. Returns false if it is too late. */
    reject(id: string, reason?: string, details?: {
        by?: string;
    }): boolean;
    /** The requests that are waiting, oldest first. */
    get pending(): ApprovalRequest[];
    /** Hears of each request for which no decision was kept. Returns what stops that. */
    onRequest(listener: (request: ApprovalRequest) => unknown): () => void;
}
