// The timeouts of the graph, its loops and its groups. They count working time, not time when only people are awaited.
import prettyMilliseconds from 'pretty-ms';
import { stopGroup } from './control/groups.js';
import { recoverOrFail } from './control/recovery.js';
import { endIfExhausted } from './flows/loops.js';
import type { Transition } from './step.js';

interface Deadline {
  /** In the run's working time. */
  at: number;
  expire(): void;
}

function* deadlinesOf(transition: Transition, onlyNew = false): Iterable<Deadline> {
  const { graph, control, record, timedLoops } = transition.run;
  if (record.error) return;
  if (graph.timeout !== undefined && !control?.recovery) {
    const reason = `the graph timed out after ${prettyMilliseconds(graph.timeout)}`;
    yield { at: graph.timeout, expire: () => recoverOrFail(transition, { cause: 'timeout', reason }) };
  }
  for (const run of onlyNew ? timedLoops.takeNew() : timedLoops) {
    if (run.phase !== 'open') timedLoops.delete(run);
    else
      yield {
        at: run.spending.since + (run.loop.timeout ?? 0),
        expire: () => endIfExhausted(transition, run, false),
      };
  }
  for (const run of (onlyNew ? control?.timedGroups.takeNew() : control?.timedGroups) ?? []) {
    const { id, timeout = 0 } = run.group;
    const reason = `the group "${id}" timed out after ${prettyMilliseconds(timeout)}`;
    yield { at: run.since + timeout, expire: () => stopGroup(transition, run, 'failed', reason) };
  }
}

export function checkTime(transition: Transition): void {
  const { run } = transition;
  run.transient.alarmAt = Infinity;
  for (const deadline of deadlinesOf(transition)) {
    if (!run.record.error && deadline.at <= run.workedBy(transition.now)) deadline.expire();
  }
}

/** Working time never runs ahead of the clock, so an alarm that is already set for a deadline can only be early. */
export function setTimeAlarm(transition: Transition): void {
  const { run } = transition;
  const isTimed = run.graph.timeout !== undefined || run.timedLoops.size > 0 || run.control?.timedGroups.size;
  if (!isTimed || !run.working) return;
  const isAlarmSet = run.transient.alarmAt !== Infinity;
  let first = Infinity;
  for (const { at } of deadlinesOf(transition, isAlarmSet)) first = Math.min(first, at);
  if (first >= run.transient.alarmAt) return;
  run.transient.alarmAt = first;
  transition.commands.push({
    type: 'alarm',
    time: transition.now + first - run.workedBy(transition.now),
    stimulus: { type: 'time_up' },
  });
}
