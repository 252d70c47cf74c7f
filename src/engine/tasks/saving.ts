// When a checkpoint is taken: before a request, and before and after a side effect. What is due at once shares one.
import type { Run } from '../run.js';
import type { Transition } from '../step.js';
import { leaveInDoubt } from './doubts.js';
import type { Task } from './task-board.js';
import { endTask, launch } from './tasks.js';

export function isSaved({ transient }: Run): boolean {
  return !transient.saving && !transient.effectIsUnsaved && transient.unsaved.size === 0;
}

/** Whether the save under way records a gate that is about to ask. */
export function isSavingForRequest({ transient }: Run): boolean {
  return transient.saving?.some((task) => task.node.gate !== undefined && !task.doubt) ?? false;
}

/** Plain work would change files while they are being packed. */
export function waitsForSave({ transient }: Run, task: Task): boolean {
  return transient.saving !== undefined || (transient.effectIsUnsaved && !task.hasEffect);
}

export function saveIfDue(transition: Transition): void {
  const { transient } = transition.run;
  if (transient.saving || isSaved(transition.run)) return;
  transient.saving = [...transient.unsaved];
  transient.effectIsUnsaved = false;
  transition.commands.push({ type: 'save' });
}

export function takeSave(transition: Transition, problem: string | undefined): void {
  const { run } = transition;
  const released = (run.transient.saving ?? []).filter((task) => run.transient.unsaved.delete(task));
  run.transient.saving = undefined;
  if (problem === undefined) {
    for (const task of released) launch(transition, task);
    return;
  }
  const failure = `the checkpoint could not be saved: ${problem}`;
  transition.emit({ type: 'error', status: 'failed', cause: 'checkpoint', reason: failure });
  for (const task of released) {
    if (task.doubt) leaveInDoubt(transition, task, failure);
    else endTask(transition, task, 'failed', { failure: `not started, because ${failure}` }, false);
  }
}
