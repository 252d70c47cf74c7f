// What a runner is given for one attempt.
import { createHash } from 'node:crypto';
import type { Json } from '../graph/json.js';
import type { Body } from '../graph/model.js';
import { ancestorsOf } from '../graph/topology.js';
import { searchPathOf } from './exports.js';
import type { Attempt } from './ports.js';
import type { Run } from './run.js';
import type { Task } from './task-board.js';
import { environmentOf, resultOf } from './scope.js';
import { sensitiveWritesOf } from './writes.js';

/** Throws if one of the node's variables has no value. */
export function attemptOf(run: Run, task: Task, body: Body): Attempt {
  const { node, exports: own } = task.flow;
  // A setup node that runs again starts from what it inherited, not from what it exported the last time.
  const exports = task.name.role === 'setup' ? run.inheritedBy(task.flow) : own;
  const { record } = run;
  const variables = environmentOf(run, task.flow, exports).set;
  const readable = [...node.incoming.map((edge) => edge.from), ...node.readsNodes.map(({ name }) => name)];
  const outputs = readable.map((id): [string, Json] => [`workflow:${id}`, record.node(id).output ?? null]);
  return {
    node,
    body,
    label: task.label,
    number: task.attempts,
    idempotencyKey: createHash('sha256')
      .update(JSON.stringify([record.runId, node.id]))
      .digest('hex')
      .slice(0, 32),
    env: Object.fromEntries([...variables].map(([name, read]) => [name, read()])),
    path: searchPathOf(exports),
    state: { ...record.state.snapshot(), ...Object.fromEntries(outputs) },
    sensitiveIn: sensitiveWritesOf(run.graph, node),
    scriptScope: () => ({
      nodes: Object.fromEntries([...ancestorsOf(run.graph, node.id)].map((id) => [id, resultOf(run, id)])),
      inputs: record.inputs,
      item: null,
    }),
  };
}
