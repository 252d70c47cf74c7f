// A run as JSON for other programs. Only what users supplied is redacted, so that a secret which happens to be
// a word or a number of ours cannot change a status or a time.
import type { Json, JsonObject } from '../base/json.js';
import type { Evaluation, RunEvent } from '../engine/events.js';
import type { Decision } from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';
import { releaseOutputs } from '../secrets/outputs.js';
import type { Redactor } from '../secrets/redactor.js';
import { totalUsage } from './usage.js';

const suppliedKeys = new Set(
  'inputs state values guard reason output outputs log env path summary message show files items metric outline'.split(
    ' ',
  ),
);

function redactedPart(key: string, value: Json, redactor: Redactor): Json {
  if (key === 'decision') return redactedDecision(value as Decision, redactor);
  if (key === 'declined') return (value as JsonObject[]).map((guard) => redactedParts(guard, redactor));
  return suppliedKeys.has(key) ? redactor.json(value) : value;
}

function redactedParts(parts: object, redactor: Redactor): JsonObject {
  const entries = Object.entries(parts).filter(([, value]) => value !== undefined) as [string, Json][];
  return Object.fromEntries(entries.map(([key, value]) => [key, redactedPart(key, value, redactor)]));
}

function redactedDecision(decision: Decision, redactor: Redactor): Decision {
  return { ...decision, reason: redactor.json(decision.reason), fields: redactor.json(decision.fields) };
}

export function redactedEvent(event: RunEvent, redactor: Redactor): JsonObject {
  if (event.type === 'state_delta')
    return redactedParts({ ...event, value: redactor.member(event.field, event.value) }, redactor);
  // A short secret could be guessed from its hash.
  return redactedParts(event.type === 'loop_check' ? { ...event, progress: undefined } : event, redactor);
}

function evaluationEntry(evaluation: Evaluation, redactor: Redactor): JsonObject {
  const { scope, target, metric, holds, guard, values, reason } = evaluation;
  return redactedParts({ scope, target, metric, holds, guard, values, reason }, redactor);
}

export function runDocument(record: RunRecord, redactor: Redactor): JsonObject {
  const nodes = [...record.nodes].map(([id, { status, attempts, visits, reason, usage }]): [string, Json] => [
    id,
    {
      status,
      attempts,
      visits,
      reason: redactor.json(reason ?? null),
      ...(usage && { usage: { ...usage } }),
    },
  ]);
  const usage = totalUsage(record);
  const outputs = releaseOutputs(record.nodeOutputs(), true, redactor);
  const graphOutputs = record.outputs && releaseOutputs(record.outputs, false, redactor);
  const withheld = [
    ...outputs.withheld.map((name) => `outputs.${name}`),
    ...(graphOutputs?.withheld ?? []).map((name) => `graph_outputs.${name}`),
  ];
  return {
    run_id: record.runId,
    status: record.status ?? null,
    reason: redactor.json(record.reason ?? null),
    outputs: outputs.kept,
    ...(graphOutputs && { graph_outputs: graphOutputs.kept }),
    ...(withheld.length > 0 && { withheld }),
    state: redactor.data(record.state.snapshot()),
    nodes: Object.fromEntries(nodes),
    ...(usage && { usage: { ...usage } }),
    ...(record.loops.size > 0 && { loops: Object.fromEntries(record.loops) }),
    ...(record.evaluations.length > 0 && {
      evaluation: record.evaluations.map((evaluation) => evaluationEntry(evaluation, redactor)),
    }),
  };
}

export function refusalDocument(reason: string): JsonObject {
  return { run_id: null, status: 'refused', reason, outputs: {}, state: {}, nodes: {} };
}
