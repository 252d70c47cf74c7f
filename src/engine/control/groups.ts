// When a parallel group has joined or failed.
import { type NodeId, nodeOf } from '../../graph/model.js';
import type { GroupStop } from '../events.js';
import { NodeState } from '../flows/flow.js';
import type { Transition } from '../step.js';
import { stopTask } from '../tasks/stopping.js';
import type { SpecRouter } from './control-run.js';
import type { GroupRun } from './lanes.js';

export function stopGroup(
  transition: Transition,
  run: GroupRun,
  outcome: GroupStop['outcome'],
  reason: string,
  cause?: NodeId,
): void {
  transition.emit({ type: 'group_stop', group: run.group.id, outcome, reason, causes: cause ? [cause] : [] });
  const groups = [run];
  for (const { lanes } of groups) {
    for (const { position } of lanes.filter(({ state }) => state === 'running')) {
      if (!(position instanceof NodeState)) {
        if (position) groups.push(position);
        continue;
      }
      const task = transition.run.tasks.find(position.node.id);
      if (task) stopTask(transition, task, { reason });
    }
  }
}

export function advanceGroup(transition: Transition, control: SpecRouter, run: GroupRun): void {
  const { group, counts, lanes, stop, parent, lastNode } = run;
  const { need } = nodeOf(transition.run.graph, group.join.name).trigger;
  const needed = need === 'all' ? lanes.length : need;
  if (!stop && counts.arrived >= needed)
    return stopGroup(
      transition,
      run,
      'joined',
      `"${group.join.name}" has the branches that it needs`,
      lastNode,
    );
  if (!stop && lanes.length - counts.failed < needed) {
    return stopGroup(
      transition,
      run,
      'failed',
      `the group "${group.id}" failed, as ${run.handledFailure?.reason}`,
      lastNode,
    );
  }
  if (counts.running > 0) return control.dirtyGroups.delete(run);
  // What a failed group would keep depends on timing, so it keeps nothing.
  const kept = stop?.outcome === 'joined' ? lanes.filter(({ state }) => state === 'arrived') : [];
  transition.emit({
    type: 'group_close',
    group: group.id,
    keep: kept.flatMap(({ scopes }) => scopes.slice(-1)),
    into: parent.scopes.at(-1),
  });
}
