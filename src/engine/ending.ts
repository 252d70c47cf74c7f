// How a run winds down and ends.
import type { Json, JsonObject } from '../graph/json.js';
import { messageOf } from '../graph/refusal.js';
import type { RunError } from './events.js';
import { quotedList } from './phrases.js';
import type { Flow, Run } from './run.js';
import { environmentOf, valueOf } from './scope.js';
import type { Step } from './step.js';
import { endTask, stopAttempt } from './tasks.js';

export function reportFailure(step: Step, { node }: Flow): void {
  const record = step.run.record.node(node.id);
  const status = record.status === 'rejected' || record.status === 'expired' ? record.status : 'failed';
  const verb = { failed: 'failed: ', rejected: 'was ', expired: '' }[status];
  const reason = `"${node.id}" ${verb}${record.reason}`;
  step.emit({ type: 'error', status, cause: 'node', node: node.id, reason });
}

/** Names the cause without its details, which would otherwise stand beside every node that it held up. */
function causeOf(error: RunError): string {
  return error.cause === 'node'
    ? `"${error.node}" ${error.status === 'rejected' ? 'was ' : ''}${error.status}`
    : error.reason;
}

/** A side effect is left to finish unless a person asked us to stop: half an apply is worse than the failure. */
export function stopWork(step: Step, error: RunError): void {
  step.run.unheeded = undefined;
  const reason = `stopped because ${causeOf(error)}`;
  for (const task of [...step.run.tasks.values()]) {
    const { id, gate, sideEffects } = task.flow.node;
    if (gate) step.commands.push({ type: 'stop', task: id, signal: 'SIGTERM' });
    if (gate || task.phase !== 'running') {
      if (task.attempts > 0) endTask(step, task, 'cancelled', { failure: reason });
    } else if (error.signal || sideEffects.length === 0) {
      stopAttempt(step, task, { status: 'cancelled', reason, signal: error.signal ?? 'SIGTERM' });
    }
  }
}

export function suspend(step: Step): void {
  const waiting = step.run.record.waiting();
  step.emit({ type: 'run_suspend', waiting, reason: `waiting for a decision on ${quotedList(waiting)}` });
}

function unsettled(run: Run): Flow[] {
  return [...run.flows.values()].filter((flow) => flow.phase !== 'settled');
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

/** Called when nothing is running and nothing more will start. */
export function conclude(step: Step): void {
  const { run } = step;
  const { error } = run.record;
  const left = unsettled(run).map((flow) => flow.node.id);
  if (error) {
    const why = { reason: causeOf(error), causes: error.node ? [error.node] : [] };
    for (const node of left) step.emit({ type: 'node_skip', node, status: 'blocked', ...why });
  } else if (left.length > 0) {
    const reason = `deadlock: nothing is running, and ${quotedList(left)} can never be ready`;
    return step.emit({ type: 'error', status: 'failed', cause: 'deadlock', reason });
  }
  try {
    const outputs = graphOutputs(run);
    step.emit({ type: 'run_end', status: error?.status ?? 'succeeded', reason: error?.reason, outputs });
  } catch (problem) {
    step.emit({ type: 'error', status: 'failed', cause: 'outputs', reason: messageOf(problem) });
  }
}
