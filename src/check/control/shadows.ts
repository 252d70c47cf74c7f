import { type Diagnostic, warningAt } from '../../base/diagnostics.js';
import type { GraphNode } from '../../graph/model.js';
import {
  type Condition,
  type GuardedEdge,
  type Test,
  conditionOf,
  guardedEdges,
  testsOf,
} from './conditions.js';
import { implies } from './implication.js';

/** Pairs of guards tried at one node. Equalities are looked up instead, so a switch of any width is exact. */
const MOST_PAIRS = 10_000;

interface Guard {
  edge: GuardedEdge;
  condition: Condition;
}

export function* shadowedGuards(node: GraphNode): Iterable<Diagnostic> {
  const equalities = new Map<string, Guard>();
  const others: Guard[] = [];
  let pairs = 0;
  for (const guard of inOrderTried(node)) {
    const { edge, condition } = guard;
    const rivals = testsOf(condition).flatMap((test) => equalities.get(valueKey(test)) ?? []);
    pairs += others.length;
    const earlier = rivals
      .concat(pairs > MOST_PAIRS ? [] : others)
      .find((rival) => implies(condition, rival.condition));
    if (earlier) yield shadowFault(edge, earlier.edge);
    else if (isEquality(condition)) equalities.set(valueKey(condition), guard);
    else others.push(guard);
  }
}

function inOrderTried(node: GraphNode): Guard[] {
  const edges = guardedEdges(node).filter(({ choice }) => choice.priority !== undefined);
  if (edges.length < 2) return [];
  return edges
    .sort((a, b) => Number(a.choice.priority) - Number(b.choice.priority))
    .flatMap((edge) => {
      const condition = conditionOf(edge.choice);
      return condition ? { edge, condition } : [];
    });
}

function isEquality(condition: Condition): condition is Test {
  return 'subject' in condition && condition.holds && condition.comparison?.relation === '==';
}

function valueKey({ subject, comparison }: Test): string {
  return JSON.stringify([subject, comparison?.value]);
}

function shadowFault({ from, to, at }: GuardedEdge, earlier: GuardedEdge): Diagnostic {
  const message = `the edge ${from} → ${to} is never taken: whenever its guard holds, so does that of the edge to "${earlier.to}", which is tried first`;
  const fix = 'give the narrower guard the lower "priority"';
  return {
    ...warningAt({ path: [...at, 'when'] }, 'shadowed-guard', message, fix),
    related: [{ place: { path: [...earlier.at, 'when'] }, message: 'this guard is tried first' }],
  };
}
