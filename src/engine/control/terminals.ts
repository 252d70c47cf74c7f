// What reaching a terminal means, and the evaluation checks that follow.
import { messageOf } from '../../base/errors.js';
import { describeFailure } from '../task-name.js';
import type { Check } from '../../graph/model.js';
import type { RunError } from '../events.js';
import { NodeState } from '../flows/flow.js';
import type { Run } from '../run.js';
import type { Transition } from '../step.js';
import { ask } from '../values/guards.js';
import { environmentOf } from '../values/scope.js';
import type { SpecRouter } from './control-run.js';
import { takeRecovery } from './recovery.js';

type Verdict = Pick<RunError, 'status' | 'reason' | 'node'>;

function standingRefusal(run: Run): Verdict | undefined {
  for (const { node } of run.record.decisions.toReversed()) {
    const { status, reason = '' } = run.record.node(node);
    if (status === 'rejected' || status === 'expired')
      return { status, node, reason: describeFailure(node, status, reason) };
  }
  return undefined;
}

function verdictOf(
  run: Run,
  { main, status = 'failed', handledFailure, recovery }: SpecRouter,
): Verdict | undefined {
  const end = main.position instanceof NodeState ? main.position.node : undefined;
  if (!end?.terminal) return { status: 'failed', reason: 'deadlock: control stopped short of a terminal' };
  const { outcome, stated } = end.terminal;
  const refusal = stated && outcome === 'success' ? undefined : standingRefusal(run);
  if (refusal || (outcome !== 'failure' && recovery?.phase !== 'taken')) return refusal;
  return {
    status,
    node: handledFailure?.node ?? undefined,
    reason: `${handledFailure ? `${handledFailure.reason}, and ` : ''}the run ended at "${end.id}"`,
  };
}

function evaluate(transition: Transition, { scope, target, metric, expect }: Check): void {
  const check = { type: 'evaluation', scope, target, metric } as const;
  if (!expect) return transition.emit({ ...check, holds: null });
  try {
    const { holds, trace } = ask(expect, environmentOf(transition.run).scope, `the check "${metric}"`);
    transition.emit({ ...check, holds, ...trace });
  } catch (error) {
    transition.emit({ ...check, holds: false, guard: expect.text, reason: messageOf(error) });
  }
}

/** Says whether there was a step left to take. */
export function advanceEnding(transition: Transition, control: SpecRouter): boolean {
  const { record } = transition.run;
  if (takeRecovery(transition, control)) return true;
  const verdict = record.error ? undefined : verdictOf(transition.run, control);
  const check = control.plan.checks[record.evaluations.length];
  const broken = record.error || check ? undefined : record.evaluations.find(({ holds }) => holds === false);
  if (verdict) transition.emit({ type: 'error', cause: 'terminal', ...verdict });
  else if (check) evaluate(transition, check);
  else if (broken) {
    const reason = broken.reason ?? `the check "${broken.metric}" does not hold: ${broken.guard}`;
    transition.emit({ type: 'error', status: 'failed', cause: 'check', reason });
  }
  return (verdict ?? check ?? broken) !== undefined;
}
