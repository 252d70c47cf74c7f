// The library's error, and the warning for a listener that throws.
import { describeThrown } from '../base/errors.js';
import type { GraphProblem, WorkflowErrorCode, WorkflowRun } from './types.js';

export class WorkflowError extends Error {
  override readonly name = 'WorkflowError';
  /** The node at fault, if one is. */
  readonly nodeId: string | undefined;
  /** What had happened by the end. Absent when nothing was run. */
  readonly run: WorkflowRun | undefined;
  /** All that is wrong with a graph that was refused. */
  readonly problems: readonly GraphProblem[];
  /** What a function threw, or the reason of an aborted signal. */
  declare readonly cause?: unknown;

  constructor(
    readonly code: WorkflowErrorCode,
    message: string,
    details: { nodeId?: string; run?: WorkflowRun; problems?: readonly GraphProblem[]; cause?: unknown } = {},
  ) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.nodeId = details.nodeId;
    this.run = details.run;
    this.problems = details.problems ?? [];
    // An error that is logged must not print the run, whose values are not redacted.
    Object.defineProperty(this, 'run', { enumerable: false });
  }
}

/** Calls a listener. If it throws or rejects, the run gets a warning and goes on. */
export function notify<News>(
  listener: (news: News) => unknown,
  news: News,
  warn: (message: string) => void,
): void {
  new Promise((resolve) => resolve(listener(news))).catch((error: unknown) =>
    warn(`A listener failed: ${describeThrown(error)}`),
  );
}
