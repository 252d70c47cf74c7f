// Where a line of control goes next.
import prettyMilliseconds from 'pretty-ms';
import { messageOf } from '../../base/errors.js';
import type { Scope } from '../../graph/formula.js';
import {
  type Check,
  type Control,
  type Edge,
  type GraphNode,
  type NodeId,
  nodeOf,
} from '../../graph/model.js';
import type { EdgeSelected, GroupStop, RunError, RunEvent } from '../events.js';
import { type Trouble, recoverOrFail } from '../failures.js';
import type { GraphInstance, NodeState } from '../instance.js';
import type { Failure } from '../ports.js';
import { gatesBefore } from '../tasks/approval-check.js';
import { stopTask } from '../tasks/lifecycle.js';
import { type Halt, describeFailure } from '../tasks/task.js';
import type { Transition } from '../transition.js';
import { type Exports, noExports } from '../values/exports.js';
import { ask, buildEnvironment } from '../values/scope.js';
import {
  type Deadline,
  type Recovery,
  type Router,
  admitNext,
  checkLoop,
  describeExhaustion,
} from './router.js';
import {
  ControlState,
  type CycleRun,
  GroupRun,
  type Lane,
  type NodeOutcome,
  applyToControl,
} from './spec-state.js';

type Choice = Omit<EdgeSelected, 'type' | 'from' | 'group' | 'branch'>;

const priorityOf = ({ choice }: Edge): number =>
  typeof choice === 'object' ? (choice.priority ?? 0) : Number.MAX_SAFE_INTEGER;

/** Throws if a guard has no answer. */
function chooseEdge({ id, outgoing }: GraphNode, scope: Scope): Choice {
  const declined: NonNullable<Choice['declined']> = [];
  for (const { to, choice } of outgoing.toSorted((a, b) => priorityOf(a) - priorityOf(b))) {
    const earlier = declined.length > 0 ? { declined } : {};
    if (typeof choice !== 'object') return { to, route: choice ?? 'plain', ...earlier };
    const owner = `the edge from "${id}" to "${to}"`;
    if (!choice.guard) throw new Error(`the guard of ${owner} is not an expression that can be evaluated`);
    const { holds, trace } = ask(choice.guard, scope, owner);
    if (holds) return { to, route: 'guard', ...trace, ...earlier };
    declined.push({ to, ...trace });
  }
  throw new Error(`"${id}" has no edge to take`);
}

/** A loop around the lane's group is heeded at the join, where control is one line again. */
function exhaustionAt(
  transition: Transition,
  control: ControlState,
  lane: Lane,
  from: NodeId,
  to: NodeId,
): Choice | undefined {
  const cycle = control.cycleOf(from);
  if (!cycle?.members.has(to) || cycle.members.has(lane.owner?.group.source.name ?? '')) return undefined;
  const { maxIterations = Infinity, onExhausted } = cycle.loop;
  const isAtLimit = cycle.budget.passes >= maxIterations || (cycle.entries.get(to) ?? 0) >= maxIterations;
  const reason = describeExhaustion(transition, cycle.loop, cycle.budget, isAtLimit);
  return reason === undefined
    ? undefined
    : { to: onExhausted.name, route: 'on_exhausted', reason, culprit: from };
}

function isOutOfSteps(transition: Transition, control: ControlState, targets: readonly NodeId[]): boolean {
  const { maxSteps = Infinity } = control.plan;
  const steps = targets.filter((id) => !nodeOf(transition.instance.graph, id).terminal).length;
  if (control.recovery || control.steps + steps <= maxSteps) return false;
  recoverOrFail(transition, { cause: 'steps', reason: `the graph has used its ${maxSteps} steps` });
  return true;
}

