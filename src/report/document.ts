// A run as JSON for other programs. Only what users supplied is redacted, so that a secret which happens to be
// a word or a number of ours cannot change a status or a time.
import type { RunEvent } from '../engine/events.js';
import type { Decision } from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';
import type { Json, JsonObject } from '../graph/json.js';
import type { Redactor } from '../secrets/redactor.js';

const suppliedKeys = new Set(
  'inputs state values guard reason output outputs log env path summary message show files'.split(' '),
);

function redactedPart(key: string, value: Json, redactor: Redactor): Json {
  if (key === 'decision') return redactedDecision(value as Decision, redactor);
  return suppliedKeys.has(key) ? redactor.json(value) : value;
}

export function redactedDecision(decision: Decision, redactor: Redactor): Decision {
  return { ...decision, reason: redactor.json(decision.reason), fields: redactor.json(decision.fields) };
}

export function redactedEvent(event: RunEvent, redactor: Redactor): JsonObject {
  const shown =
    event.type === 'state_delta' ? { ...event, value: redactor.member(event.field, event.value) } : event;
  const entries = Object.entries(shown).filter(([, value]) => value !== undefined) as [string, Json][];
  return Object.fromEntries(entries.map(([key, value]) => [key, redactedPart(key, value, redactor)]));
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
    state: redactor.json(record.state.snapshot()),
    nodes: Object.fromEntries(nodes),
  };
}

export function refusalDocument(reason: string): JsonObject {
  return { run_id: null, status: 'refused', reason, outputs: {}, state: {}, nodes: {} };
}
