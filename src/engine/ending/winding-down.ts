// The steps between the end of a run's work and its result. Each is taken only when nothing is under way.
import { messageOf } from '../../graph/refusal.js';
import { advanceEnding } from '../control/terminals.js';
import type { NodeEnd, NodeSkip } from '../events.js';
import type { Flow } from '../flows/flow.js';
import { quotedList } from '../phrases.js';
import type { Run } from '../run.js';
import type { Step } from '../step.js';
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
  const { name, flow, item, result: ownResult } = undone;
  const node = flow.node.compensation;
  if (!node?.when) return undefined;
  const viewpoint = {
    flow,
    node,
    item,
    index: name.item,
    ownResult,
    exports: exportsForUndoing(run, undone),
  };
  try {
    const { holds } = ask(node.when, environmentOf(run, viewpoint).scope, `"${labelOf(name)}"`);
    const reason = `its condition was false: ${node.when.text.trim()}`;
    return holds ? undefined : { type: 'node_skip', ...name, status: 'skipped', reason, causes: [] };
  } catch (error) {
    return { type: 'node_end', ...name, status: 'failed', reason: messageOf(error), latency_ms: 0 };
  }
}

function compensate(step: Step): boolean {
  const { cleanup } = step.run;
  if (cleanup.isHurried || !owesCompensation(step.run)) return false;
  cleanup.remaining ??= [...cleanup.compensable.values()].filter(
    ({ name }) => !cleanup.skipped.has(labelOf(name)),
  );
  const newest = cleanup.remaining.pop();
  if (!newest) return false;
  const skip = skipOf(step.run, newest);
  if (skip) step.emit(skip);
  else startAttempt(step, new Task(newest.name, newest.flow));
  return true;
}

function callHandlers(step: Step): boolean {
  const routes = step.run.cleanup.isHurried ? [] : [...step.run.cleanup.routes];
  for (const [to, { route, node, reason }] of routes) {
    step.emit({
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

function skipUncalled(step: Step, unsettled: Flow[]): boolean {
  const flows = unsettled.filter(({ node }) => !['dependencies', 'finally'].includes(node.trigger.kind));
  for (const { node } of flows) {
    const reason = node.trigger.kind === 'handler' ? 'nothing routed to it' : 'control never came to it';
    step.emit({ type: 'node_skip', node: node.id, status: 'skipped', reason, causes: [] });
  }
  return flows.length > 0;
}

function giveUpOn(step: Step, flows: Flow[]): boolean {
  const { error } = step.run.record;
  if (error) {
    for (const flow of flows) block(step, flow, step.run.heldBack.get(flow) ?? haltFor(error));
  } else if (flows.length > 0) {
    const reason = `deadlock: nothing is running, and ${quotedList(flows.map(({ node }) => node.id))} can never be ready`;
    step.emit({ type: 'error', status: 'failed', cause: 'deadlock', reason });
  }
  return flows.length > 0;
}

function callFinally(step: Step): boolean {
  const to = step.run.graph.finally.find((id) => step.run.flow(id).phase === 'unready');
  if (to !== undefined) step.emit({ type: 'edge_selected', from: [], to, route: 'finally' });
  return to !== undefined;
}

/** Says whether there was a step left to take. */
export function windDown(step: Step): boolean {
  const { run } = step;
  if (endForContained(step)) return true;
  if ((run.control && advanceEnding(step, run.control)) || compensate(step) || callHandlers(step))
    return true;
  const unsettled = [...run.flows.values()].filter(({ phase }) => phase !== 'settled');
  const beforeFinally = unsettled.filter(({ stage }) => stage !== 'finally');
  return (
    skipUncalled(step, unsettled) ||
    giveUpOn(step, beforeFinally) ||
    callFinally(step) ||
    giveUpOn(step, unsettled)
  );
}