function move(transition: Transition, control: ControlState, lane: Lane, from: NodeId, wanted: Choice): void {
  const choice = exhaustionAt(transition, control, lane, from, wanted.to) ?? wanted;
  const { to, route, reason, culprit, classification } = choice;
  const isArrival = to === lane.owner?.group.join.name;
  if (lane.branch && !isArrival && !lane.branch.members.has(to)) {
    return transition.emit({
      type: 'branch_end',
      ...lane.name,
      status: 'failed',
      reason,
      culprit,
      classification,
    });
  }
  const group = route === 'plain' ? control.groupsBySource.get(from) : undefined;
  const heads = group?.branches.map(({ name }) => name);
  if (isOutOfSteps(transition, control, heads ?? (isArrival ? [] : [to]))) return;
  if (group && heads) transition.emit({ type: 'group_open', group: group.id, from, heads });
  else transition.emit({ type: 'edge_selected', from: [from], ...choice, ...lane.name });
}

function leaveGroup(
  transition: Transition,
  control: ControlState,
  lane: Lane,
  { group, stop, handledFailure }: GroupRun,
): void {
  const choice: Choice =
    stop?.outcome === 'joined'
      ? { to: group.join.name, route: 'join' }
      : {
          to: group.onPartialFailure.name,
          route: 'on_partial_failure',
          reason: stop?.reason,
          culprit: handledFailure?.culprit,
        };
  move(transition, control, lane, group.source.name, choice);
}

/** Throws if a guard has no answer. */
function leaveNode(
  transition: Transition,
  control: ControlState,
  lane: Lane,
  nodeState: NodeState,
  { status, reason, isChecked }: NodeOutcome,
): void {
  const { id, routes, classification } = nodeState.node;
  const { scope } = buildEnvironment(transition.instance, { nodeState });
  const cycle = control.cycleOf(id);
  const isFailure = status !== 'succeeded' && status !== 'rejected' && status !== 'expired';
  if (cycle?.loop.evaluateAfter.name === id && !isFailure && !isChecked) {
    return checkLoop(transition, cycle.loop, cycle.budget.passes + 1, scope, lane.name);
  }
  if (status === 'succeeded') return move(transition, control, lane, id, chooseEdge(nodeState.node, scope));
  const kind = isFailure ? 'failed' : status;
  const to = routes[kind]?.name;
  if (to === undefined) throw new Error(describeFailure(id, kind, reason));
  const route = kind === 'failed' ? 'on_failure' : (`on_${kind}` as const);
  const more = isFailure ? { classification } : {};
  move(transition, control, lane, id, {
    to,
    route,
    reason: describeFailure(id, kind, reason),
    culprit: id,
    ...more,
  });
}

function depart(transition: Transition, control: ControlState, lane: Lane): void {
  const { position, outcome } = lane;
  if (transition.instance.record.error ?? control.findHalt(lane))
    return transition.emit({ type: 'branch_end', ...lane.name, status: 'stopped' });
  if (!position)
    return transition.emit({ type: 'edge_selected', from: [], to: control.plan.entry, route: 'entry' });
  if (position instanceof GroupRun) return leaveGroup(transition, control, lane, position);
  try {
    if (outcome) leaveNode(transition, control, lane, position, outcome);
  } catch (error) {
    recoverOrFail(transition, { cause: 'guard', reason: messageOf(error) });
  }
}

// When a parallel group has joined or failed.

function stopGroup(
  transition: Transition,
  groupRun: GroupRun,
  outcome: GroupStop['outcome'],
  reason: string,
  cause?: NodeId,
): void {
  transition.emit({
    type: 'group_stop',
    group: groupRun.group.id,
    outcome,
    reason,
    causes: cause ? [cause] : [],
  });
  const groups = [groupRun];
  for (const { lanes } of groups) {
    for (const { position } of lanes.filter(({ state }) => state === 'running')) {
      if (position instanceof GroupRun) groups.push(position);
      else if (position) {
        const task = transition.run.tasks.find(position.node.id);
        if (task) stopTask(transition, task, { reason });
      }
    }
  }
}

