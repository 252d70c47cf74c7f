// What dry runs and scenarios say about guards: which answers a guard can give, judging by the graph alone, and
// why it gave the answer that it did.
import { type Condition, guardedEdges, implies, not, parseCondition } from '../check/analysis/conditions.js';
import type { GuardTrace } from '../engine/events.js';
import type { Edge, Expression, GraphNode } from '../graph/model.js';

const either = [true, false];
/** This limit keeps a wide router cheap to analyse. A dropped fact only leaves more answers possible. */
const MAX_FACTS = 32;

/** Returns the answers that a guard can give. One that reads anything is assumed to give either. */
export function possibleAnswers(guard: Expression | undefined): readonly boolean[] {
  if (!guard || guard.reads.length > 0) return either;
  try {
    return [Boolean(guard.evaluate(() => undefined))];
  } catch {
    return [];
  }
}

/** Returns what is known when a node's edges are tried: a gate follows its edges only if it was approved. */
function factsAt({ gate }: GraphNode): Condition[] {
  const field = gate?.decisionField?.name;
  const approved = field && parseCondition({ text: `state['${field}'].status == 'approved'` });
  return approved ? [approved] : [];
}

function answersGiven(facts: Condition[], condition: Condition): readonly boolean[] {
  const premise: Condition = { needs: 'all', parts: facts };
  if (implies(premise, condition)) return [true];
  return implies(premise, not(condition)) ? [false] : either;
}

/** Returns the possible answers of each guarded edge, in the order of trial. An edge that is never tried has none. */
export function possibleEdgeAnswers(node: GraphNode): Map<Edge, readonly boolean[]> {
  const edges = guardedEdges(node).sort((a, b) => (a.choice.priority ?? 0) - (b.choice.priority ?? 0));
  const answers = new Map<Edge, readonly boolean[]>(edges.map((edge) => [edge, []]));
  const facts = factsAt(node);
  for (const edge of edges) {
    const { guard } = edge.choice;
    const condition = guard?.reads.length ? parseCondition(edge.choice) : undefined;
    const own = condition ? answersGiven(facts, condition) : possibleAnswers(guard);
    answers.set(edge, own);
    if (!own.includes(false)) break;
    if (condition && facts.length < MAX_FACTS) facts.push(not(condition));
  }
  return answers;
}

export function describeGuard({ guard = '', values = {} }: Partial<GuardTrace>, holds: boolean): string {
  const reads = Object.entries(values).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  return `${guard.trim()} is ${holds}${reads.length > 0 ? `, with ${reads.join(', ')}` : ''}`;
}
