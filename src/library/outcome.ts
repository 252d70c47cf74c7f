// A run that has ended, as the program sees it.
import type { RunError } from '../engine/events.js';
import { keepsOutput } from '../engine/node-record.js';
import type { RunRecord } from '../engine/record.js';
import type { Redactor } from '../secrets/redactor.js';
import { WorkflowError } from './error.js';
import type { LiveValues } from './live-values.js';
import type { NodeResult, WorkflowErrorCode, WorkflowRun, WorkflowStatus } from './types.js';

const codesByCause: Partial<Record<RunError['cause'], WorkflowErrorCode>> = {
  node: 'node-failed',
  guard: 'guard-failed',
  deadlock: 'deadlock',
  timeout: 'timed-out',
};

function codeOf({ status, cause }: RunError): WorkflowErrorCode {
  if (status === 'failed') return codesByCause[cause] ?? 'failed';
  return status === 'superseded' ? 'cancelled' : status;
}

/** An object with no prototype starts as a hash table, which takes a thousand keys far faster than `{}` does. */
const newTable = <T>() => Object.create(null) as Record<string, T>;
const asObject = <T extends object>(table: T) => Object.setPrototypeOf(table, Object.prototype) as T;

function workflowRunOf(record: RunRecord, values: LiveValues, redactor: Redactor): WorkflowRun {
  const nodes = newTable<NodeResult>();
  const outputs = newTable<unknown>();
  const skipped: string[] = [];
  record.nodes.forEach((node, id) => {
    const { status, attempts, visits, reason, output } = node;
    nodes[id] = {
      status,
      attempts,
      visits,
      reason: reason === undefined ? null : redactor.text(reason),
    } as NodeResult;
    if (keepsOutput(node)) outputs[id] = values.outputOf(id, output);
    if (status === 'skipped') skipped.push(id);
  });
  return {
    id: record.runId,
    status: record.status as WorkflowStatus,
    outputs: asObject(outputs),
    ...(record.outputs && { graphOutputs: record.outputs }),
    skipped,
    state: values.state,
    nodes: asObject(nodes),
  };
}

/** Throws a WorkflowError unless the run succeeded. */
export function outcomeOf(
  record: RunRecord,
  values: LiveValues,
  redactor: Redactor,
  signal?: AbortSignal,
): WorkflowRun {
  const run = workflowRunOf(record, values, redactor);
  const { error } = record;
  if (!error) return run;
  const code = codeOf(error);
  const causes: Partial<Record<WorkflowErrorCode, unknown>> = {
    'node-failed': values.causes.get(error.node ?? ''),
    'guard-failed': values.guardCause,
    cancelled: signal?.reason,
  };
  throw new WorkflowError(code, redactor.text(error.reason), {
    nodeId: error.node,
    run,
    cause: causes[code],
  });
}