function advanceGroup(transition: Transition, control: ControlState, groupRun: GroupRun): void {
  const { group, counts, lanes, stop, parent, lastNode } = groupRun;
  const { need } = nodeOf(transition.instance.graph, group.join.name).trigger;
  const needed = need === 'all' ? lanes.length : need;
  if (!stop && counts.arrived >= needed) {
    const reason = `"${group.join.name}" has the branches that it needs`;
    return stopGroup(transition, groupRun, 'joined', reason, lastNode);
  }
  if (!stop && lanes.length - counts.failed < needed) {
    const reason = `the group "${group.id}" failed, as ${groupRun.handledFailure?.reason}`;
    return stopGroup(transition, groupRun, 'failed', reason, lastNode);
  }
  if (counts.running > 0) return control.dirtyGroups.delete(groupRun);
  // What a failed group would keep depends on timing, so it keeps nothing.
  const kept = stop?.outcome === 'joined' ? lanes.filter(({ state }) => state === 'arrived') : [];
  transition.emit({
    type: 'group_close',
    group: group.id,
    keep: kept.flatMap(({ scopes }) => scopes.slice(-1)),
    into: parent.scopes.at(-1),
  });
}

// Graph-wide recovery.

function recoveryTarget({ plan }: ControlState, cause: Trouble['cause']): string | undefined {
  return (cause === 'signal' ? plan.onCancel : plan.onError)?.name;
}

function canRecover(control: ControlState, cause: Trouble['cause']): boolean {
  const target = recoveryTarget(control, cause);
  const node = control.main.nodeState?.node;
  const isThere = node !== undefined && (node.terminal !== undefined || node.id === target);
  return target !== undefined && !control.recovery && !isThere;
}

/** Once all work has stopped. Says whether there was a route to take. */
function takeRecovery(transition: Transition, control: ControlState): boolean {
  const { recovery } = control;
  const to =
    recovery?.phase === 'stopping' && !transition.instance.record.error
      ? recoveryTarget(control, recovery.cause)
      : undefined;
  if (!recovery || to === undefined) return false;
  const from = control.main.nodeId;
  transition.emit({
    type: 'edge_selected',
    from: from ? [from] : [],
    to,
    route: recovery.route,
    reason: recovery.reason,
    culprit: from,
  });
  return true;
}

// What reaching a terminal means, and the evaluation checks that follow.

type Verdict = Pick<RunError, 'status' | 'reason' | 'node'>;

function findStandingRejection(instance: GraphInstance): Verdict | undefined {
  for (const { node } of instance.record.decisions.toReversed()) {
    const { status, reason = '' } = instance.record.node(node);
    if (status === 'rejected' || status === 'expired')
      return { status, node, reason: describeFailure(node, status, reason) };
  }
  return undefined;
}

function reachVerdict(
  instance: GraphInstance,
  { main, status = 'failed', handledFailure, recovery }: ControlState,
): Verdict | undefined {
  const end = main.nodeState?.node;
  if (!end?.terminal) return { status: 'failed', reason: 'deadlock: control stopped short of a terminal' };
  const { outcome, stated } = end.terminal;
  const rejection = stated && outcome === 'success' ? undefined : findStandingRejection(instance);
  if (rejection || (outcome !== 'failure' && recovery?.phase !== 'taken')) return rejection;
  return {
    status,
    node: handledFailure?.node ?? undefined,
    reason: `${handledFailure ? `${handledFailure.reason}, and ` : ''}the run ended at "${end.id}"`,
  };
}

function evaluate(transition: Transition, { scope, target, metric, expect }: Check): void {
  const check = { type: 'evaluation', scope, target, metric } as const;
  if (!expect) return transition.emit({ ...check, holds: null });
  try {
    const { holds, trace } = ask(
      expect,
      buildEnvironment(transition.instance).scope,
      `the check "${metric}"`,
    );
    transition.emit({ ...check, holds, ...trace });
  } catch (error) {
    transition.emit({ ...check, holds: false, guard: expect.text, reason: messageOf(error) });
  }
}

/** Says whether there was a step left to take. */
function advanceEnding(transition: Transition, control: ControlState): boolean {
  const { record } = transition.instance;
  if (takeRecovery(transition, control)) return true;
  const verdict = record.error ? undefined : reachVerdict(transition.instance, control);
  const check = control.plan.checks[record.evaluations.length];
  const broken = record.error || check ? undefined : record.evaluations.find(({ holds }) => holds === false);
  if (verdict) transition.emit({ type: 'error', cause: 'terminal', ...verdict });
  else if (check) evaluate(transition, check);
  else if (broken) {
    const reason = broken.reason ?? `the check "${broken.metric}" does not hold: ${broken.guard}`;
    transition.emit({ type: 'error', status: 'failed', cause: 'check', reason });
  }
  return (verdict ?? check ?? broken) !== undefined;
}

