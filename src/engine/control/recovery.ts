// Graph-wide recovery.
import type { RecoveryBegin } from '../events.js';
import { endForContained } from '../ending/containment.js';
import { Flow } from '../flows/flow.js';
import type { Step } from '../step.js';
import type { ControlRun } from './control-run.js';

type Trouble = Pick<RecoveryBegin, 'cause' | 'reason' | 'signal'>;

function targetOf({ plan }: ControlRun, cause: Trouble['cause']): string | undefined {
  return (cause === 'signal' ? plan.onCancel : plan.onError)?.name;
}

function canRecover(control: ControlRun, cause: Trouble['cause']): boolean {
  const target = targetOf(control, cause);
  const { position } = control.main;
  const isThere =
    position instanceof Flow && (position.node.terminal !== undefined || position.node.id === target);
  return target !== undefined && !control.recovery && !isThere;
}

/** Takes the graph's route for such trouble if it has one to take, and otherwise ends the run. */
export function recoverOrFail(step: Step, trouble: Trouble): void {
  const { control, record } = step.run;
  const isSignal = trouble.cause === 'signal';
  if (control && !record.error && canRecover(control, trouble.cause)) {
    step.emit({ type: 'recovery_begin', route: isSignal ? 'on_cancel' : 'on_unhandled_error', ...trouble });
  } else {
    // A refusal keeps the run's status, as it would have with `fail_fast`, or nothing would ever undo its work.
    if (isSignal && record.contained.some(({ status }) => status !== 'failed')) endForContained(step);
    step.emit({ type: 'error', status: isSignal ? 'cancelled' : 'failed', ...trouble });
  }
}

/** Once all work has stopped. Says whether there was a route to take. */
export function takeRecovery(step: Step, control: ControlRun): boolean {
  const { recovery } = control;
  const to =
    recovery?.phase === 'stopping' && !step.run.record.error ? targetOf(control, recovery.cause) : undefined;
  if (!recovery || to === undefined) return false;
  const { position } = control.main;
  const from = position instanceof Flow ? position.node.id : position?.group.source.name;
  step.emit({
    type: 'edge_selected',
    from: from ? [from] : [],
    to,
    route: recovery.route,
    reason: recovery.reason,
    culprit: from,
  });
  return true;
}
