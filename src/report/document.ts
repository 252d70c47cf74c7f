// A run as JSON for other programs. Only what users supplied is redacted, so that a secret which happens to be
// a word or a number of ours cannot change a status or a time.
import type { RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import type { Json, JsonObject } from '../graph/json.js';
import type { Redactor } from '../secrets/redactor.js';

const suppliedKeys = new Set(
  'inputs state values guard reason output outputs value log env path summary'.split(' '),
);

export function redactedEvent(event: RunEvent, redactor: Redactor): JsonObject {
  const entries = Object.entries(event).filter(([, value]) => value !== undefined) as [string, Json][];
  return Object.fromEntries(
    entries.map(([key, value]) => [key, suppliedKeys.has(key) ? redactor.json(value) : value]),
  );
}

function redactedValues(object: JsonObject, redactor: Redactor): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, redactor.json(value)]));
}

export function runDocument(record: RunRecord, redactor: Redactor): JsonObject {
  const nodes = [...record.nodes].map(([id, { status, attempts, visits, reason }]): [string, Json] => [
    id,
    { status, attempts, visits, reason: redactor.json(reason ?? null) },
  ]);
  return {
    run_id: record.runId,
    status: record.status ?? null,
    reason: redactor.json(record.reason ?? null),
    outputs: redactedValues(record.nodeOutputs(), redactor),
    ...(record.outputs && { graph_outputs: redactedValues(record.outputs, redactor) }),
    state: redactedValues(record.state.snapshot(), redactor),
    nodes: Object.fromEntries(nodes),
  };
}

export function refusalDocument(reason: string): JsonObject {
  return { run_id: null, status: 'refused', reason, outputs: {}, state: {}, nodes: {} };
}
