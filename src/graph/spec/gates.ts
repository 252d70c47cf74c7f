import { bodyKeys } from '../kinds/index.js';
import { DEFAULT_EXPIRY } from '../limits.js';
import type { Gate } from '../model.js';
import { readApproval } from '../policy.js';
import { readTimeout } from '../work.js';
import type { Loading } from './loading.js';
import type { Declaration, NameList } from './register.js';
import type { NodeText } from './schema.js';

const keysOfBodies = ['shell', 'working_directory', 'env', 'secrets', 'setup', 'modifies'] as const;

/** The kind alone makes a gate, so that a missing or broken block never leaves a node that lets work through. */
export function readGate(
  node: Declaration<NodeText>,
  writes: NameList,
  checkpointFiles: readonly string[],
  loading: Loading,
): Gate {
  const { fields, faults } = loading;
  const { approval = {}, timeout } = node.given;
  const at = [...node.at, 'approval'];
  const gate = {
    ...readApproval(approval, at, checkpointFiles, faults, fields.declared),
    expiry: readTimeout(timeout) ?? DEFAULT_EXPIRY,
    decisionField: loading.needed(fields.refer(approval.decision_state, [...at, 'decision_state'])),
    resumeFields: loading.neededList(fields.referAll(approval.resume_state, [...at, 'resume_state']))
      .references,
  };
  checkWrites(node.name, gate, writes, loading);
  if (loading.hasBodies) checkRunsNothing(node, loading);
  return gate;
}

function checkWrites(id: string, { decisionField }: Gate, writes: NameList, loading: Loading): void {
  if (!decisionField || !writes.whole) return;
  if (!writes.names.has(decisionField.name)) {
    const message = `the gate "${id}" puts its decision in "${decisionField.name}", which is not in its "writes"`;
    const fix = `add "${decisionField.name}" to "writes"`;
    loading.damage({ path: decisionField.at }, 'decision-not-written', message, fix);
    return;
  }
  for (const { name, at } of loading.hasBodies ? writes.references : []) {
    if (name === decisionField.name) continue;
    const message = `the gate "${id}" cannot write "${name}": it supplies only its decision`;
    const fix = `write it in a later node, which can read "${decisionField.name}"`;
    loading.error({ path: at }, 'not-on-gate', message, fix);
  }
}

function checkRunsNothing({ name, at, given }: Declaration<NodeText>, loading: Loading): void {
  const body = bodyKeys.find((key) => given[key] !== undefined);
  if (body) {
    const message = `"${name}" has both "approval" and "${body}", but a node has one body at most`;
    const fix = `move "${body}" to a node that follows "${name}"`;
    loading.error({ path: [...at, body], key: true }, 'two-bodies', message, fix);
    return;
  }
  for (const key of keysOfBodies.filter((candidate) => given[candidate])) {
    const message = `the gate "${name}" cannot have "${key}": a gate runs nothing`;
    const fix = `remove "${key}", or move it to the node that does the work`;
    loading.error({ path: [...at, key], key: true }, 'not-on-gate', message, fix);
  }
}
