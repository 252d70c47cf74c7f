// Graph-wide recovery.
import { endForContained } from '../ending/containment.js';
import type { RecoveryBegin } from '../events.js';
import { NodeState } from '../flows/flow.js';
import type { Transition } from '../step.js';
import type { SpecRouter } from './control-run.js';

type Trouble = Pick<RecoveryBegin, 'cause' | 'reason' | 'signal'>;

function targetOf({ plan }: SpecRouter, cause: Trouble['cause']): string | undefined {
  return (cause === 'signal' ? plan.onCancel : plan.onError)?.name;
}

function canRecover(control: SpecRouter, cause: Trouble['cause']): boolean {
  const target = targetOf(control, cause);
  const { position } = control.main;
  const isThere =
    position instanceof NodeState && (position.node.terminal !== undefined || position.node.id === target);
  return target !== undefined && !control.recovery && !isThere;
}

/** Takes the graph's route for such trouble if it has one to take, and otherwise ends the run. */
export function recoverOrFail(transition: Transition, trouble: Trouble): void {
  const { control, record } = transition.run;
  const isSignal = trouble.cause === 'signal';
  if (control && !record.error && canRecover(control, trouble.cause)) {
    transition.emit({
      type: 'recovery_begin',
      route: isSignal ? 'on_cancel' : 'on_unhandled_error',
      ...trouble,
    });
  } else {
    // A refusal keeps the run's status, as it would have with `fail_fast`, or nothing would ever undo its work.
    if (isSignal && record.contained.some(({ status }) => status !== 'failed')) endForContained(transition);
    transition.emit({ type: 'error', status: isSignal ? 'cancelled' : 'failed', ...trouble });
  }
}

/** Once all work has stopped. Says whether there was a route to take. */
export function takeRecovery(transition: Transition, control: SpecRouter): boolean {
  const { recovery } = control;
  const to =
    recovery?.phase === 'stopping' && !transition.run.record.error
      ? targetOf(control, recovery.cause)
      : undefined;
  if (!recovery || to === undefined) return false;
  const { position } = control.main;
  const from = position instanceof NodeState ? position.node.id : position?.group.source.name;
  transition.emit({
    type: 'edge_selected',
    from: from ? [from] : [],
    to,
    route: recovery.route,
    reason: recovery.reason,
    culprit: from,
  });
  return true;
}
