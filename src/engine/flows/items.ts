// Working out a `for_each` node's items, and its result from theirs.
import { messageOf } from '../../base/errors.js';
import { type Json, asType, describeType, typeOf } from '../../base/json.js';
import { readsBack } from '../../base/numbers.js';
import type { Expression } from '../../graph/formula.js';
import { MAX_ITEMS } from '../../graph/limits.js';
import type { NodeReady } from '../events.js';
import type { Run } from '../run.js';
import type { Transition } from '../step.js';
import { ask } from '../values/guards.js';
import { type EvalContext, environmentOf, valueOf } from '../values/scope.js';
import type { FanOut } from './fan-out.js';

export function readsItem(guard: Expression, { nodeState }: EvalContext): boolean {
  const reads = (formula: Expression | undefined, wanted: string) =>
    formula?.reads.filter(({ context }) => context === wanted) ?? [];
  const variables = reads(guard, 'env').map(({ keys: [name = ''] }) => nodeState?.node.env.get(name));
  return [guard, ...variables].some((formula) => reads(formula, 'item').length > 0);
}

function listOf(run: Run, formula: Expression, evalContext: EvalContext): Json[] {
  const value = valueOf(formula, environmentOf(run, evalContext).scope, 'its for_each');
  const list = asType(value, 'array', readsBack);
  if (!Array.isArray(list)) throw new Error(`its for_each gave ${describeType(typeOf(value))}, not a list`);
  if (list.length > MAX_ITEMS)
    throw new Error(`its for_each has ${list.length} items, over the limit of ${MAX_ITEMS}`);
  return list;
}

/** A list that cannot be had fails the node. An item's guard that has no answer throws, like any guard. */
export function planItems(
  run: Run,
  formula: Expression,
  evalContext: EvalContext,
  guard?: Expression,
): Partial<NodeReady> {
  let items;
  try {
    items = listOf(run, formula, evalContext);
  } catch (error) {
    return { items: [], reason: messageOf(error) };
  }
  const plan = { items, ...(evalContext.nodeState?.node.forEach?.failFast === false && { all_items: true }) };
  if (!guard) return plan;
  const isSelected = (item: Json, index: number): boolean =>
    ask(
      guard,
      environmentOf(run, { ...evalContext, item }).scope,
      `"${evalContext.nodeState?.node.id}[${index}]"`,
    ).holds;
  return { ...plan, left_out: items.flatMap((item, index) => (isSelected(item, index) ? [] : [index])) };
}

export function gather(transition: Transition, fanOut: FanOut): void {
  const node = fanOut.nodeState.node.id;
  const common = {
    type: 'node_end',
    node,
    latency_ms: transition.now - (transition.run.record.node(node).startedAt ?? transition.now),
  } as const;
  const failure = fanOut.outcome();
  const ends = fanOut.ends();
  // The good items keep their results, unless the node was cut short.
  const hasResults =
    !fanOut.failure || (fanOut.failure.tolerated && fanOut.failed.size > 0 && !fanOut.isOverLimit);
  transition.emit({
    ...common,
    status: 'succeeded',
    ...failure,
    output: hasResults ? ends.map((_, item) => fanOut.done.get(item)?.output ?? null) : undefined,
    env: Object.fromEntries(ends.flatMap((end) => Object.entries(end?.env ?? {}))),
    path: ends.flatMap((end) => end?.path ?? []),
    summary: ends.flatMap((end) => end?.summary ?? []).join('\n') || undefined,
  });
}
