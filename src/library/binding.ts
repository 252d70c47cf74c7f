// Turns the functions that a program gives as guards, lists and values into expressions for one run.
import { types } from 'node:util';
import { describeThrown } from '../base/errors.js';
import type { Json } from '../base/json.js';
import type { Address } from '../graph/address.js';
import {
  type Expression,
  type Graph,
  type GraphNode,
  type Loop,
  type Scope,
  getNode,
} from '../graph/model.js';
import type { LoopCode, NodeCode, Program, ValueFunctions } from './builder.js';
import { type LiveValues, jsonView, toAddress } from './live-values.js';
import type { WorkflowState } from './types.js';

/** The address of the call in whose graph an expression is evaluated. It is empty for the run's own graph. */
const callIn = (scope: Scope) => scope('call') as Address;

/** Calls a guard or list function. It must not return a promise, which would always count as true. */
function callSynchronously(ask: () => unknown, keepCause: (cause: unknown) => void): unknown {
  let answer;
  try {
    answer = ask();
  } catch (cause) {
    keepCause(cause);
    throw new Error(describeThrown(cause), { cause });
  }
  if (!types.isPromise(answer) && typeof (answer as PromiseLike<unknown> | null)?.then !== 'function')
    return answer;
  Promise.resolve(answer).catch(() => undefined);
  throw new Error('it returned a promise, but must answer at once. Do the waiting in a node before it');
}

function wrapFunction(code: { name: string }, evaluate: (scope: Scope) => Json): Expression {
  return { text: code.name ? `the function ${code.name}` : 'a function', at: [], reads: [], evaluate };
}

function callGuard(values: LiveValues, scope: Scope, ask: (state: WorkflowState) => unknown): unknown {
  return callSynchronously(
    () => values.consult(callIn(scope), ask),
    (cause) => (values.guardCause ??= cause),
  );
}

/** Keeps text as it is, so that the engine refuses 'false' from a function as it does from an expression. */
const toGuardValue = (answer: unknown): Json => (typeof answer === 'string' ? answer : Boolean(answer));

/** Returns the item for which an expression of the node is evaluated, as the program gave it if it did. */
function findItem(id: string, scope: Scope, values: LiveValues): unknown {
  const index = scope('index');
  if (typeof index !== 'number') return undefined;
  return values.itemOf(toAddress(callIn(scope), id), { index, value: scope('item') });
}

/** Replaces the expressions for which the program gave functions. `id` is the node whose items they see. */
function bindValues(
  expressions: ReadonlyMap<string, Expression>,
  functions: ValueFunctions,
  values: LiveValues,
  id = '',
): Map<string, Expression> {
  const bound = new Map(expressions);
  for (const [name, give] of functions) {
    const ask = (scope: Scope) =>
      callGuard(values, scope, (state) => give(state, { item: findItem(id, scope, values) ?? undefined }));
    bound.set(
      name,
      wrapFunction(give, (scope) => jsonView(ask(scope))),
    );
  }
  return bound;
}

function bindNode(node: GraphNode, code: NodeCode, values: LiveValues, graphs: BoundGraphs): GraphNode {
  const { when, compensateWhen, items, key, itemAfter, called, inputs } = code;
  const { id, forEach, call } = node;
  const bound = { ...node };
  /** The engine evaluates the guard for each item in order, right after it has evaluated the list. */
  let remainingItems: Iterator<unknown, unknown> | undefined;
  if (items && forEach) {
    const list = wrapFunction(items, (scope) => {
      const address = toAddress(callIn(scope), id);
      const answer = callSynchronously(
        () => values.consult(callIn(scope), items),
        (cause) => values.thrown.set(address, cause),
      );
      if (!Array.isArray(answer)) throw new Error('it did not return an array');
      const recorded = values.keepList(address, [...(answer as unknown[])]);
      remainingItems = values.lists.get(address)?.values();
      return recorded;
    });
    bound.forEach = { ...forEach, items: list };
  }
  const bindToItem = (ask: NonNullable<NodeCode['key']>) =>
    wrapFunction(ask, (scope) => {
      const index = Number(scope('index'));
      const address = toAddress(callIn(scope), id);
      const item = items ? values.lists.get(address)?.[index] : scope('item');
      return jsonView(
        callSynchronously(
          () => ask(item, index),
          (cause) => values.thrown.set(address, cause),
        ),
      );
    });
  if (bound.forEach && key) bound.forEach = { ...bound.forEach, key: bindToItem(key) };
  if (bound.forEach && itemAfter) bound.forEach = { ...bound.forEach, itemAfter: bindToItem(itemAfter) };
  if (when) {
    const isPerItem = forEach !== undefined && when.length > 1;
    const itemIn = (scope: Scope) => (remainingItems ? remainingItems.next().value : scope('item'));
    const guard = wrapFunction(when, (scope) =>
      toGuardValue(
        callGuard(values, scope, (state) => when(state, { item: isPerItem ? itemIn(scope) : undefined })),
      ),
    );
    bound.when = {
      ...guard,
      seesUnfinishedWork: true,
      reads: isPerItem ? [{ context: 'item', keys: [] }] : [],
    };
  }
  if (compensateWhen && node.compensation) {
    const guard = wrapFunction(compensateWhen, (scope) => {
      const item = findItem(id, scope, values);
      return toGuardValue(callGuard(values, scope, (state) => compensateWhen(state, { item })));
    });
    bound.compensation = { ...node.compensation, when: guard };
  }
  if (call) {
    const graph =
      graphs.get(call.graph) ?? bindGraph({ graph: call.graph, code: called?.code }, values, graphs);
    graphs.set(call.graph, graph);
    bound.call = { ...call, graph, with: inputs ? bindValues(call.with, inputs, values, id) : call.with };
  }
  return bound;
}

function bindLoop(loop: Loop, { exitWhen, progress }: LoopCode, values: LiveValues): Loop {
  const bind = (code: LoopCode['exitWhen'], convert: (answer: unknown) => Json) =>
    code && wrapFunction(code, (scope) => convert(callGuard(values, scope, code)));
  return {
    ...loop,
    exitWhen: bind(exitWhen, toGuardValue) ?? loop.exitWhen,
    progress: bind(progress, jsonView) ?? loop.progress,
  };
}

/** The called graphs that have been bound for a run. Many calls may share one. */
type BoundGraphs = Map<Graph, Graph>;

/** Returns a graph for one run, in which the program's guards and lists read that run's state. */
export function bindGraph(
  { graph, code }: Omit<Program, 'source'>,
  values: LiveValues,
  graphs: BoundGraphs = new Map(),
): Graph {
  if (!code || code.nodes.size + code.loops.size + code.outputs.size === 0) return graph;
  const nodes = new Map(graph.nodes);
  for (const [id, own] of code.nodes) nodes.set(id, bindNode(getNode(graph, id), own, values, graphs));
  const loops = new Map<Loop | undefined, Loop>();
  for (const loop of graph.loops) {
    loops.set(loop, {
      ...bindLoop(loop, code.loops.get(loop.id) ?? {}, values),
      parent: loops.get(loop.parent),
    });
  }
  const outputs = graph.outputs && bindValues(graph.outputs, code.outputs, values);
  return { ...graph, nodes, loops: [...loops.values()], outputs };
}
