// Lines of control: the run's main line, and one for each branch of each group that is open.
import { TimedSet, WorkQueue } from '../../base/collections.js';
import { hopefulNodes } from '../../graph/behind.js';
import { type Branch, Branches } from '../../graph/control/branches.js';
import { Moves } from '../../graph/control/moves.js';
import type { Control, Cycle, Graph, Group, NodeId } from '../../graph/model.js';
import type {
  BranchEnd,
  EdgeSelected,
  ExceptionalRoute,
  GroupOpen,
  GroupStop,
  InBranch,
  NodeStatus,
  RunError,
  RunEvent,
  RunReopen,
} from '../events.js';
import type { GraphInstance, NodeState } from '../instance.js';
import type { Failure } from '../ports.js';
import type { Halt } from '../tasks/task.js';
import { type Exports, joinExports, noExports } from '../values/exports.js';
import type { Recovery } from './router.js';
import { BudgetUsage, call } from './tokens.js';

/** How the node at which a lane stands has ended. */
export interface NodeOutcome {
  status: NodeStatus;
  reason: string;
  /** Its loop's `exit_when` has been asked since. */
  isChecked?: boolean;
}

export class Lane {
  state: 'running' | 'arrived' | 'failed' | 'stopped' = 'running';
  position?: NodeState | GroupRun;
  outcome?: NodeOutcome;
  exports: Exports;
  /** Where its writes are held, and those of the lanes around it, outermost first. */
  readonly scopes: readonly string[];

  /** The main line has neither. */
  constructor(
    readonly owner?: GroupRun,
    readonly branch?: Branch,
  ) {
    this.exports = owner?.parent.exports ?? noExports;
    this.scopes =
      owner && branch ? [...owner.parent.scopes, `${owner.group.id}/${owner.visit}/${branch.head}`] : [];
  }

  /** The node at which the lane stands, unless it stands at a group or has yet to start. */
  get nodeState(): NodeState | undefined {
    return this.position instanceof GroupRun ? undefined : this.position;
  }

  /** The id of that node, or of the source of the group at which the lane stands. */
  get nodeId(): NodeId | undefined {
    return this.position instanceof GroupRun ? this.position.group.source.name : this.position?.node.id;
  }

  get name(): InBranch {
    return { group: this.owner?.group.id, branch: this.branch?.index };
  }
}

/** One visit to a parallel group. */
export class GroupRun {
  readonly lanes: Lane[];
  readonly counts = { running: 0, arrived: 0, failed: 0, stopped: 0 };
  stop?: GroupStop;
  /** The first branch to fail. */
  handledFailure?: { culprit?: NodeId; reason: string };
  /** The node at which a branch most recently arrived or failed. */
  lastNode?: NodeId;

  constructor(
    readonly group: Group,
    readonly parent: Lane,
    readonly visit: number,
    branches: readonly Branch[],
    /** The run's working time when it opened. */
    public since: number,
  ) {
    this.lanes = branches.map((branch) => new Lane(this, branch));
    this.counts.running = branches.length;
  }

  move(lane: Lane, state: Lane['state']): void {
    this.counts[lane.state]--;
    this.counts[state]++;
    lane.state = state;
    if (state !== 'arrived' && state !== 'failed') return;
    this.lastNode = lane.position instanceof GroupRun ? lane.position.lastNode : lane.position?.node.id;
  }
}

/** What a loop formed by routes has used since control entered it. Its passes are its checks that were false. */
export class CycleRun {
  budget = new BudgetUsage();
  entries = new Map<NodeId, number>();
  readonly members: ReadonlySet<NodeId>;

  constructor(readonly loop: Cycle) {
    this.members = new Set(loop.members.map(({ name }) => name));
  }
}

/** The things about a run that exceptional routes change. */
interface Course {
  recovery?: Recovery;
  /** Of the last exceptional route. */
  status?: RunError['status'];
  handledFailure?: Failure;
}

/** Where the main line stood when it failed or was stopped, for a resume to go back to. */
export interface ResumePoint extends Pick<Lane, 'position' | 'outcome' | 'exports'> {
  course: Course;
  writes: number;
  /** The nodes that control has come to for the first time since. */
  visited: NodeState[];
}

/** Where routed control stands. */
export class ControlState implements Course {
  readonly main = new Lane();
  steps = 0;
  recovery: Course['recovery'];
  status: Course['status'];
  handledFailure: Course['handledFailure'];
  resumePoint?: ResumePoint;
  /** For each node, the lane that came to it last, and how often any has. */
  readonly lanes = new Map<NodeState, Lane>();
  readonly entries = new Map<NodeState, number>();

  /** Lanes whose node or group has ended, and that have yet to move on. */
  readonly departures = new WorkQueue<Lane>();
  /** Groups in which a lane has ended. */
  readonly dirtyGroups = new WorkQueue<GroupRun>();
  /** Each group's latest visit. */
  readonly groupRuns = new Map<string, GroupRun>();
  readonly timedGroups = new TimedSet<GroupRun>();

