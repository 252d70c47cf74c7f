// What becomes of work under way when the run has gone wrong.
import { leaveInDoubt } from './doubts.js';
import type { RunError } from './events.js';
import type { Flow } from './flow.js';
import type { Step } from './step.js';
import type { Task } from './task-board.js';
import { endTask, stopAttempt } from './tasks.js';

/** Names the cause without its details, which would otherwise stand beside every node that it held up. */
function causeOf({ cause, node, status, reason }: RunError): string {
  return cause === 'node' ? `"${node}" ${status === 'rejected' ? 'was ' : ''}${status}` : reason;
}

export function block(step: Step, { node }: Flow, error: RunError): void {
  const causes = error.node ? [error.node] : [];
  step.emit({ type: 'node_skip', node: node.id, status: 'blocked', reason: causeOf(error), causes });
}

/** A side effect is left to finish unless a person asked us to stop: half an apply is worse than the failure. */
function stopTask(step: Step, task: Task, error: RunError): void {
  const reason = `stopped because ${causeOf(error)}`;
  const isLaunched = task.phase === 'running' && !step.run.transient.unsaved.has(task);
  const mayFinish = task.hasEffect && !error.signal;
  if (task.doubt) return error.signal && leaveInDoubt(step, task, reason);
  // A decision that has been made is not thrown away.
  if (task.decision) return;
  if (task.restarted && mayFinish && error.cause !== 'controller') return;
  if (task.startedAt === undefined && !task.name.role) return block(step, task.flow, error);
  if (task.body && isLaunched) {
    if (!mayFinish)
      stopAttempt(step, task, { status: 'cancelled', reason, signal: error.signal ?? 'SIGTERM' });
    return;
  }
  if (task.flow.node.gate) step.commands.push({ type: 'stop', task: task.label, signal: 'SIGTERM' });
  endTask(step, task, 'cancelled', { failure: reason });
}

export function stopWork(step: Step, error: RunError): void {
  step.run.unheeded = undefined;
  for (const task of step.run.tasks.all()) stopTask(step, task, error);
}
