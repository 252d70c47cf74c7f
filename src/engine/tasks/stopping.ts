// What becomes of work under way when it is no longer wanted.
import type { NodeState } from '../flows/flow.js';
import type { Transition } from '../step.js';
import { leaveInDoubt } from './doubts.js';
import { type Halt, haltOfTask } from './halt.js';
import type { Task } from './task-board.js';
import { endTask, stopAttempt } from './tasks.js';

/** Under routed control, a node that does not run was simply not visited. */
export function block(transition: Transition, { node, lane }: NodeState, { reason, culprit }: Halt): void {
  const status = lane ? 'skipped' : 'blocked';
  transition.emit({ type: 'node_skip', node: node.id, status, reason, causes: culprit ? [culprit] : [] });
}

/** A side effect is left to finish unless a person asked us to stop: half an apply is worse than the failure. */
export function stopTask(transition: Transition, task: Task, halt: Halt): void {
  const reason = `stopped because ${halt.reason}`;
  const isLaunched = task.phase === 'running' && !transition.run.transient.unsaved.has(task);
  const mayFinish = task.hasEffect && !halt.signal;
  if (task.doubt) return halt.signal && leaveInDoubt(transition, task, reason);
  // A decision that has been made is not thrown away.
  if (task.decision) return;
  if (task.restarted && mayFinish && !halt.isFinal) return;
  const isWholeNode = !task.name.role && task.name.item === undefined;
  if (task.startedAt === undefined && isWholeNode) return block(transition, task.nodeState, halt);
  if (task.body && isLaunched) {
    if (!mayFinish)
      stopAttempt(transition, task, { status: 'cancelled', reason, signal: halt.signal ?? 'SIGTERM' });
    return;
  }
  if (task.node.gate) transition.commands.push({ type: 'stop', task: task.label, signal: 'SIGTERM' });
  endTask(transition, task, 'cancelled', { failure: reason });
}

/** `latest` is what has just gone wrong. Only a signal stops the work of the ending itself, and only as it comes. */
export function stopUnwantedWork(transition: Transition, latest: Partial<Halt>): void {
  const { run } = transition;
  run.pendingStop = undefined;
  for (const task of run.tasks.all()) {
    // Ending one item takes those that have not started with it.
    if (!run.tasks.find(task.label)) continue;
    const isForced = latest.signal !== undefined || (latest.isFinal && task.node.gate);
    const own = haltOfTask(run, task);
    const halt =
      isForced || (own && latest.isFinal) ? { reason: '', ...latest } : own && { ...own, signal: undefined };
    if (halt) stopTask(transition, task, halt);
  }
}
