// What the way in which an attempt failed says about making another.
import type { GraphNode, Retry } from '../../graph/model.js';
import type { NodeEnd } from '../events.js';
import type { AttemptResult } from '../ports.js';

const timeoutExitCode = 124;
/** What `timeout` exits with, and a shell whose command got SIGINT, SIGKILL or SIGTERM. */
const exitCodesOfKills = [timeoutExitCode, 130, 137, 143];

/** Whether a failed attempt may have had its effect: it was killed, or did its work and left bad output. */
export function mayHaveWorked({ cutOff, exitCode = -1, failure }: AttemptResult): boolean {
  return cutOff === true || failure === undefined || exitCode === 0 || exitCodesOfKills.includes(exitCode);
}

/** The same from the journal, for an effect that must not happen twice. */
export function mayHaveHadEffect({ sideEffects, idempotent }: GraphNode, end: NodeEnd): boolean {
  const result = { cutOff: end.cut_off, exitCode: end.exit_code, failure: end.reason };
  return sideEffects.length > 0 && !idempotent && mayHaveWorked(result);
}

export function isRetried({ exitCodes }: Retry, { exitCode }: AttemptResult, timedOut: boolean): boolean {
  return !exitCodes || exitCodes.includes(timedOut ? timeoutExitCode : (exitCode ?? 0));
}
