// How a run ends, or suspends.
import { messageOf } from '../../base/errors.js';
import type { Json, JsonObject } from '../../base/json.js';
import { quotedList } from '../../base/text.js';
import type { NodeState } from '../flows/flow.js';
import type { Run } from '../run.js';
import type { Transition } from '../step.js';
import { describeFailure } from '../task-name.js';
import { beginLook, owesLookAfterWork } from '../tasks/looking.js';
import { isSaved } from '../tasks/saving.js';
import { environmentOf, valueOf } from '../values/scope.js';
import { canContain } from './containment.js';
import { owesCompensation, windDown } from './winding-down.js';

/** `loop` is the one whose exit this failure has stopped. */
export function reportFailure(transition: Transition, nodeState: NodeState, loop?: string): void {
  const {
    node: { id: node },
    failure,
  } = nodeState;
  const contained = canContain(transition.run, nodeState) || undefined;
  const status = failure?.status === 'rejected' || failure?.status === 'expired' ? failure.status : 'failed';
  transition.emit({
    type: 'error',
    status,
    cause: 'node',
    node,
    // An expired gate ends its loop, whether or not it ends the run.
    loop: loop ?? (contained && nodeState.loop?.loop.id),
    contained,
    reason: describeFailure(node, status, failure?.reason ?? ''),
  });
}

/** Whether nothing can happen until a person decides. What a renewal holds back is waiting for one too. */
export function onlyPeopleAreAwaited(run: Run): boolean {
  const { tasks } = run;
  const heldBack = tasks.renewals.size > 0 ? tasks.queued.size : 0;
  const isSettled = !run.transient.resumption && !run.transient.look && isSaved(run);
  return isSettled && tasks.waiting.size > 0 && tasks.size === tasks.waiting.size + heldBack;
}

export function suspend(transition: Transition): void {
  const tasks = [...transition.run.tasks.waiting];
  const labels = (inDoubt: boolean) =>
    tasks.filter((task) => !!task.doubt === inDoubt).map((task) => task.label);
  const [gates, doubts] = [labels(false), labels(true)];
  const reasons = [
    gates.length > 0 && `waiting for a decision on ${quotedList(gates)}`,
    doubts.length > 0 &&
      `waiting to be told whether ${quotedList(doubts)}, which was cut off, had its effect`,
  ];
  transition.emit({
    type: 'run_suspend',
    waiting: gates,
    in_doubt: doubts,
    reason: reasons.filter(Boolean).join(', and '),
  });
}

function graphOutputs(run: Run): JsonObject | undefined {
  if (!run.graph.outputs) return undefined;
  const { scope } = environmentOf(run);
  const values = [...run.graph.outputs].map(([name, formula]): [string, Json] => {
    try {
      return [name, valueOf(formula, scope, `the output "${name}"`)];
    } catch (error) {
      // What a failed run never produced is no second fault.
      if (run.record.error) return [name, null];
      throw error;
    }
  });
  return Object.fromEntries(values);
}

/** Called when nothing is under way and nothing more will start. */
export function conclude(transition: Transition): void {
  const { run } = transition;
  if (windDown(transition)) return;
  const { error } = run.record;
  if (error && run.canReopen && owesLookAfterWork(run)) return beginLook(transition);
  let outputs;
  try {
    outputs = graphOutputs(run);
  } catch (problem) {
    return transition.emit({ type: 'error', status: 'failed', cause: 'outputs', reason: messageOf(problem) });
  }
  const resumable = error !== undefined && (run.doubtful.size > 0 || owesCompensation(run) || run.canReopen);
  transition.emit({
    type: 'run_end',
    status: error?.status ?? 'succeeded',
    reason: error?.reason,
    resumable,
    outputs,
  });
}
