// Where a line of control goes next.
import { messageOf } from '../../base/errors.js';
import { describeFailure } from '../task-name.js';
import type { Scope } from '../../graph/formula.js';
import { type Edge, type GraphNode, type NodeId, nodeOf } from '../../graph/model.js';
import type { EdgeSelected } from '../events.js';
import { NodeState } from '../flows/flow.js';
import { checkLoop, exhaustionOf } from '../flows/repetition.js';
import type { Transition } from '../step.js';
import { ask } from '../values/guards.js';
import { environmentOf } from '../values/scope.js';
import type { SpecRouter } from './control-run.js';
import type { GroupRun, Lane, NodeOutcome } from './lanes.js';
import { recoverOrFail } from './recovery.js';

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
