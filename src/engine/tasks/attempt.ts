// What a runner is given for one attempt. `decide` evaluates the values when the attempt starts and puts them in a
// command, and the driver builds the `Attempt` from that.
import { createHash } from 'node:crypto';
import { messageOf } from '../../base/errors.js';
import { type Json, type JsonObject, asText } from '../../base/json.js';
import {
  type AgentBody,
  type Body,
  type Expression,
  type Scope,
  type UsesBody,
  getNode,
} from '../../graph/model.js';
import { exportsForUndoing } from '../failures.js';
import type { GraphInstance, NodeState } from '../instance.js';
import type { Assignment, Attempt, Usage } from '../ports.js';
import { type Exports, searchPathOf } from '../values/exports.js';
import {
  type EvalContext,
  buildEnvironment,
  contextOf,
  evaluateOrExplain,
  failureAt,
  fieldAt,
  iterationAt,
  nodesVisibleTo,
  resultOf,
} from '../values/scope.js';
import { type NodeSettings, evaluateNodeSettings } from '../values/settings.js';
import { sensitiveWritesOf } from '../values/state.js';
import type { Notice } from './notices.js';
import { type Task, labelOf } from './task.js';

/** The parts of an attempt that depend on when it starts, as plain data. */
export interface AttemptValues extends Pick<
  Attempt,
  'env' | 'path' | 'state' | 'assignment' | 'actionInputs' | 'iteration' | 'failure'
> {
  /** Tells this visit of the node from its others, for the idempotency key. */
  visitKey?: readonly number[];
  /** Present if the node has settings that hold expressions. */
  settings?: NodeSettings;
}

function tokensLeft(instance: GraphInstance, nodeState: NodeState): number {
  const loops = instance.router.loopsAround(nodeState);
  const outside = instance.caller ? tokensLeft(instance.caller.instance, instance.caller) : Infinity;
  return Math.min(outside, ...loops.map(({ loop, budget }) => (loop.maxTokens ?? Infinity) - budget.tokens));
}

/** Whether another attempt could only fail or overspend, once this one's `usage` is counted. */
export function isOutOfTokens(
  instance: GraphInstance,
  { nodeState, body }: Task,
  usage: Usage | undefined,
): boolean {
  return (
    (body?.kind === 'agent' || usage !== undefined) &&
    tokensLeft(instance, nodeState) <= (usage?.input_tokens ?? 0) + (usage?.output_tokens ?? 0)
  );
}

/** Throws if a template has no value. */
function fillAssignment(
  instance: GraphInstance,
  nodeState: NodeState,
  body: AgentBody,
  scope: Scope,
): Assignment {
  const text = (expression: Expression, key: string) =>
    asText(evaluateOrExplain(expression, scope, `the agent's ${key}`));
  return {
    system: body.system && text(body.system, 'system'),
    instruction: text(body.instruction, 'instruction'),
    model: text(body.model, 'model'),
    baseUrl: body.baseUrl && text(body.baseUrl, 'base_url'),
    loopTokens: tokensLeft(instance, nodeState),
  };
}

/** Throws if a template has no value. */
function fillActionInputs(body: UsesBody, scope: Scope): Record<string, string> {
  return Object.fromEntries(
    Array.from(body.with, ([name, value]) => [
      name,
      asText(evaluateOrExplain(value, scope, `the input ${name}`)),
    ]),
  );
}

/** An error may quote the value that a function was given, and a failure's reason is recorded. */
function withoutQuotingSecrets<T>({ run }: GraphInstance, evaluate: () => T): T {
  try {
    return evaluate();
  } catch (error) {
    if (!run.holdsSecret?.(messageOf(error))) throw error;
    const [summary] = messageOf(error).split(': ', 1);
    throw new Error(`${summary}: a function could not use the secret that it was given`, { cause: error });
  }
}

function stateFor(instance: GraphInstance, { nodeState, name }: Task, context: EvalContext): JsonObject {
  const { id, readsFields, incoming, readsNodes, writes } = nodeState.node;
  const isUndoing = name.role === 'compensation';
  if (readsFields) {
    const fields = isUndoing ? [...readsFields, ...writes] : readsFields;
    const values = fields.map((field) => [field.name, fieldAt(instance, context, field.name)] as const);
    return Object.fromEntries(values.filter((entry): entry is [string, Json] => entry[1] !== undefined));
  }
  const readable = [
    ...incoming.map((edge) => edge.from),
    ...readsNodes.map((read) => read.name),
    ...(isUndoing ? [id] : []),
  ];
  const outputs = readable.map((one): [string, Json] => [
    `workflow:${one}`,
    resultOf(instance.nodeState(one), context).outputs ?? null,
  ]);
  const state = context.moment?.state() ?? instance.record.state;
  return { ...state.snapshot(), ...Object.fromEntries(outputs) };
}

function inputsFor({ record: { inputs } }: GraphInstance, { node: { readsFields } }: Task): JsonObject {
  if (!readsFields) return inputs;
  return Object.fromEntries(
    Object.entries(inputs).filter(([input]) => readsFields.some(({ name }) => name === input)),
  );
}

