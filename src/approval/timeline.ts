// What came before what, given that GitHub tells time in whole seconds.
import type { ApprovalRequest } from './evidence.js';
import type { Statement } from './statements.js';

export const second = (time: number): number => Math.floor(time / 1000);

export const isSameGate = (a: ApprovalRequest, b: ApprovalRequest): boolean =>
  a.run === b.run && a.gate === b.gate;

export const isSameRequest = (a: ApprovalRequest, b: ApprovalRequest): boolean =>
  isSameGate(a, b) && a.round === b.round;

export const isOpen = ({ state }: ApprovalRequest): boolean => state === 'waiting' || state === 'suspended';

/** Whether a command could still change what its run does. */
export const isLive = (request: ApprovalRequest): boolean =>
  isOpen(request) || (request.state === 'approved' && Boolean(request.revocable));

/** Positive if the statement came after the request, and 0 if that cannot be told. */
export function sinceRequest({ at, source }: Statement, request: ApprovalRequest): number {
  const gap = second(at) - second(request.at);
  if (Math.abs(gap) > 1 || source.kind !== 'comment' || request.commentId === undefined) return gap;
  return source.id - request.commentId;
}

/** Within the second in which the run began, the doubt goes against opening the gate. */
export function predatesRun(statement: Statement, request: ApprovalRequest): boolean {
  const gap = second(statement.at) - second(request.since);
  return gap < 0 || (gap === 0 && statement.verb === 'approve' && sinceRequest(statement, request) <= 0);
}

/** Whether `other` was waiting when the statement was written, as the request `own` sees it. */
export function wasWaiting(other: ApprovalRequest, statement: Statement, own: ApprovalRequest): boolean {
  if (sinceRequest(statement, other) < 0 || statement.at >= other.expiresAt) return false;
  if (isOpen(other)) return true;
  // It went stale when the newer run began, however much later it was marked.
  if (other.state === 'superseded' && other.since < own.since && statement.at >= own.since) return false;
  const settling = other.used.filter((id) => id.startsWith(`${statement.source.kind}:`));
  if (settling.some((id) => statement.source.id <= Number(id.split(':')[1]))) return true;
  const stopped = second(other.stoppedAt ?? other.at);
  if (second(statement.at) !== stopped) return second(statement.at) < stopped;
  return settling.length === 0 && (second(own.at) < stopped || sinceRequest(statement, own) < 0);
}

/** One order that every run agrees on. A request without a comment is known only to its own run. */
export function byPosting(a: ApprovalRequest, b: ApprovalRequest): number {
  const key = ({ run, gate, round }: ApprovalRequest) => JSON.stringify([run, gate, round]);
  const gap = a.commentId && b.commentId ? a.commentId - b.commentId : a.at - b.at;
  return gap || Number(key(a) > key(b)) - Number(key(a) < key(b));
}
