// Whether a gate's request still says what it would say now that the setup nodes have run again.
// Its texts are worked out twice from the moment of the request, with the old and the new results of setup nodes.
// Both happen in this process, so nothing else that has changed since can make a difference.
import { type Json, asText, isObject } from '../../base/json.js';
import { type Expression, LazyObject, type Read, type Scope } from '../../graph/formula.js';
import type { NodeState } from '../flows/flow.js';
import type { Run } from '../run.js';
import type { Moment } from '../values/moment.js';
import { environmentOf } from '../values/scope.js';

function valueRead(scope: Scope, { context, keys }: Read): Json | LazyObject | undefined {
  try {
    return keys.reduce((value, key) => {
      if (value instanceof LazyObject) return value.get(key);
      if (!isObject(value)) return value;
      return Object.entries(value).find(([name]) => name.toLowerCase() === key.toLowerCase())?.[1];
    }, scope(context));
  } catch {
    return undefined;
  }
}

/** A text that has lost its value, as it may with a field that is not stored, is judged by what it reads. */
function textAt(run: Run, nodeState: NodeState, moment: Moment, formula: Expression): string {
  const { scope } = environmentOf(run, { nodeState, moment });
  try {
    return asText(formula.evaluate(scope));
  } catch {
    return JSON.stringify(formula.reads.map((read) => valueRead(scope, read)));
  }
}

/** Why the gate's latest request has to be replaced, if it has to be. */
export function whyOutdated(run: Run, nodeState: NodeState): string | undefined {
  const { node, askedAt: fresh } = nodeState;
  const original = fresh && run.setups.beforeRepeats(fresh);
  if (!original) return undefined;
  const { request } = run.record.node(node.id);
  const changed = (['message', 'show'] as const).filter((key) => {
    const formula = node.gate?.[key];
    if (!formula) return false;
    const text = textAt(run, nodeState, fresh, formula);
    // The journal lacks an old output that went to a field that is not stored, but it has the text that was shown.
    return text !== request?.[key] && text !== textAt(run, nodeState, original, formula);
  });
  if (changed.length === 0) return undefined;
  const what = changed.length > 1 ? '"message" and "show" read' : `"${changed.join()}" reads`;
  return `its ${what} differently now that the setup nodes have run again`;
}