  readonly moves: Moves;
  readonly branches: Branches;
  readonly groupsBySource: ReadonlyMap<NodeId, Group>;
  /** The nodes from which edges lead to a terminal that is no failure. */
  readonly hopeful: ReadonlySet<NodeId>;
  private readonly cycles = new Map<NodeId, CycleRun>();

  constructor(
    graph: Graph,
    readonly plan: Control,
  ) {
    this.moves = new Moves(graph, plan);
    this.branches = new Branches(plan, this.moves);
    this.groupsBySource = new Map(plan.groups.map((group) => [group.source.name, group]));
    for (const cycle of plan.cycles.map((loop) => new CycleRun(loop)))
      for (const id of cycle.members) this.cycles.set(id, cycle);
    this.hopeful = hopefulNodes(graph);
  }

  cycleOf(id: NodeId): CycleRun | undefined {
    return this.cycles.get(id);
  }

  groupRun(id: string): GroupRun {
    const groupRun = this.groupRuns.get(id);
    if (!groupRun) throw new Error(`the group "${id}" has not been entered`);
    return groupRun;
  }

  lane({ group, branch = 0 }: InBranch): Lane {
    return (group === undefined ? undefined : this.groupRun(group).lanes[branch]) ?? this.main;
  }

  /** Why the lane's work is no longer wanted, if it is not. */
  findHalt(lane: Lane): Halt | undefined {
    if (this.recovery?.phase === 'stopping')
      return { reason: this.recovery.reason, signal: this.recovery.signal };
    for (let owner = lane.owner; owner; owner = owner.parent.owner)
      if (owner.stop) return { reason: owner.stop.reason };
    return undefined;
  }
}

// Going back, on a resume, to where control failed or was stopped.

/** A failure on the way to a failure terminal is not the one to go back to. */
export function markResumePoint(instance: GraphInstance, control: ControlState): void {
  const { position, outcome, exports } = control.main;
  const at = control.main.nodeId;
  if (at !== undefined && !control.hopeful.has(at) && control.status !== undefined) return;
  const { recovery, status, handledFailure } = control;
  const course = {
    recovery: recovery?.phase === 'stopping' ? undefined : recovery && { ...recovery },
    status,
    handledFailure,
  };
  instance.run.windDownNumber++;
  control.resumePoint = {
    position,
    outcome,
    exports,
    course,
    writes: instance.record.state.writeCount,
    visited: [],
  };
}

/** A node that had succeeded is only left again. Any other runs again, as the same visit. */
function reviveAt(instance: GraphInstance, control: ControlState, lane: Lane, nodeState: NodeState): void {
  control.lanes.set(nodeState, lane);
  if (['succeeded', 'rejected', 'expired'].includes(lane.outcome?.status ?? ''))
    return control.departures.add(lane);
  if (lane.outcome?.status !== 'skipped') lane.exports = nodeState.inherited;
  lane.outcome = undefined;
  if (nodeState.phase !== 'active') call(instance, nodeState);
}

