// A run that has ended, as the program sees it.
import type { RunError } from '../engine/events.js';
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

/** Object.fromEntries takes quadratic time over its first thousand keys. An object with no prototype does not. */
function tableOf<T>(entries: (readonly [string, T])[]): Record<string, T> {
  const table = Object.create(null) as Record<string, T>;
  for (const [key, value] of entries) table[key] = value;
  return Object.setPrototypeOf(table, Object.prototype) as Record<string, T>;
}

function workflowRunOf(record: RunRecord, values: LiveValues, redactor: Redactor): WorkflowRun {
  const nodes = Array.from(record.nodes, ([id, { status, attempts, visits, reason }]) => {
    return [id, { status, attempts, visits, reason: redactor.json(reason ?? null) } as NodeResult] as const;
  });
  const idsOf = (wanted: NodeResult['status']) =>
    nodes.filter(([, { status }]) => status === wanted).map(([id]) => id);
  return {
    id: record.runId,
    status: record.status as WorkflowStatus,
    outputs: tableOf(idsOf('succeeded').map((id) => [id, values.outputs.get(id)])),
    ...(record.outputs && { graphOutputs: record.outputs }),
    skipped: idsOf('skipped'),
    state: values.state,
    nodes: tableOf(nodes),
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
