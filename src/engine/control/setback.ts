// Going back, on a resume, to where control failed or was stopped.
import type { RunReopen } from '../events.js';
import { NodeState } from '../flows/flow.js';
import { call } from '../flows/propagation.js';
import type { Run } from '../run.js';
import type { SpecRouter } from './control-run.js';
import type { Lane } from './lanes.js';

/** A failure on the way to a failure terminal is not the one to go back to. */
export function noteSetback(run: Run, control: SpecRouter): void {
  const { position, outcome, exports } = control.main;
  const at = position instanceof NodeState ? position.node.id : position?.group.source.name;
  if (at !== undefined && !control.hopeful.has(at) && control.status !== undefined) return;
  const { recovery, status, handledFailure } = control;
  const course = {
    recovery: recovery?.phase === 'stopping' ? undefined : recovery && { ...recovery },
    status,
    handledFailure,
  };
  run.windDownNumber++;
  control.resumePoint = {
    position,
    outcome,
    exports,
    course,
    writes: run.record.state.writeCount,
    visited: [],
  };
}

/** A node that had succeeded is only left again. Any other runs again, as the same visit. */
function reviveAt(run: Run, control: SpecRouter, lane: Lane, nodeState: NodeState): void {
  nodeState.lane = lane;
  if (['succeeded', 'rejected', 'expired'].includes(lane.outcome?.status ?? ''))
    return control.departures.add(lane);
  if (lane.outcome?.status !== 'skipped') lane.exports = nodeState.inherited;
  lane.outcome = undefined;
  if (nodeState.phase !== 'active') call(run, nodeState);
}

export function goBack(run: Run, control: SpecRouter, { fresh_time: hasFreshTime }: RunReopen): void {
  if (!control.resumePoint) return;
  const { position, outcome, exports, course } = control.resumePoint;
  Object.assign(control, course, { resumePoint: undefined });
  const lanes: Lane[] = [Object.assign(control.main, { position, outcome, exports, state: 'running' })];
  for (const lane of lanes) {
    const at = lane.position;
    if (at instanceof NodeState) reviveAt(run, control, lane, at);
    else if (!at || at.stop?.outcome === 'joined') control.departures.add(lane);
    else {
      Object.assign(at, {
        stop: undefined,
        handledFailure: undefined,
        since: hasFreshTime ? 0 : run.worked,
      });
      control.groupRuns.set(at.group.id, at);
      control.dirtyGroups.add(at);
      if (at.group.timeout !== undefined) control.timedGroups.add(at);
      for (const inner of at.lanes.filter(({ state }) => state !== 'arrived')) {
        at.move(inner, 'running');
        lanes.push(inner);
      }
    }
  }
}
