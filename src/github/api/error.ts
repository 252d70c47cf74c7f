// How a call to GitHub fails, and the two ways to handle that: fall back on a value, or try again.
import { setTimeout as sleep } from 'node:timers/promises';

type FailureKind = 'transient' | 'permission' | 'not-found' | 'credentials' | 'invalid';

/** What a call is for, in the words of an error message, and the `permissions:` lines that allow it. */
export interface Purpose {
  action: string;
  permissions: readonly string[];
}

function advice(kind: FailureKind, { permissions }: Purpose, reason: string): string {
  // GitHub answers 403 here too, but no permission would help.
  if (/\blocked\b/i.test(reason)) return ' Unlock the conversation, so that the job can write there.';
  if (kind === 'credentials') return ' The token is wrong or has expired.';
  if (kind !== 'permission' || permissions.length === 0) return '';
  return ` Add to the job:\npermissions:\n${permissions.map((line) => `  ${line}`).join('\n')}`;
}

/** After a transient failure, a write may or may not have had its effect. */
export class GitHubError extends Error {
  constructor(
    readonly kind: FailureKind,
    purpose: Purpose,
    readonly reason: string,
  ) {
    super(`Cannot ${purpose.action}: ${reason.replace(/\.$/, '')}.${advice(kind, purpose, reason)}`);
  }
}

export function failedAs(error: unknown, ...kinds: FailureKind[]): error is GitHubError {
  return error instanceof GitHubError && kinds.includes(error.kind);
}

/** The failures in which GitHub turns a call down, so that trying it again would not help. */
export const refusals: FailureKind[] = ['permission', 'not-found', 'invalid'];

/** Resolves to `result`, or to `fallback` if it fails in one of these ways. */
export async function withFallback<T, F>(
  kinds: FailureKind[],
  fallback: F,
  result: Promise<T>,
): Promise<T | F> {
  try {
    return await result;
  } catch (error) {
    if (failedAs(error, ...kinds)) return fallback;
    throw error;
  }
}

export function kindOfStatus(status: number): FailureKind {
  if (status === 401) return 'credentials';
  if (status === 403) return 'permission';
  if (status === 404 || status === 410) return 'not-found';
  // GraphQL reports its rate limit and its own faults with a 200.
  return status >= 500 || status === 408 || status === 200 ? 'transient' : 'invalid';
}

const retryAfter = 250;
const longestPause = 4000;

/** Tries `work` again after each transient failure. Once `signal` is aborted, it throws the last failure. */
export async function withRetries<T>(work: () => Promise<T>, signal: AbortSignal): Promise<T> {
  for (let pause = retryAfter; ; pause = Math.min(pause * 2, longestPause)) {
    try {
      return await work();
    } catch (error) {
      if (!failedAs(error, 'transient')) throw error;
      await sleep(pause, undefined, { signal }).catch(() => {});
      if (signal.aborted) throw error;
    }
  }
}
