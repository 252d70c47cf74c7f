// The steps between the end of a run's work and its result. Each is taken only when nothing is under way.
import { messageOf } from '../base/errors.js';
import type { Json, JsonObject } from '../base/json.js';
import { quotedList } from '../base/text.js';
import type { NodeEnd, NodeSkip } from './events.js';
import { type Compensable, canContain, endForContained, exportsForUndoing } from './failures.js';
import type { NodeState } from './instance.js';
import { advanceEnding } from './routing/spec.js';
import type { Run } from './run.js';
import { beginLook, owesLookAfterWork } from './tasks/approval-check.js';
import { block, isSaved, startAttempt } from './tasks/lifecycle.js';
import { Task, describeFailure, haltFor, labelOf } from './tasks/task.js';
import type { Transition } from './transition.js';
import { ask, environmentOf, valueOf } from './values/scope.js';

const undoneEndings = new Set(['failed', 'rejected', 'expired', 'exhausted']);

/** Nothing is undone because a checkpoint, a look or a tidy-up failed, or while nobody knows what happened. */
export function owesCompensation({ record: { error }, cleanup }: Run): boolean {
  if (!error || !undoneEndings.has(error.status) || ['checkpoint', 'look', 'doubt'].includes(error.cause))
    return false;
  return cleanup.compensable.size > cleanup.skipped.size && !cleanup.hasSucceeded;
}

/** What comes of the compensation if its `when` does not let it run. */
function skipOf(run: Run, undone: Compensable): NodeSkip | NodeEnd | undefined {
  const { name, nodeState, item, result: ownResult } = undone;
  const node = nodeState.node.compensation;
  if (!node?.when) return undefined;
  const evalContext = {
    nodeState,
    node,
    item,
    index: name.item,
    ownResult,
    exports: exportsForUndoing(run, undone),
  };
  try {
    const { holds } = ask(node.when, environmentOf(run, evalContext).scope, `"${labelOf(name)}"`);
    const reason = `its condition was false: ${node.when.text.trim()}`;
    return holds ? undefined : { type: 'node_skip', ...name, status: 'skipped', reason, causes: [] };
  } catch (error) {
    return { type: 'node_end', ...name, status: 'failed', reason: messageOf(error), latency_ms: 0 };
  }
}

function compensate(transition: Transition): boolean {
  const { cleanup } = transition.run;
  if (cleanup.isHurried || !owesCompensation(transition.run)) return false;
  cleanup.remaining ??= [...cleanup.compensable.values()].filter(
    ({ name }) => !cleanup.skipped.has(labelOf(name)),
  );
  const newest = cleanup.remaining.pop();
  if (!newest) return false;
  const skip = skipOf(transition.run, newest);
  if (skip) transition.emit(skip);
  else startAttempt(transition, new Task(newest.name, newest.nodeState));
  return true;
}

function callHandlers(transition: Transition): boolean {
  const routes = transition.run.cleanup.isHurried ? [] : [...transition.run.cleanup.routes];
  for (const [to, { route, node, reason }] of routes) {
    transition.emit({
      type: 'edge_selected',
      from: node ? [node] : [],
      to,
      route,
      reason,
      culprit: node ?? undefined,
    });
  }
  return routes.length > 0;
}

function skipUncalled(transition: Transition, unsettled: NodeState[]): boolean {
  const nodeStates = unsettled.filter(({ node }) => !['dependencies', 'finally'].includes(node.trigger.kind));
  for (const { node } of nodeStates) {
    const reason = node.trigger.kind === 'handler' ? 'nothing routed to it' : 'control never came to it';
    transition.emit({ type: 'node_skip', node: node.id, status: 'skipped', reason, causes: [] });
  }
  return nodeStates.length > 0;
}

function giveUpOn(transition: Transition, nodeStates: NodeState[]): boolean {
  const { error } = transition.run.record;
  if (error) {
    for (const nodeState of nodeStates)
      block(transition, nodeState, transition.run.heldBack.get(nodeState) ?? haltFor(error));
  } else if (nodeStates.length > 0) {
    const reason = `deadlock: nothing is running, and ${quotedList(nodeStates.map(({ node }) => node.id))} can never be ready`;
    transition.emit({ type: 'error', status: 'failed', cause: 'deadlock', reason });
  }
  return nodeStates.length > 0;
}

