// Gives one run its own graph, in which the program's guards and lists read that run's state.
import { types } from 'node:util';
import type { Json } from '../base/json.js';
import type { Expression, Scope } from '../graph/formula.js';
import { type Graph, type GraphNode, type Loop, nodeOf } from '../graph/model.js';
import type { LoopCode, NodeCode, Program } from './draft.js';
import { jsonView } from './json-view.js';
import { describeThrown } from './listeners.js';
import type { LiveValues } from './live-values.js';

/** A promise would always count as true. */
function answerOf(ask: () => unknown, keepCause: (cause: unknown) => void): unknown {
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

function formulaOf(code: { name: string }, evaluate: (scope: Scope) => Json): Expression {
  return { text: code.name ? `the function ${code.name}` : 'a function', at: [], reads: [], evaluate };
}

function guardAnswer(values: LiveValues, ask: () => unknown): unknown {
  return answerOf(ask, (cause) => (values.guardCause ??= cause));
}

/** Text is passed on, so that the engine refuses 'false' as it does from an expression. */
const truthOf = (answer: unknown): Json => (typeof answer === 'string' ? answer : Boolean(answer));

function boundNode(
  node: GraphNode,
  { when, compensateWhen, items }: NodeCode,
  values: LiveValues,
): GraphNode {
  const { id, forEach } = node;
  const bound = { ...node };
  /** The engine asks a guard about the items in order, straight after it has had the list. */
  let unasked: Iterator<unknown, unknown> | undefined;
  if (items && forEach) {
    const list = formulaOf(items, () => {
      const answer = answerOf(
        () => items(values.state),
        (cause) => values.thrown.set(id, cause),
      );
      if (!Array.isArray(answer)) throw new Error('it did not return an array');
      const copy = [...(answer as unknown[])];
      values.lists.set(id, copy);
      unasked = copy.values();
      return copy.map((item) => values.view(item));
    });
    bound.forEach = { ...forEach, items: list };
  }
  if (when) {
    const isPerItem = forEach !== undefined && when.length > 1;
    const itemIn = (scope: Scope) => (unasked ? unasked.next().value : scope('item'));
    const guard = formulaOf(when, (scope) =>
      truthOf(guardAnswer(values, () => when(values.state, { item: isPerItem ? itemIn(scope) : undefined }))),
    );
    bound.when = { ...guard, reads: isPerItem ? [{ context: 'item', keys: [] }] : [] };
  }
  if (compensateWhen && node.compensation) {
    const guard = formulaOf(compensateWhen, (scope) => {
      const index = scope('index');
      const list = values.lists.get(id);
      const item = typeof index !== 'number' ? undefined : list ? list[index] : scope('item');
      return truthOf(guardAnswer(values, () => compensateWhen(values.state, { item })));
    });
    bound.compensation = { ...node.compensation, when: guard };
  }
  return bound;
}

function boundLoop(loop: Loop, { exitWhen, progress }: LoopCode, values: LiveValues): Loop {
  const bind = (code: LoopCode['exitWhen'], convert: (answer: unknown) => Json) =>
    code && formulaOf(code, () => convert(guardAnswer(values, () => code(values.state))));
  return {
    ...loop,
    exitWhen: bind(exitWhen, truthOf) ?? loop.exitWhen,
    progress: bind(progress, jsonView) ?? loop.progress,
  };
}

export function boundGraph({ graph, code }: Program, values: LiveValues): Graph {
  if (!code || code.nodes.size + code.loops.size === 0) return graph;
  const nodes = new Map(graph.nodes);
  for (const [id, own] of code.nodes) nodes.set(id, boundNode(nodeOf(graph, id), own, values));
  const loops = new Map<Loop | undefined, Loop>();
  for (const loop of graph.loops) {
    loops.set(loop, {
      ...boundLoop(loop, code.loops.get(loop.id) ?? {}, values),
      parent: loops.get(loop.parent),
    });
  }
  return { ...graph, nodes, loops: [...loops.values()] };
}
