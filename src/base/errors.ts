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
