import { inspect, types } from 'node:util';
import type { Finding } from './diagnostics.js';

/** Bad input. The entry points show the message and the findings, never a stack trace, and run nothing. */
export class UserError extends Error {
  constructor(
    message: string,
    readonly findings: readonly Finding[] = [],
  ) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as ENOENT. It is empty for any other error. */
export const errorCode = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

/** Returns what `work` gives, or undefined if it throws. */
export function tryOrUndefined<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** Describes any value that a function can throw. Only an error's message is used, since it may carry a request. */
export function describeThrown(thrown: unknown): string {
  if (typeof thrown === 'string' && thrown) return thrown;
  if (typeof thrown !== 'object' || thrown === null) return `threw ${inspect(thrown)}`;
  const { message, name } = thrown as Partial<Error>;
  if (typeof message === 'string' || types.isNativeError(thrown)) return String(message || name || 'Error');
  return `threw ${tryOrUndefined(() => JSON.stringify(thrown)) ?? inspect(thrown, { depth: -1 })}`;
}
