// The answers that a guard can give, as far as the graph alone tells. In doubt, it can give both.
import { type Condition, conditionOf, guardedEdges, not } from '../../check/control/conditions.js';
import { implies } from '../../check/control/implication.js';
import type { Expression } from '../../graph/formula.js';
import type { Edge, GraphNode } from '../../graph/model.js';

const either = [true, false];
/** Forgetting one only leaves more in doubt, and keeps a wide router cheap. */
const mostFacts = 32;

export function answersOf(guard: Expression | undefined): readonly boolean[] {
  if (!guard || guard.reads.length > 0) return either;
  try {
    return [Boolean(guard.evaluate(() => undefined))];
  } catch {
    return [];
  }
}

/** Only an approval leaves a gate by its edges. */
function factsAt({ gate }: GraphNode): Condition[] {
  const field = gate?.decisionField?.name;
  const approved = field && conditionOf({ text: `state['${field}'].status == 'approved'` });
  return approved ? [approved] : [];
}

function answersGiven(facts: Condition[], condition: Condition): readonly boolean[] {
  const premise: Condition = { needs: 'all', parts: facts };
  if (implies(premise, condition)) return [true];
  return implies(premise, not(condition)) ? [false] : either;
}

/** For each of a node's guarded edges, in the order that they are tried. One that is never asked has none. */
export function edgeAnswersOf(node: GraphNode): Map<Edge, readonly boolean[]> {
  const edges = guardedEdges(node).sort((a, b) => (a.choice.priority ?? 0) - (b.choice.priority ?? 0));
  const answers = new Map<Edge, readonly boolean[]>(edges.map((edge) => [edge, []]));
  const facts = factsAt(node);
  for (const edge of edges) {
    const { guard } = edge.choice;
    const condition = guard?.reads.length ? conditionOf(edge.choice) : undefined;
    const own = condition ? answersGiven(facts, condition) : answersOf(guard);
    answers.set(edge, own);
    if (!own.includes(false)) break;
    if (condition && facts.length < mostFacts) facts.push(not(condition));
  }
  return answers;
}
