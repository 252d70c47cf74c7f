// Where a line of control goes next.
import { messageOf } from '../../base/errors.js';
import type { Scope } from '../../graph/formula.js';
import { type Check, type Edge, type GraphNode, type NodeId, nodeOf } from '../../graph/model.js';
import type { EdgeSelected, GroupStop, RecoveryBegin, RunError } from '../events.js';
import { endForContained } from '../failures.js';
import { NodeState } from '../instance.js';
import type { Run } from '../run.js';
import { stopTask } from '../tasks/lifecycle.js';
import { describeFailure } from '../tasks/task.js';
import type { Transition } from '../transition.js';
import { ask, environmentOf } from '../values/scope.js';
import { checkLoop, exhaustionOf } from './router.js';
import type { GroupRun, Lane, NodeOutcome, SpecRouter } from './spec-state.js';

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
  control: SpecRouter,
  lane: Lane,
  from: NodeId,
  to: NodeId,
): Choice | undefined {
  const run = control.cycleOf(from);
  if (!run?.members.has(to) || run.members.has(lane.owner?.group.source.name ?? '')) return undefined;
  const { maxIterations = Infinity, onExhausted } = run.cycle;
  const isAtLimit = run.spending.passes >= maxIterations || (run.entries.get(to) ?? 0) >= maxIterations;
  const reason = exhaustionOf(transition, run.cycle, run.spending, isAtLimit);
  return reason === undefined
    ? undefined
    : { to: onExhausted.name, route: 'on_exhausted', reason, culprit: from };
}

function isOutOfSteps(transition: Transition, control: SpecRouter, targets: readonly NodeId[]): boolean {
  const { maxSteps = Infinity } = control.plan;
  const steps = targets.filter((id) => !nodeOf(transition.run.graph, id).terminal).length;
  if (control.recovery || control.steps + steps <= maxSteps) return false;
  recoverOrFail(transition, { cause: 'steps', reason: `the graph has used its ${maxSteps} steps` });
  return true;
}

function move(transition: Transition, control: SpecRouter, lane: Lane, from: NodeId, wanted: Choice): void {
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
  control: SpecRouter,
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
  control: SpecRouter,
  lane: Lane,
  nodeState: NodeState,
  { status, reason, isChecked }: NodeOutcome,
): void {
  const { id, routes, classification } = nodeState.node;
  const { scope } = environmentOf(transition.run, { nodeState });
  const loop = control.cycleOf(id);
  const isFailure = status !== 'succeeded' && status !== 'rejected' && status !== 'expired';
  if (loop?.cycle.evaluateAfter.name === id && !isFailure && !isChecked) {
    return checkLoop(transition, loop.cycle, loop.spending.passes + 1, scope, lane.name);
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

export function depart(transition: Transition, control: SpecRouter, lane: Lane): void {
  const { position, outcome } = lane;
  if (transition.run.record.error ?? control.haltOf(lane))
    return transition.emit({ type: 'branch_end', ...lane.name, status: 'stopped' });
  if (!position)
    return transition.emit({ type: 'edge_selected', from: [], to: control.plan.entry, route: 'entry' });
  if (!(position instanceof NodeState)) return leaveGroup(transition, control, lane, position);
  try {
    if (outcome) leaveNode(transition, control, lane, position, outcome);
  } catch (error) {
    recoverOrFail(transition, { cause: 'guard', reason: messageOf(error) });
  }
}

// When a parallel group has joined or failed.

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
  if (!stop && counts.arrived >= needed) {
    const reason = `"${group.join.name}" has the branches that it needs`;
    return stopGroup(transition, run, 'joined', reason, lastNode);
  }
  if (!stop && lanes.length - counts.failed < needed) {
    const reason = `the group "${group.id}" failed, as ${run.handledFailure?.reason}`;
    return stopGroup(transition, run, 'failed', reason, lastNode);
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

// Graph-wide recovery.

type Trouble = Pick<RecoveryBegin, 'cause' | 'reason' | 'signal'>;

function targetOf({ plan }: SpecRouter, cause: Trouble['cause']): string | undefined {
  return (cause === 'signal' ? plan.onCancel : plan.onError)?.name;
}

function canRecover(control: SpecRouter, cause: Trouble['cause']): boolean {
  const target = targetOf(control, cause);
  const { position } = control.main;
  const isThere =
    position instanceof NodeState && (position.node.terminal !== undefined || position.node.id === target);
  return target !== undefined && !control.recovery && !isThere;
}

/** Takes the graph's route for such trouble if it has one to take, and otherwise ends the run. */
export function recoverOrFail(transition: Transition, trouble: Trouble): void {
  const { control, record } = transition.run;
  const isSignal = trouble.cause === 'signal';
  if (control && !record.error && canRecover(control, trouble.cause)) {
    transition.emit({
      type: 'recovery_begin',
      route: isSignal ? 'on_cancel' : 'on_unhandled_error',
      ...trouble,
    });
  } else {
    // A refusal keeps the run's status, as it would have with `fail_fast`, or nothing would ever undo its work.
    if (isSignal && record.contained.some(({ status }) => status !== 'failed')) endForContained(transition);
    transition.emit({ type: 'error', status: isSignal ? 'cancelled' : 'failed', ...trouble });
  }
}

/** Once all work has stopped. Says whether there was a route to take. */
export function takeRecovery(transition: Transition, control: SpecRouter): boolean {
  const { recovery } = control;
  const to =
    recovery?.phase === 'stopping' && !transition.run.record.error
      ? targetOf(control, recovery.cause)
      : undefined;
  if (!recovery || to === undefined) return false;
  const { position } = control.main;
  const from = position instanceof NodeState ? position.node.id : position?.group.source.name;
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

function standingRefusal(run: Run): Verdict | undefined {
  for (const { node } of run.record.decisions.toReversed()) {
    const { status, reason = '' } = run.record.node(node);
    if (status === 'rejected' || status === 'expired')
      return { status, node, reason: describeFailure(node, status, reason) };
  }
  return undefined;
}

function verdictOf(
  run: Run,
  { main, status = 'failed', handledFailure, recovery }: SpecRouter,
): Verdict | undefined {
  const end = main.position instanceof NodeState ? main.position.node : undefined;
  if (!end?.terminal) return { status: 'failed', reason: 'deadlock: control stopped short of a terminal' };
  const { outcome, stated } = end.terminal;
  const refusal = stated && outcome === 'success' ? undefined : standingRefusal(run);
  if (refusal || (outcome !== 'failure' && recovery?.phase !== 'taken')) return refusal;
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
    const { holds, trace } = ask(expect, environmentOf(transition.run).scope, `the check "${metric}"`);
    transition.emit({ ...check, holds, ...trace });
  } catch (error) {
    transition.emit({ ...check, holds: false, guard: expect.text, reason: messageOf(error) });
  }
}

/** Says whether there was a step left to take. */
export function advanceEnding(transition: Transition, control: SpecRouter): boolean {
  const { record } = transition.run;
  if (takeRecovery(transition, control)) return true;
  const verdict = record.error ? undefined : verdictOf(transition.run, control);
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