function callFinally(transition: Transition): boolean {
  const to = transition.run.graph.finally.find((id) => transition.run.nodeState(id).phase === 'unready');
  if (to !== undefined) transition.emit({ type: 'edge_selected', from: [], to, route: 'finally' });
  return to !== undefined;
}

/** Says whether there was a step left to take. */
export function windDown(transition: Transition): boolean {
  const { run } = transition;
  if (endForContained(transition)) return true;
  if (
    (run.control && advanceEnding(transition, run.control)) ||
    compensate(transition) ||
    callHandlers(transition)
  )
    return true;
  const unsettled = [...run.nodeStates.values()].filter(({ phase }) => phase !== 'settled');
  const beforeFinally = unsettled.filter(({ stage }) => stage !== 'finally');
  return (
    skipUncalled(transition, unsettled) ||
    giveUpOn(transition, beforeFinally) ||
    callFinally(transition) ||
    giveUpOn(transition, unsettled)
  );
}

// How a run ends, or suspends.

/** `loop` is the one whose exit this failure has stopped. */
export function reportFailure(transition: Transition, nodeState: NodeState, loop?: string): void {
  const {
    node: { id: node },
    failure,
  } = nodeState;
  const contained = canContain(transition.run, nodeState) || undefined;
  const status = failure?.status === 'rejected' || failure?.status === 'expired' ? failure.status : 'failed';
  transition.emit({
    type: 'error',
    status,
    cause: 'node',
    node,
    // An expired gate ends its loop, whether or not it ends the run.
    loop: loop ?? (contained && nodeState.loop?.loop.id),
    contained,
    reason: describeFailure(node, status, failure?.reason ?? ''),
  });
}

/** Whether nothing can happen until a person decides. What a renewal holds back is waiting for one too. */
export function onlyPeopleAreAwaited(run: Run): boolean {
  const { tasks } = run;
  const heldBack = tasks.renewals.size > 0 ? tasks.queued.size : 0;
  const isSettled = !run.transient.resumption && !run.transient.look && isSaved(run);
  return isSettled && tasks.waiting.size > 0 && tasks.size === tasks.waiting.size + heldBack;
}

export function suspend(transition: Transition): void {
  const tasks = [...transition.run.tasks.waiting];
  const labels = (inDoubt: boolean) =>
    tasks.filter((task) => !!task.doubt === inDoubt).map((task) => task.label);
  const [gates, doubts] = [labels(false), labels(true)];
  const reasons = [
    gates.length > 0 && `waiting for a decision on ${quotedList(gates)}`,
    doubts.length > 0 &&
      `waiting to be told whether ${quotedList(doubts)}, which was cut off, had its effect`,
  ];
  transition.emit({
    type: 'run_suspend',
    waiting: gates,
    in_doubt: doubts,
    reason: reasons.filter(Boolean).join(', and '),
  });
}

function graphOutputs(run: Run): JsonObject | undefined {
  if (!run.graph.outputs) return undefined;
  const { scope } = environmentOf(run);
  const values = [...run.graph.outputs].map(([name, formula]): [string, Json] => {
    try {
      return [name, valueOf(formula, scope, `the output "${name}"`)];
    } catch (error) {
      // What a failed run never produced is no second fault.
      if (run.record.error) return [name, null];
      throw error;
    }
  });
  return Object.fromEntries(values);
}

/** Called when nothing is under way and nothing more will start. */
export function conclude(transition: Transition): void {
  const { run } = transition;
  if (windDown(transition)) return;
  const { error } = run.record;
  if (error && run.canReopen && owesLookAfterWork(run)) return beginLook(transition);
  let outputs;
  try {
    outputs = graphOutputs(run);
  } catch (problem) {
    return transition.emit({ type: 'error', status: 'failed', cause: 'outputs', reason: messageOf(problem) });
  }
  const resumable = error !== undefined && (run.doubtful.size > 0 || owesCompensation(run) || run.canReopen);
  transition.emit({
    type: 'run_end',
    status: error?.status ?? 'succeeded',
    reason: error?.reason,
    resumable,
    outputs,
  });
}
