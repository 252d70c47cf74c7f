// What a runner is given for one attempt.
import { createHash } from 'node:crypto';
import type { Json, JsonObject } from '../../base/json.js';
import type { Body } from '../../graph/model.js';
import { exportsForUndoing } from '../ending/cleanup.js';
import type { Attempt } from '../ports.js';
import type { Run } from '../run.js';
import { labelOf } from '../task-name.js';
import { type Exports, searchPathOf } from '../values/exports.js';
import {
  type EvalContext,
  contextOf,
  environmentOf,
  failureAt,
  fieldAt,
  iterationAt,
  nodesVisibleTo,
  passesOf,
  resultOf,
} from '../values/scope.js';
import { sensitiveWritesOf } from '../values/writes.js';
import { assignmentOf } from './assignment.js';
import type { Task } from './task-board.js';

function stateFor(run: Run, { nodeState, name }: Task, evalContext: EvalContext): JsonObject {
  const { id, readsFields, incoming, readsNodes, writes } = nodeState.node;
  const isUndoing = name.role === 'compensation';
  if (readsFields) {
    const fields = isUndoing ? [...readsFields, ...writes] : readsFields;
    const values = fields.map((field) => [field.name, fieldAt(run, evalContext, field.name)] as const);
    return Object.fromEntries(values.filter((entry): entry is [string, Json] => entry[1] !== undefined));
  }
  const readable = [
    ...incoming.map((edge) => edge.from),
    ...readsNodes.map((read) => read.name),
    ...(isUndoing ? [id] : []),
  ];
  const outputs = readable.map((one): [string, Json] => [
    `workflow:${one}`,
    resultOf(run.nodeState(one), evalContext).outputs ?? null,
  ]);
  const state = evalContext.moment?.state() ?? run.record.state;
  return { ...state.snapshot(), ...Object.fromEntries(outputs) };
}

function inputsFor({ record: { inputs } }: Run, { node: { readsFields } }: Task): JsonObject {
  if (!readsFields) return inputs;
  return Object.fromEntries(
    Object.entries(inputs).filter(([input]) => readsFields.some(({ name }) => name === input)),
  );
}

function idempotencyKeyOf(run: Run, { nodeState, name }: Task, { moment }: EvalContext): () => string {
  const passes = moment ? moment.passes : passesOf(nodeState);
  return () => {
    const label = labelOf(name.role === 'setup' ? { node: name.node } : name);
    const identity = JSON.stringify([run.record.idempotencyScope, label, ...(passes ?? [])]);
    return createHash('sha256').update(identity).digest('hex').slice(0, 32);
  };
}

/** A function has no environment, and its program keeps the state. */
const GIVEN_TO_FUNCTIONS = { env: {}, path: [], state: {} };

function givenTo(
  body: Body,
  run: Run,
  task: Task,
  evalContext: EvalContext & { exports: Exports },
): Pick<Attempt, 'env' | 'path' | 'state' | 'assignment'> {
  if (body.kind === 'function') return GIVEN_TO_FUNCTIONS;
  const { set: variables, scope } = environmentOf(run, evalContext);
  return {
    env: Object.fromEntries([...variables].map(([name, read]) => [name, read()])),
    path: searchPathOf(evalContext.exports),
    state: stateFor(run, task, evalContext),
    assignment: body.kind === 'agent' ? assignmentOf(run, task.nodeState, body, scope) : undefined,
  };
}

/** Throws if one of the node's variables has no value. */
export function attemptOf(run: Run, task: Task, body: Body): Attempt {
  const { node, nodeState, item } = task;
  // A setup node that runs again starts from what it inherited, not from what it exported the last time.
  const isRepeat = task.name.role === 'setup';
  const moment = isRepeat && run.transient.carriesFiles ? task.setup?.moment : undefined;
  const own = moment?.exports ?? (isRepeat ? nodeState.inherited : nodeState.exports);
  const exports = task.undoes ? exportsForUndoing(run, task.undoes) : own;
  const evalContext = { nodeState, node, exports, moment, item, ownResult: task.undoes?.result };
  const { env, path, state, assignment } = givenTo(body, run, task, evalContext);
  return {
    node,
    body,
    label: task.label,
    number: task.attempts,
    setupNumber: task.setup?.number,
    windDownNumber: task.windDownNumber,
    idempotencyKey: idempotencyKeyOf(run, task, evalContext),
    item: task.name.item === undefined ? undefined : { index: task.name.item, value: item ?? null },
    iteration: iterationAt(run, evalContext),
    failure: failureAt(run, evalContext),
    env,
    path,
    state,
    sensitiveIn: sensitiveWritesOf(run.graph, node),
    assignment,
    scriptScope: () => ({
      get nodes() {
        return Object.fromEntries(
          Array.from(nodesVisibleTo(run, evalContext), (id) => [
            id,
            resultOf(run.nodeState(id), evalContext),
          ]),
        );
      },
      inputs: inputsFor(run, task),
      item: contextOf(run, evalContext, 'item'),
      loop: contextOf(run, evalContext, 'loop'),
      failure: contextOf(run, evalContext, 'failure'),
    }),
  };
}
