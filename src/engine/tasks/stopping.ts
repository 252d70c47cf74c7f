// What becomes of work under way when it is no longer wanted.
import type { Flow } from '../flows/flow.js';
import type { Step } from '../step.js';
import { leaveInDoubt } from './doubts.js';
import { type Halt, haltOfTask } from './halt.js';
import type { Task } from './task-board.js';
import { endTask, stopAttempt } from './tasks.js';

/** Under routed control, a node that does not run was simply not visited. */
export function block(step: Step, { node, lane }: Flow, { reason, culprit }: Halt): void {
  const status = lane ? 'skipped' : 'blocked';
  step.emit({ type: 'node_skip', node: node.id, status, reason, causes: culprit ? [culprit] : [] });
}

/** A side effect is left to finish unless a person asked us to stop: half an apply is worse than the failure. */
export function stopTask(step: Step, task: Task, halt: Halt): void {
  const reason = `stopped because ${halt.reason}`;
  const isLaunched = task.phase === 'running' && !step.run.transient.unsaved.has(task);
  const mayFinish = task.hasEffect && !halt.signal;
  if (task.doubt) return halt.signal && leaveInDoubt(step, task, reason);
  // A decision that has been made is not thrown away.
  if (task.decision) return;
  if (task.restarted && mayFinish && !halt.isFinal) return;
  const isWholeNode = !task.name.role && task.name.item === undefined;
  if (task.startedAt === undefined && isWholeNode) return block(step, task.flow, halt);
  if (task.body && isLaunched) {
    if (!mayFinish)
      stopAttempt(step, task, { status: 'cancelled', reason, signal: halt.signal ?? 'SIGTERM' });
    return;
  }
  if (task.node.gate) step.commands.push({ type: 'stop', task: task.label, signal: 'SIGTERM' });
  endTask(step, task, 'cancelled', { failure: reason });
}

/** `latest` is what has just gone wrong. Only a signal stops the work of the ending itself, and only as it comes. */
export function stopUnwantedWork(step: Step, latest: Partial<Halt>): void {
  const { run } = step;
  run.unheeded = undefined;
  for (const task of run.tasks.all()) {
    // Ending one item takes those that have not started with it.
    if (!run.tasks.find(task.label)) continue;
    const isForced = latest.signal !== undefined || (latest.isFinal && task.node.gate);
    const own = haltOfTask(run, task);
    const halt =
      isForced || (own && latest.isFinal) ? { reason: '', ...latest } : own && { ...own, signal: undefined };
    if (halt) stopTask(step, task, halt);
  }
}