/** A function has no environment, and its program keeps the state. */
const GIVEN_TO_FUNCTIONS = { env: {}, path: [], state: {} };

function evaluateBodyInputs(
  body: Body,
  instance: GraphInstance,
  task: Task,
  context: EvalContext & { exports: Exports },
): Pick<Attempt, 'env' | 'path' | 'state' | 'assignment' | 'actionInputs'> {
  if (body.kind === 'function') return GIVEN_TO_FUNCTIONS;
  // A compensation inherits its node's `env`, which may read secrets if that node is an action.
  const seesSecrets = body.kind === 'uses' || task.nodeState.node.body?.kind === 'uses';
  const { set: variables, scope } = buildEnvironment(instance, { ...context, seesSecrets });
  const evaluate = <T>(fill: () => T) => (seesSecrets ? withoutQuotingSecrets(instance, fill) : fill());
  return {
    env: evaluate(() => Object.fromEntries([...variables].map(([name, read]) => [name, read()]))),
    path: searchPathOf(context.exports),
    state: stateFor(instance, task, context),
    assignment: body.kind === 'agent' ? fillAssignment(instance, task.nodeState, body, scope) : undefined,
    actionInputs: body.kind === 'uses' ? evaluate(() => fillActionInputs(body, scope)) : undefined,
  };
}

/** The notice node's own `env`, in the place of its gate. */
export function noticeContext({ gate, request }: Notice) {
  const node = getNode(gate.instance.graph, gate.node.gate?.onRequest?.name ?? '');
  return { nodeState: gate, node, exports: gate.exports, request } satisfies EvalContext;
}

function taskContext(instance: GraphInstance, task: Task): EvalContext & { exports: Exports } {
  if (task.notice) return noticeContext(task.notice);
  const { node, nodeState, item, undoes } = task;
  // A setup node that runs again starts from what it inherited, not from what it exported the last time.
  const isRepeat = task.name.role === 'setup';
  const moment = isRepeat && instance.run.transient.carriesFiles ? task.setup?.moment : undefined;
  const own = moment?.exports ?? (isRepeat ? nodeState.inherited : nodeState.exports);
  const exports = undoes ? exportsForUndoing(instance, undoes) : own;
  return { nodeState, node, exports, moment, item, ownResult: undoes?.result };
}

/** Evaluates what the task's next attempt is given. Throws if one of the node's variables has no value. */
export function evaluateAttempt(instance: GraphInstance, task: Task, body: Body): AttemptValues {
  const context = taskContext(instance, task);
  const { env, path, state, assignment, actionInputs } = evaluateBodyInputs(body, instance, task, context);
  return {
    env,
    path,
    state,
    assignment,
    actionInputs,
    settings:
      task.node.computed && evaluateNodeSettings(task.node, buildEnvironment(instance, context).scope),
    iteration: iterationAt(instance, context),
    failure: failureAt(instance, context),
    visitKey: instance.visitKeyOf(task.nodeState, context.moment?.passes),
  };
}

function hashIdempotencyKey(
  instance: GraphInstance,
  { name }: Task,
  visitKey: readonly number[] = [],
): string {
  const label = labelOf(name.role === 'setup' ? { node: name.node } : name);
  const identity = JSON.stringify([instance.run.record.idempotencyScope, label, ...visitKey]);
  return createHash('sha256').update(identity).digest('hex').slice(0, 32);
}

function buildScriptScope(instance: GraphInstance, task: Task): ReturnType<Attempt['scriptScope']> {
  const context = taskContext(instance, task);
  return {
    get nodes() {
      const ids = nodesVisibleTo(instance, context);
      return Object.fromEntries(Array.from(ids, (id) => [id, resultOf(instance.nodeState(id), context)]));
    },
    inputs: inputsFor(instance, task),
    item: contextOf(instance, context, 'item'),
    loop: contextOf(instance, context, 'loop'),
    failure: contextOf(instance, context, 'failure'),
  };
}

/** Builds what the runner is given from the values in a `start` command. */
export function buildAttempt(instance: GraphInstance, task: Task, values: AttemptValues): Attempt {
  const { node, body, name } = task;
  if (!body) throw new Error(`"${task.label}" has no body to run`);
  return {
    node: values.settings ? { ...node, ...values.settings } : node,
    body,
    label: task.label,
    number: task.attempts,
    setupNumber: task.setup?.number,
    windDownNumber: task.windDownNumber,
    idempotencyKey: () => hashIdempotencyKey(instance, task, values.visitKey),
    item: name.item === undefined ? undefined : { index: name.item, value: task.item ?? null },
    iteration: values.iteration,
    failure: values.failure,
    request: task.notice?.request,
    env: values.env,
    path: values.path,
    state: values.state,
    assignment: values.assignment,
    actionInputs: values.actionInputs,
    sensitiveIn: sensitiveWritesOf(instance, node),
    scriptScope: () => buildScriptScope(instance, task),
  };
}
