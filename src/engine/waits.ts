// A side effect that was cut off waits for a person to say whether it happened.
import type { Ending, Resolution } from './ports.js';
import { endTask, leaveInDoubt } from './tasks/lifecycle.js';
import type { Task } from './tasks/task.js';
import type { Transition } from './transition.js';

export function raiseDoubt(transition: Transition, task: Task): void {
  const { record, transient } = transition.run;
  const round = (record.doubts.get(task.label)?.round ?? 0) + 1;
  const how = task.stop?.reason ?? 'graphgate stopped while it was running';
  const what = task.unclearEnd ? `it did not end cleanly (${task.unclearEnd})` : `it was cut off (${how})`;
  const reason = `${what}, so its effect may or may not have happened`;
  transition.emit({ type: 'node_doubt', ...task.name, task: task.label, round, reason });
  transient.unsaved.add(task);
}

export function assumeDone(transition: Transition, task: Task): void {
  transition.run.transient.effectIsUnsaved = true;
  endTask(transition, task, 'succeeded', { output: {} });
}

export function takeResolution(transition: Transition, task: Task, answer: Resolution | Ending): void {
  const { run } = transition;
  if ('ending' in answer) {
    transition.emit({ type: 'error', status: answer.ending, cause: 'controller', reason: answer.reason });
    return leaveInDoubt(transition, task, answer.reason);
  }
  transition.emit({ type: 'doubt_resolved', ...task.name, ...answer });
  if (task.assumedDone) assumeDone(transition, task);
  // Whatever stopped the run decides whether this may still start.
  run.pendingStop ??= {};
}
