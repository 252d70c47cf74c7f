// Where a request stands, in plain text: a headline, then a line for each detail.
import type { ApprovalRequest, GateOutcome } from '../../approval/evidence.js';
import { moment } from './request-text.js';

export type Settled = Exclude<GateOutcome, { status: 'waiting' }>;

/** Someone's words take one line, so that they cannot pass for a detail of ours. */
export const oneLine = (text: string): string => text.replace(/\s+/g, ' ');

export function describeOutcome(outcome: Settled): string {
  if (outcome.status === 'resolved') return `resolved by ${outcome.by.join(', ')}: ${outcome.action}`;
  const { by, reason } = outcome.status === 'aborted' ? { ...outcome, by: [outcome.by] } : outcome.decision;
  return `${outcome.status}${by.length > 0 ? ` by ${by.join(', ')}` : ''}${reason ? `: ${reason}` : ''}`;
}

export function describeWait({ doubt, policy, state, approvals = [] }: ApprovalRequest): string {
  const count = `(${approvals.length} of ${policy.minimum})`;
  const suspension = state === 'suspended' ? '; the job is suspended' : '';
  if (doubt) return `in doubt, and waiting for a decision${suspension}`;
  if (approvals.length === 0)
    return `waiting for approval${policy.minimum > 1 ? ` ${count}` : ''}${suspension}`;
  return `waiting, approved by ${approvals.map(({ login }) => login).join(', ')} ${count}${suspension}`;
}

/** `ending` says how the run ended. It stands before the approvals, which may be many. */
export function describeProgress(
  { approvals = [] }: ApprovalRequest,
  headline: string,
  ending?: string,
): string {
  const times = approvals.map(({ login, at }) => `${login} approved at ${moment(at)}.`);
  return [headline, ...(ending ? [ending] : []), ...times].map(oneLine).join('\n');
}
