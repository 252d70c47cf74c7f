// What reaching a terminal means, and the evaluation checks that follow.
import type { Check } from '../../graph/model.js';
import { messageOf } from '../../graph/refusal.js';
import type { RunError } from '../events.js';
import { Flow } from '../flows/flow.js';
import { describeFailure } from '../phrases.js';
import type { Run } from '../run.js';
import type { Step } from '../step.js';
import { ask } from '../values/guards.js';
import { environmentOf } from '../values/scope.js';
import type { ControlRun } from './control-run.js';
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

function verdictOf(run: Run, { main, status = 'failed', mishap, recovery }: ControlRun): Verdict | undefined {
  const end = main.position instanceof Flow ? main.position.node : undefined;
  if (!end?.terminal) return { status: 'failed', reason: 'deadlock: control stopped short of a terminal' };
  const { outcome, stated } = end.terminal;
  const refusal = stated && outcome === 'success' ? undefined : standingRefusal(run);
  if (refusal || (outcome !== 'failure' && recovery?.phase !== 'taken')) return refusal;
  return {
    status,
    node: mishap?.node ?? undefined,
    reason: `${mishap ? `${mishap.reason}, and ` : ''}the run ended at "${end.id}"`,
  };
}

function evaluate(step: Step, { scope, target, metric, expect }: Check): void {
  const check = { type: 'evaluation', scope, target, metric } as const;
  if (!expect) return step.emit({ ...check, holds: null });
  try {
    const { holds, trace } = ask(expect, environmentOf(step.run).scope, `the check "${metric}"`);
    step.emit({ ...check, holds, ...trace });
  } catch (error) {
    step.emit({ ...check, holds: false, guard: expect.text, reason: messageOf(error) });
  }
}

/** Says whether there was a step left to take. */
export function advanceEnding(step: Step, control: ControlRun): boolean {
  const { record } = step.run;
  if (takeRecovery(step, control)) return true;
  const verdict = record.error ? undefined : verdictOf(step.run, control);
  const check = control.plan.checks[record.evaluations.length];
  const broken = record.error || check ? undefined : record.evaluations.find(({ holds }) => holds === false);
  if (verdict) step.emit({ type: 'error', cause: 'terminal', ...verdict });
  else if (check) evaluate(step, check);
  else if (broken) {
    const reason = broken.reason ?? `the check "${broken.metric}" does not hold: ${broken.guard}`;
    step.emit({ type: 'error', status: 'failed', cause: 'check', reason });
  }
  return (verdict ?? check ?? broken) !== undefined;
}
