// What an agent is asked in one attempt.
import { createHash } from 'node:crypto';
import { type Json, type JsonObject, asText } from '../../base/json.js';
import type { Expression, Scope } from '../../graph/formula.js';
import type { AgentBody, Body } from '../../graph/model.js';
import { exportsForUndoing } from '../failures.js';
import type { NodeState } from '../instance.js';
import type { Assignment, Attempt, Usage } from '../ports.js';
import { loopsAround } from '../routing/tokens.js';
import type { Run } from '../run.js';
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
  valueOf,
} from '../values/scope.js';
import { sensitiveWritesOf } from '../values/state.js';
import { type Task, labelOf } from './task.js';

function tokensLeft(run: Run, nodeState: NodeState): number {
  const left = loopsAround(nodeState).map(
    ({ loop, spending }) => (loop.maxTokens ?? Infinity) - spending.tokens,
  );
  const routed = run.control?.cycleOf(nodeState.node.id);
  if (routed) left.push((routed.cycle.maxTokens ?? Infinity) - routed.spending.tokens);
  return Math.min(...left);
}

/** Whether another attempt could only fail, once this one's `usage` is counted. */
export function isOutOfTokens(run: Run, { nodeState, body }: Task, usage: Usage | undefined): boolean {
  return (
    body?.kind === 'agent' &&
    tokensLeft(run, nodeState) <= (usage?.input_tokens ?? 0) + (usage?.output_tokens ?? 0)
  );
}

/** Throws if a template has no value. */
export function assignmentOf(run: Run, nodeState: NodeState, body: AgentBody, scope: Scope): Assignment {
  const text = (formula: Expression, key: string) => asText(valueOf(formula, scope, `the agent's ${key}`));
  return {
    instruction: text(body.instruction, 'instruction'),
    model: text(body.model, 'model'),
    baseUrl: body.baseUrl && text(body.baseUrl, 'base_url'),
    loopTokens: tokensLeft(run, nodeState),
  };
}

// What a runner is given for one attempt.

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
