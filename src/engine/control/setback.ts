// Going back, on a resume, to where control failed or was stopped.
import type { RunReopen } from '../events.js';
import { Flow } from '../flows/flow.js';
import { call } from '../flows/propagation.js';
import type { Run } from '../run.js';
import type { ControlRun } from './control-run.js';
import type { Lane } from './lanes.js';

/** A failure on the way to a failure terminal is not the one to go back to. */
export function noteSetback(run: Run, control: ControlRun): void {
  const { position, outcome, exports } = control.main;
  const at = position instanceof Flow ? position.node.id : position?.group.source.name;
  if (at !== undefined && !control.hopeful.has(at) && control.status !== undefined) return;
  const { recovery, status, mishap } = control;
  const course = {
    recovery: recovery?.phase === 'stopping' ? undefined : recovery && { ...recovery },
    status,
    mishap,
  };
  run.windDownNumber++;
  control.setback = { position, outcome, exports, course, writes: run.record.state.writeCount, visited: [] };
}

/** A node that had succeeded is only left again. Any other runs again, as the same visit. */
function reviveAt(run: Run, control: ControlRun, lane: Lane, flow: Flow): void {
  flow.lane = lane;
  if (['succeeded', 'rejected', 'expired'].includes(lane.outcome?.status ?? ''))
    return control.departures.add(lane);
  if (lane.outcome?.status !== 'skipped') lane.exports = flow.inherited;
  lane.outcome = undefined;
  if (flow.phase !== 'active') call(run, flow);
}

export function goBack(run: Run, control: ControlRun, { fresh_time: hasFreshTime }: RunReopen): void {
  if (!control.setback) return;
  const { position, outcome, exports, course } = control.setback;
  Object.assign(control, course, { setback: undefined });
  const lanes: Lane[] = [Object.assign(control.main, { position, outcome, exports, state: 'running' })];
  for (const lane of lanes) {
    const at = lane.position;
    if (at instanceof Flow) reviveAt(run, control, lane, at);
    else if (!at || at.stop?.outcome === 'joined') control.departures.add(lane);
    else {
      Object.assign(at, {
        stop: undefined,
        mishap: undefined,
        since: hasFreshTime ? 0 : run.worked,
      });
      control.groupRuns.set(at.group.id, at);
      control.stirred.add(at);
      if (at.group.timeout !== undefined) control.timedGroups.add(at);
      for (const inner of at.lanes.filter(({ state }) => state !== 'arrived')) {
        at.move(inner, 'running');
        lanes.push(inner);
      }
    }
  }
}
