// A doubt is asked about as a gate is, with commands of its own.
import type { ApprovalRequest } from './evidence.js';

/** Anyone with write access may say what happened, and has for ever to do it. */
export const doubtTerms = {
  doubt: true,
  policy: { approvers: [], minimum: 1, allowSelf: true, via: ['comment'], fields: [] },
  hasShow: false,
  onlyReviewGate: false,
  expiresAt: Number.MAX_SAFE_INTEGER,
} as const satisfies Partial<ApprovalRequest>;

export const resolvesDoubt = (verb: string): boolean => verb === 'retry' || verb === 'assume-done';
