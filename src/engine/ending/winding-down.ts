// The steps between the end of a run's work and its result. Each is taken only when nothing is under way.
import { messageOf } from '../../base/errors.js';
import { quotedList } from '../../base/text.js';
import { advanceEnding } from '../control/terminals.js';
import type { NodeEnd, NodeSkip } from '../events.js';
import type { NodeState } from '../flows/flow.js';
import type { Run } from '../run.js';
import type { Transition } from '../step.js';
import { labelOf } from '../task-name.js';
import { haltFor } from '../tasks/halt.js';
import { block } from '../tasks/stopping.js';
import { Task } from '../tasks/task-board.js';
import { startAttempt } from '../tasks/tasks.js';
import { ask } from '../values/guards.js';
import { environmentOf } from '../values/scope.js';
import { type Compensable, exportsForUndoing } from './cleanup.js';
import { endForContained } from './containment.js';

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
