// The library's error, and the words for what a program's own code throws.
import { inspect, types } from 'node:util';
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

/** Describes any value that a function can throw. */
export function describeThrown(thrown: unknown): string {
  if (types.isNativeError(thrown)) return String(thrown.message || thrown.name);
  if (thrown instanceof DOMException) return thrown.message;
  return typeof thrown === 'string' && thrown
    ? thrown
    : `threw ${inspect(thrown, { breakLength: Infinity })}`;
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