export class SpecRouter implements Router {
  /** A node that does not run was simply not visited. */
  readonly statusWhenHalted = 'skipped';
  readonly reopensAfterSignal = false;
  private readonly control: ControlState;

  constructor(
    private readonly instance: GraphInstance,
    plan: Control,
  ) {
    this.control = new ControlState(instance.graph, plan);
  }

  apply(event: RunEvent): void {
    applyToControl(this.instance, this.control, event);
  }

  settleGroups(transition: Transition): boolean {
    const groupRun = this.control.dirtyGroups.first;
    if (groupRun) advanceGroup(transition, this.control, groupRun);
    return groupRun !== undefined;
  }

  advance(transition: Transition): boolean {
    const lane = this.control.departures.first;
    if (!lane) return admitNext(transition);
    depart(transition, this.control, lane);
    return true;
  }

  recover(transition: Transition, trouble: Trouble): boolean {
    if (!canRecover(this.control, trouble.cause)) return false;
    const route = trouble.cause === 'signal' ? 'on_cancel' : 'on_unhandled_error';
    transition.emit({ type: 'recovery_begin', route, ...trouble });
    return true;
  }

  conclude(transition: Transition): boolean {
    return advanceEnding(transition, this.control);
  }

  *deadlines(transition: Transition, onlyNew: boolean): Iterable<Deadline> {
    const { timedGroups } = this.control;
    for (const groupRun of onlyNew ? timedGroups.takeNew() : timedGroups) {
      const { id, timeout = 0 } = groupRun.group;
      const reason = `the group "${id}" timed out after ${prettyMilliseconds(timeout)}`;
      yield { at: groupRun.since + timeout, expire: () => stopGroup(transition, groupRun, 'failed', reason) };
    }
  }

  get hasDeadlines(): boolean {
    return this.control.timedGroups.size > 0;
  }

  get recovery(): Recovery | undefined {
    return this.control.recovery;
  }

  get handledFailure(): Failure | undefined {
    return this.control.handledFailure;
  }

  inheritedExports(nodeState: NodeState): Exports {
    return this.control.lanes.get(nodeState)?.exports ?? noExports;
  }

  loopsAround({ node }: NodeState): CycleRun[] {
    const cycle = this.control.cycleOf(node.id);
    return cycle ? [cycle] : [];
  }

  iteration({ node }: NodeState): number | undefined {
    const cycle = this.control.cycleOf(node.id);
    return cycle && cycle.budget.passes + 1;
  }

  visitKey(nodeState: NodeState): number[] {
    return [this.control.entries.get(nodeState) ?? 0];
  }

  scopes(nodeState: NodeState): readonly string[] | undefined {
    return this.control.lanes.get(nodeState)?.scopes;
  }

  /** A lane visits one node at a time, so its writes merge in the order in which they are made. */
  readonly writeOrder = () => [];
  /** The lane takes the node's `on_failure` route, or else graph-wide recovery. */
  readonly handlesFailure = () => true;

  findHalt(nodeState: NodeState): Halt | undefined {
    const lane = this.control.lanes.get(nodeState);
    return lane && this.control.findHalt(lane);
  }

  get canReopen(): boolean {
    return this.control.resumePoint !== undefined;
  }

  get writesKept(): number | undefined {
    return this.control.resumePoint?.writes;
  }

  nodesToReopen(): NodeState[] {
    const { entries, resumePoint } = this.control;
    const visitedSince = new Set(resumePoint?.visited);
    return [...this.instance.nodeStates.values()].filter((one) => !entries.has(one) || visitedSince.has(one));
  }

  isWindingDown(nodeState: NodeState): boolean {
    const { resumePoint } = this.control;
    return resumePoint !== undefined && resumePoint.position !== nodeState;
  }

  gatesBeforeByRoute(nodeState: NodeState): NodeId[] {
    return gatesBefore(this.instance, nodeState);
  }
}
