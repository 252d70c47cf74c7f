// A side effect that was cut off waits for a person to say whether it happened.
import type { Ending, Resolution } from '../ports.js';
import type { Step } from '../step.js';
import type { Task } from './task-board.js';
import { endTask } from './tasks.js';

export function raiseDoubt(step: Step, task: Task): void {
  const { record, transient } = step.run;
  const round = (record.doubts.get(task.label)?.round ?? 0) + 1;
  const how = task.stop?.reason ?? 'graphgate stopped while it was running';
  const what = task.unclearEnd ? `it did not end cleanly (${task.unclearEnd})` : `it was cut off (${how})`;
  const reason = `${what}, so its effect may or may not have happened`;
  step.emit({ type: 'node_doubt', ...task.name, task: task.label, round, reason });
  transient.unsaved.add(task);
}

export function assumeDone(step: Step, task: Task): void {
  step.run.transient.effectIsUnsaved = true;
  endTask(step, task, 'succeeded', { output: {} });
}

/** The run stops, and the next resume asks again. */
export function leaveInDoubt(step: Step, task: Task, failure: string): void {
  step.commands.push({ type: 'stop', task: task.label, signal: 'SIGTERM' });
  endTask(step, task, 'cancelled', { failure, cutOff: true });
}

export function takeResolution(step: Step, task: Task, answer: Resolution | Ending): void {
  const { run } = step;
  if ('ending' in answer) {
    step.emit({ type: 'error', status: answer.ending, cause: 'controller', reason: answer.reason });
    return leaveInDoubt(step, task, answer.reason);
  }
  step.emit({ type: 'doubt_resolved', ...task.name, ...answer });
  if (task.assumedDone) assumeDone(step, task);
  // Whatever stopped the run decides whether this may still start.
  run.unheeded ??= {};
}
