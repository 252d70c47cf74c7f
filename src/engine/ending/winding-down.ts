// The steps between the end of a run's work and its result. Each is taken only when nothing is under way.
import { advanceEnding } from '../control/terminals.js';
import type { Flow } from '../flows/flow.js';
import { quotedList } from '../phrases.js';
import type { Run } from '../run.js';
import type { Step } from '../step.js';
import { haltFor } from '../tasks/halt.js';
import { block } from '../tasks/stopping.js';
import { Task } from '../tasks/task-board.js';
import { startAttempt } from '../tasks/tasks.js';

const undoneEndings = new Set(['failed', 'rejected', 'expired', 'exhausted']);

/** Nothing is undone because a checkpoint, a look or a tidy-up failed, or while nobody knows what happened. */
export function owesCompensation({ record: { error }, cleanup }: Run): boolean {
  if (!error || !undoneEndings.has(error.status) || ['checkpoint', 'look', 'doubt'].includes(error.cause))
    return false;
  return cleanup.compensable.size > 0 && !cleanup.hasSucceeded;
}

function compensate(step: Step): boolean {
  const { cleanup } = step.run;
  if (cleanup.isHurried || !owesCompensation(step.run)) return false;
  const newest = (cleanup.remaining ??= [...cleanup.compensable.values()]).pop();
  if (newest) startAttempt(step, new Task(newest.name, newest.flow));
  return newest !== undefined;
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
    for (const flow of flows) block(step, flow, haltFor(error));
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
