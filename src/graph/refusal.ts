import type { Finding } from './finding.js';

/** Bad input. The doors show the message and the findings, never a stack trace, and run nothing. */
export class Refusal extends Error {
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
