import type { GraphProblem, WorkflowErrorCode, WorkflowRun } from './types.js';
export declare class WorkflowError extends Error {
    readonly code: WorkflowErrorCode;
    readonly name = "WorkflowError";
    /** The node at fault, if one is. */
    readonly nodeId: string | undefined;
    /** What had happened by the end. Absent when nothing was run. */
    readonly run: WorkflowRun | undefined;
    /** All that is wrong with a graph that was refused. */
    readonly problems: readonly GraphProblem[];
    /** What a function threw, or the reason of an aborted signal. */
    readonly cause?: unknown;
    constructor(code: WorkflowErrorCode, message: string, details?: {
        nodeId?: string;
        run?: WorkflowRun;
        problems?: readonly GraphProblem[];
        cause?: unknown;
    });
}
/** Calls a listener. If it throws or rejects, the run gets a warning and goes on. */
export declare function notify<News>(listener: (news: News) => unknown, news: News, warn: (message: string) => void): void;
