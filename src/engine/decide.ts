import { admit } from './admission.js';
import { checkTime, setTimeAlarm } from './budget.js';
import { conclude, reportFailure, stopWork, suspend } from './ending.js';
import { journalVersion } from './events.js';
import { hashGateFiles, takeAnswer, takeHashes } from './gates.js';
import type { Run, Task } from './run.js';
import { type Stimulus, Step } from './step.js';
import { endAttempt, startBody, timeOut } from './tasks.js';
import { initialState, writeState } from './writes.js';

function take(step: Step, stimulus: Stimulus): void {
  const { run } = step;
  const { graph } = run;
  switch (stimulus.type) {
    case 'begin': {
      const outline = { name: graph.name, nodes: [...graph.nodes.keys()], state: initialState(graph) };
      const { runId, inputs } = stimulus;
      return step.emit({ type: 'run_start', version: journalVersion, run_id: runId, inputs, ...outline });
    }
    case 'attempt_ended':
      return endAttempt(step, run.task(stimulus.task), stimulus.result);
    case 'attempt_overdue':
      return timeOut(step, run.task(stimulus.task));
    case 'retry_due': {
      const task = run.tasks.get(stimulus.task);
      if (task?.phase === 'backoff' && task.attempts === stimulus.attempt) run.requeue(task);
      return;
    }
    case 'hashed':
      return takeHashes(step, run.task(stimulus.task), stimulus.files);
    case 'answered':
      return takeAnswer(step, run.task(stimulus.task), stimulus.answer);
    case 'suspend':
      return suspend(step);
    case 'time_up':
      run.alarmIsSet = false;
      return checkTime(step);
    case 'signal': {
      const { signal } = stimulus;
      const reason = `the run was cancelled by ${signal}`;
      return step.emit({ type: 'error', status: 'cancelled', cause: 'signal', signal, reason });
    }
  }
}

function startAttempt(step: Step, task: Task): void {
  const { id, gate } = task.flow.node;
  step.emit({ type: 'node_start', node: id, attempt: task.attempts + 1 });
  if (gate) hashGateFiles(step, task);
  else startBody(step, task);
}

/** Does the most pressing thing that is left to do, and says whether there was one. */
function advance(step: Step): boolean {
  const { run } = step;
  const [writer] = run.unwritten;
  const halted = run.record.error !== undefined;
  const failure = run.failures.first();
  const decidable = halted ? undefined : run.decidable.first();
  const hasSlot = run.running < run.graph.concurrency;
  const startable = halted ? undefined : (run.slotless.first() ?? (hasSlot ? run.queued.first() : undefined));

  if (run.record.status) return false;
  if (writer) writeState(step, ...writer);
  else if (run.unheeded) stopWork(step, run.unheeded);
  else if (failure) reportFailure(step, failure);
  else if (decidable) admit(step, decidable);
  else if (startable) startAttempt(step, startable);
  else if (halted ? run.running === 0 : run.tasks.size === 0) conclude(step);
  else return false;
  return true;
}

/**
 * The scheduler. It reads no clock and touches no process, file or network: it brings `run` up to date, and returns
 * the events that did so and what the driver should do about them.
 */
export function decide(run: Run, stimulus: Stimulus, now: number): Pick<Step, 'events' | 'commands'> {
  const step = new Step(run, now);
  if (run.record.status) return step;
  take(step, stimulus);
  while (advance(step));
  setTimeAlarm(step);
  return step;
}
