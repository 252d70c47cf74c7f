import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { isBodyKey } from '../kinds/index.js';
import { DEFAULT_EXPIRY } from '../limits.js';
import type { Gate, NodeId } from '../model.js';
import { readApproval } from '../policy.js';
import { readTimeout } from '../work.js';
import type { NodeText } from './schema.js';

const RUNS_NOTHING = 'a gate runs nothing';
const whyNotOnGate: Partial<Record<keyof NodeText, string>> = {
  allow_failure: 'the run must not go on without its approval',
  retry: 'a decision is final',
  writes: 'its decision is read as its outputs',
  side_effects: RUNS_NOTHING,
  modifies: RUNS_NOTHING,
  secrets: RUNS_NOTHING,
  idempotent: RUNS_NOTHING,
  setup: RUNS_NOTHING,
  shell: RUNS_NOTHING,
  working_directory: RUNS_NOTHING,
  env: RUNS_NOTHING,
  reads: RUNS_NOTHING,
  compensate: RUNS_NOTHING,
  for_each: 'it asks for one decision',
  max_parallel: RUNS_NOTHING,
};

/** The key alone makes a gate, so that an empty or broken block never leaves a node that lets work through. */
export function readGate(
  id: NodeId,
  given: NodeText,
  checkpointFiles: readonly string[],
  faults: Diagnostic[],
): Gate | undefined {
  if (!('approval' in given)) return undefined;
  faults.push(...misplacedKeys(id, given));
  return {
    ...readApproval(given.approval ?? {}, ['nodes', id, 'approval'], checkpointFiles, faults),
    expiry: readTimeout(given.timeout) ?? DEFAULT_EXPIRY,
  };
}

/** The rest is either the gate's own, or already reported. */
export function keptBesideGate({ description, when, may_skip }: NodeText): NodeText {
  return { description, when, may_skip };
}

function* misplacedKeys(id: NodeId, given: NodeText): Iterable<Diagnostic> {
  for (const key of Object.keys(given) as (keyof NodeText)[]) {
    const value = given[key];
    if (!value || (Array.isArray(value) && value.length === 0 && key !== 'for_each')) continue;
    const place = { path: ['nodes', id, key], key: true };
    if (isBodyKey(key)) {
      const message = `"${id}" has both "approval" and "${key}", but a node has one body at most`;
      yield errorAt(place, 'two-bodies', message, `move "${key}" to a node with "after: ${id}"`);
    } else if (whyNotOnGate[key]) {
      const message = `the gate "${id}" cannot have "${key}": ${whyNotOnGate[key]}`;
      yield errorAt(
        place,
        'not-on-gate',
        message,
        `remove "${key}", or move it to the node that does the work`,
      );
    }
  }
}
