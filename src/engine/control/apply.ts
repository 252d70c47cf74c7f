// What each event does to routed control.
import type { NodeId } from '../../graph/model.js';
import type { BranchEnd, EdgeSelected, ExceptionalRoute, GroupOpen, RunError, RunEvent } from '../events.js';
import { NodeState } from '../flows/flow.js';
import { BudgetUsage } from '../flows/loop-run.js';
import { call } from '../flows/propagation.js';
import type { Run } from '../run.js';
import { type Exports, joinExports } from '../values/exports.js';
import type { SpecRouter } from './control-run.js';
import { GroupRun, type Lane } from './lanes.js';
import { goBack, noteSetback } from './setback.js';

const statusOfRoute: Partial<Record<string, RunError['status']>> = {
  on_failure: 'failed',
  on_partial_failure: 'failed',
  on_unhandled_error: 'failed',
  on_rejected: 'rejected',
  on_expired: 'expired',
  on_exhausted: 'exhausted',
  on_cancel: 'cancelled',
} satisfies Record<ExceptionalRoute, RunError['status']>;

export function applyToControl(run: Run, control: SpecRouter, event: RunEvent): void {
  switch (event.type) {
    case 'run_start':
      return control.departures.add(control.main);
    case 'node_start':
      // What a side effect on the way out has done, going back would not undo.
      if (!event.role && run.nodeState(event.node).node.sideEffects.length > 0)
        control.resumePoint = undefined;
      return;
    case 'node_end':
    case 'node_skip':
      if (event.role) return;
      return endVisit(control, run.nodeState(event.node), {
        status: event.status,
        reason: event.reason ?? '',
      });
    case 'edge_selected':
      return follow(run, control, event);
    case 'group_open':
      return open(run, control, event);
    case 'group_stop':
      control.groupRun(event.group).stop = event;
      return void control.timedGroups.delete(control.groupRun(event.group));
    case 'branch_end':
      return endBranch(run, control, event);
    case 'group_close':
      return close(control, control.groupRun(event.group));
    case 'loop_check': {
      const { outcome, position } = control.lane(event);
      const spending =
        position instanceof NodeState ? control.cycleOf(position.node.id)?.spending : undefined;
      if (outcome) outcome.isChecked = true;
      if (spending && !event.holds) spending.passes++;
      return spending?.noteCheck(event);
    }
    case 'recovery_begin':
      control.recovery = { ...event, phase: 'stopping' };
      run.pendingStop = { reason: event.reason, signal: event.signal };
      run.beyondResuming ||= event.cause === 'steps';
      return;
    case 'run_reopen':
      return event.only_doubts ? undefined : goBack(run, control, event);
    default:
  }
}

function endVisit(control: SpecRouter, nodeState: NodeState, outcome: NonNullable<Lane['outcome']>): void {
  const { lane } = nodeState;
  if (lane?.position !== nodeState || lane.state !== 'running' || lane.outcome) return;
  if (outcome.status === 'succeeded' && control.resumePoint?.position === nodeState)
    control.resumePoint = undefined;
  Object.assign(lane, { outcome, exports: nodeState.exports });
  if (!nodeState.node.terminal || outcome.status !== 'succeeded') control.departures.add(lane);
}

function enter(run: Run, control: SpecRouter, lane: Lane, to: NodeId, from: NodeId | undefined): void {
  const nodeState = run.nodeState(to);
  const cycle = control.cycleOf(to);
  if (cycle && !cycle.members.has(from ?? ''))
    Object.assign(cycle, { spending: new BudgetUsage(run.worked), entries: new Map() });
  cycle?.entries.set(to, (cycle.entries.get(to) ?? 0) + 1);
  if (!nodeState.node.terminal) control.steps++;
  if (nodeState.entries++ === 0) control.resumePoint?.visited.push(nodeState);
  nodeState.lane = Object.assign(lane, { position: nodeState, outcome: undefined, state: 'running' });
  call(run, nodeState);
}

function leave(control: SpecRouter, lane: Lane, state: Lane['state']): void {
  control.departures.delete(lane);
  if (!lane.owner) return void (lane.state = state);
  lane.owner.move(lane, state);
  control.dirtyGroups.add(lane.owner);
}

function exportsWithin({ exports, position }: Lane): Exports {
  return joinExports([exports, ...(position instanceof GroupRun ? position.lanes.map(exportsWithin) : [])]);
}

function follow(run: Run, control: SpecRouter, event: EdgeSelected): void {
  const { route, to, culprit, reason = '' } = event;
  const lane = control.lane(event);
  const status = statusOfRoute[route ?? ''];
  const { recovery } = control;
  control.departures.delete(lane);
  if (!lane.owner && (route === 'on_failure' || route === 'on_partial_failure')) noteSetback(run, control);
  // What tidies up after a group that did not join needs what its branches exported.
  if (status && lane.position instanceof GroupRun) lane.exports = exportsWithin(lane);
  if (status) Object.assign(control, { status, handledFailure: { node: culprit ?? null, reason } });
  if (recovery?.phase === 'stopping') recovery.phase = 'taken';
  else if (recovery && !status && control.moves.normal.has(to) && !run.nodeState(to).node.terminal)
    recovery.phase = 'rejoined';
  if (to === lane.owner?.group.join.name) leave(control, lane, 'arrived');
  else enter(run, control, lane, to, event.from[0]);
}

function open(run: Run, control: SpecRouter, { from }: GroupOpen): void {
  const group = control.groupsBySource.get(from);
  const parent = run.nodeState(from).lane;
  if (!group || !parent) throw new Error(`"${from}" is the source of no group`);
  const visit = (control.groupRuns.get(group.id)?.visit ?? 0) + 1;
  const opened = new GroupRun(group, parent, visit, control.branches.of(group), run.worked);
  control.groupRuns.set(group.id, opened);
  if (group.timeout !== undefined) control.timedGroups.add(opened);
  control.departures.delete(parent);
  Object.assign(parent, { position: opened, outcome: undefined });
  for (const lane of opened.lanes) if (lane.branch) enter(run, control, lane, lane.branch.head, from);
}

function endBranch(run: Run, control: SpecRouter, event: BranchEnd): void {
  const lane = control.lane(event);
  if (!lane.owner) noteSetback(run, control);
  else if (event.status === 'failed')
    lane.owner.handledFailure ??= { culprit: event.culprit, reason: event.reason ?? '' };
  leave(control, lane, event.status);
}

function close(control: SpecRouter, run: GroupRun): void {
  control.dirtyGroups.delete(run);
  control.timedGroups.delete(run);
  control.departures.add(run.parent);
  if (run.stop?.outcome !== 'joined') return;
  run.parent.exports = joinExports(
    run.lanes.filter(({ state }) => state === 'arrived').map(({ exports }) => exports),
  );
}