export function returnToResumePoint(
  instance: GraphInstance,
  control: ControlState,
  { fresh_time: hasFreshTime }: RunReopen,
): void {
  if (!control.resumePoint) return;
  const { position, outcome, exports, course } = control.resumePoint;
  control.recovery = course.recovery;
  control.status = course.status;
  control.handledFailure = course.handledFailure;
  control.resumePoint = undefined;
  const { main } = control;
  main.position = position;
  main.outcome = outcome;
  main.exports = exports;
  main.state = 'running';
  const lanes = [main];
  for (const lane of lanes) {
    const at = lane.position;
    if (at && !(at instanceof GroupRun)) reviveAt(instance, control, lane, at);
    else if (!at || at.stop?.outcome === 'joined') control.departures.add(lane);
    else {
      at.stop = undefined;
      at.handledFailure = undefined;
      at.since = hasFreshTime ? 0 : instance.run.worked;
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

// What each event does to routed control.

const statusOfRoute: Partial<Record<string, RunError['status']>> = {
  on_failure: 'failed',
  on_partial_failure: 'failed',
  on_unhandled_error: 'failed',
  on_rejected: 'rejected',
  on_expired: 'expired',
  on_exhausted: 'exhausted',
  on_cancel: 'cancelled',
} satisfies Record<ExceptionalRoute, RunError['status']>;

export function applyToControl(instance: GraphInstance, control: ControlState, event: RunEvent): void {
  switch (event.type) {
    case 'run_start':
      return control.departures.add(control.main);
    case 'node_start':
      // What a side effect on the way out has done, going back would not undo.
      if (!event.role && instance.nodeState(event.node).node.sideEffects.length > 0)
        control.resumePoint = undefined;
      return;
    case 'node_end':
    case 'node_skip':
      if (event.role) return;
      return endVisit(control, instance.nodeState(event.node), {
        status: event.status,
        reason: event.reason ?? '',
      });
    case 'edge_selected':
      return follow(instance, control, event);
    case 'group_open':
      return open(instance, control, event);
    case 'group_stop':
      control.groupRun(event.group).stop = event;
      return void control.timedGroups.delete(control.groupRun(event.group));
    case 'branch_end':
      return endBranch(instance, control, event);
    case 'group_close':
      return close(control, control.groupRun(event.group));
    case 'loop_check': {
      const { outcome, nodeState } = control.lane(event);
      const budget = nodeState && control.cycleOf(nodeState.node.id)?.budget;
      if (outcome) outcome.isChecked = true;
      if (budget && !event.holds) budget.passes++;
      return budget?.noteCheck(event);
    }
    case 'recovery_begin':
      control.recovery = { ...event, phase: 'stopping' };
      instance.pendingStop = { reason: event.reason, signal: event.signal };
      instance.run.beyondResuming ||= event.cause === 'steps';
      return;
    case 'run_reopen':
      return event.only_doubts ? undefined : returnToResumePoint(instance, control, event);
    default:
  }
}

function endVisit(control: ControlState, nodeState: NodeState, outcome: NonNullable<Lane['outcome']>): void {
  const lane = control.lanes.get(nodeState);
  if (lane?.position !== nodeState || lane.state !== 'running' || lane.outcome) return;
  if (outcome.status === 'succeeded' && control.resumePoint?.position === nodeState)
    control.resumePoint = undefined;
  lane.outcome = outcome;
  lane.exports = nodeState.exports;
  if (!nodeState.node.terminal || outcome.status !== 'succeeded') control.departures.add(lane);
}

function enter(
  instance: GraphInstance,
  control: ControlState,
  lane: Lane,
  to: NodeId,
  from: NodeId | undefined,
): void {
  const nodeState = instance.nodeState(to);
  const cycle = control.cycleOf(to);
  if (cycle && !cycle.members.has(from ?? '')) {
    cycle.budget = new BudgetUsage(instance.run.worked);
    cycle.entries.clear();
  }
  cycle?.entries.set(to, (cycle.entries.get(to) ?? 0) + 1);
  if (!nodeState.node.terminal) control.steps++;
  const entries = control.entries.get(nodeState) ?? 0;
  if (entries === 0) control.resumePoint?.visited.push(nodeState);
  control.entries.set(nodeState, entries + 1);
  control.lanes.set(nodeState, lane);
  lane.position = nodeState;
  lane.outcome = undefined;
  lane.state = 'running';
  call(instance, nodeState);
}

function leave(control: ControlState, lane: Lane, state: Lane['state']): void {
  control.departures.delete(lane);
  if (!lane.owner) return void (lane.state = state);
  lane.owner.move(lane, state);
  control.dirtyGroups.add(lane.owner);
}

function exportsWithin({ exports, position }: Lane): Exports {
  return joinExports([exports, ...(position instanceof GroupRun ? position.lanes.map(exportsWithin) : [])]);
}

function follow(instance: GraphInstance, control: ControlState, event: EdgeSelected): void {
  const { route, to, culprit, reason = '' } = event;
  const lane = control.lane(event);
  const status = statusOfRoute[route ?? ''];
  const { recovery } = control;
  control.departures.delete(lane);
  if (!lane.owner && (route === 'on_failure' || route === 'on_partial_failure'))
    markResumePoint(instance, control);
  // What tidies up after a group that did not join needs what its branches exported.
  if (status && lane.position instanceof GroupRun) lane.exports = exportsWithin(lane);
  if (status) {
    control.status = status;
    control.handledFailure = { node: culprit ?? null, reason };
  }
  if (recovery?.phase === 'stopping') recovery.phase = 'taken';
  else if (recovery && !status && control.moves.normal.has(to) && !instance.nodeState(to).node.terminal)
    recovery.phase = 'rejoined';
  if (to === lane.owner?.group.join.name) leave(control, lane, 'arrived');
  else enter(instance, control, lane, to, event.from[0]);
}

function open(instance: GraphInstance, control: ControlState, { from }: GroupOpen): void {
  const group = control.groupsBySource.get(from);
  const parent = control.lanes.get(instance.nodeState(from));
  if (!group || !parent) throw new Error(`"${from}" is the source of no group`);
  const visit = (control.groupRuns.get(group.id)?.visit ?? 0) + 1;
  const opened = new GroupRun(group, parent, visit, control.branches.of(group), instance.run.worked);
  control.groupRuns.set(group.id, opened);
  if (group.timeout !== undefined) control.timedGroups.add(opened);
  control.departures.delete(parent);
  parent.position = opened;
  parent.outcome = undefined;
  for (const lane of opened.lanes) if (lane.branch) enter(instance, control, lane, lane.branch.head, from);
}

function endBranch(instance: GraphInstance, control: ControlState, event: BranchEnd): void {
  const lane = control.lane(event);
  if (!lane.owner) markResumePoint(instance, control);
  else if (event.status === 'failed')
    lane.owner.handledFailure ??= { culprit: event.culprit, reason: event.reason ?? '' };
  leave(control, lane, event.status);
}

function close(control: ControlState, groupRun: GroupRun): void {
  control.dirtyGroups.delete(groupRun);
  control.timedGroups.delete(groupRun);
  control.departures.add(groupRun.parent);
  if (groupRun.stop?.outcome !== 'joined') return;
  groupRun.parent.exports = joinExports(
    groupRun.lanes.filter(({ state }) => state === 'arrived').map(({ exports }) => exports),
  );
}
