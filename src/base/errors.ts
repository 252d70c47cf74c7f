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

/** Gives an error's message, whatever made the error. The rest is left out, since it may hold a request's headers. */
function messageIfError(value: unknown): string | undefined {
  if (types.isNativeError(value)) return String(value.message || value.name);
  const message = (value as Partial<Error> | null | undefined)?.message;
  return typeof message === 'string' && message ? message : undefined;
}

/** Describes any value that a function can throw. */
export function describeThrown(thrown: unknown): string {
  if (typeof thrown === 'string' && thrown) return thrown;
  if (typeof thrown !== 'object' || thrown === null) return `threw ${inspect(thrown)}`;
  const message = messageIfError(thrown);
  if (message) return message;
  const shorten = (_key: string, part: unknown) =>
    typeof part === 'bigint' ? String(part) : (messageIfError(part) ?? part);
  const json = tryOrUndefined(() => JSON.stringify(thrown, shorten));
  if (json && json !== '{}') return `threw ${json}`;
  const { constructor, status } = thrown as { constructor?: { name: string }; status?: unknown };
  const detail = typeof status === 'number' ? ` with the status ${status}` : '';
  return `threw an instance of ${constructor?.name || 'Object'}${detail}`;
}
