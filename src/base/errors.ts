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

/** Describes any value that a function can throw. */
export function describeThrown(thrown: unknown): string {
  if (types.isNativeError(thrown)) return String(thrown.message || thrown.name);
  if (thrown instanceof DOMException) return thrown.message;
  return typeof thrown === 'string' && thrown
    ? thrown
    : `threw ${inspect(thrown, { breakLength: Infinity })}`;
}
