// What both kinds of loop ask after a pass.
import { createHash } from 'node:crypto';
import prettyMilliseconds from 'pretty-ms';
import type { Scope } from '../../graph/formula.js';
import type { Repetition } from '../../graph/model.js';
import type { InBranch } from '../events.js';
import type { Transition } from '../step.js';
import { ask } from '../values/guards.js';
import { valueOf } from '../values/scope.js';
import type { BudgetUsage } from './loop-run.js';

/** A loop in which no body runs takes no time, so its timeout would never come. */
const mostIdlePasses = 1000;

/** Throws if `exit_when` or `progress` has no value. */
export function checkLoop(
  transition: Transition,
  loop: Repetition,
  pass: number,
  scope: Scope,
  where?: InBranch,
): void {
  const owner = `the loop "${loop.id}"`;
  if (!loop.exitWhen) throw new Error(`the exit_when of ${owner} is not an expression that can be evaluated`);
  const { holds, trace } = ask(loop.exitWhen, scope, owner);
  const value =
    !holds && loop.progress && JSON.stringify(valueOf(loop.progress, scope, `the progress of ${owner}`));
  const progress = value ? createHash('sha256').update(value).digest('hex') : undefined;
  if (loop.maxIterations === undefined) transition.idlePasses++;
  transition.emit({ type: 'loop_check', loop: loop.id, pass, holds, progress, ...trace, ...where });
}

/** Why the loop may not go on, if it may not. `isAtLimit` says that its passes are used up. */
export function exhaustionOf(
  transition: Transition,
  loop: Repetition,
  spending: BudgetUsage,
  isAtLimit: boolean,
): string | undefined {
  const { timeout = Infinity, maxTokens = Infinity, maxIterations } = loop;
  const causes = [
    isAtLimit && `it has had its ${maxIterations} ${maxIterations === 1 ? 'pass' : 'passes'}`,
    spending.stalled && 'its progress was the same two passes running',
    spending.tokens >= maxTokens && `it has used ${spending.tokens} of its ${maxTokens} tokens`,
    transition.run.workedBy(transition.now) - spending.since >= timeout &&
      `it timed out after ${prettyMilliseconds(timeout)}`,
    transition.idlePasses > mostIdlePasses && 'it goes round without running anything',
  ];
  const cause = causes.find(Boolean);
  return cause ? `the loop "${loop.id}" is exhausted: ${cause}` : undefined;
}
