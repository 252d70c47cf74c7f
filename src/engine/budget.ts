// The graph's timeout, which counts working time and not time when only gates are waiting.
import prettyMilliseconds from 'pretty-ms';
import type { Step } from './step.js';

export function checkTime(step: Step): void {
  const { run } = step;
  const { timeout } = run.graph;
  if (timeout === undefined || run.record.error || run.workedBy(step.now) < timeout) return;
  const reason = `the graph timed out after ${prettyMilliseconds(timeout)}`;
  step.emit({ type: 'error', status: 'failed', cause: 'timeout', reason });
}

/** Working time never runs ahead of the clock, so an alarm that is already set can only be early. */
export function setTimeAlarm(step: Step): void {
  const { run } = step;
  const { timeout } = run.graph;
  if (timeout === undefined || run.record.error || run.transient.alarmIsSet || !run.working) return;
  run.transient.alarmIsSet = true;
  const time = step.now + timeout - run.workedBy(step.now);
  step.commands.push({ type: 'alarm', time, stimulus: { type: 'time_up' } });
}
