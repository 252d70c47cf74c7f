// Which edges belong to an approval and which to a refusal. The format does not say, so it is read from the guards.
import type { Edge, Graph, GraphNode, NodeId } from '../../graph/model.js';
import { type Condition, type Test, conditionOf, guardedEdges, not, testsOf } from './conditions.js';
import { implies } from './implication.js';

export type Stance = 'granted' | 'refused';

/** A run records approved, rejected or expired. Designs have words of their own. */
const granting = /^(approved?|granted|accepted|allowed|authori[sz]ed)$/i;
const refusing = /^(rejected|reject|denied|refused|declined|expired|lapsed|timed[ _-]?out)$/i;

/** The edges of a node that can be taken only on one side of the decision in `field`. */
function stancesOf(node: GraphNode, field: string | undefined): Map<Edge, Stance> {
  const stances = new Map<Edge, Stance>();
  if (field === undefined) return stances;
  const failures: Condition[] = [];
  for (const edge of guardedEdges(node)) {
    const condition = edge.choice.text.includes(field) ? conditionOf(edge.choice) : undefined;
    if (!condition) continue;
    failures.push(not(condition));
    const stance = stanceOf(condition, field);
    if (stance) stances.set(edge, stance);
  }
  const fallback = node.outgoing.find(({ choice }) => choice === 'default');
  const stance = fallback && stanceOf({ needs: 'all', parts: failures }, field);
  return stance ? stances.set(fallback, stance) : stances;
}

function stanceOf(condition: Condition, field: string): Stance | undefined {
  const testsFor = (words: RegExp): Test[] =>
    testsOf(condition)
      .filter(({ subject }) => subject === field || subject.startsWith(`${field}[`))
      .filter(({ comparison }) => comparison?.relation === '==' && words.test(String(comparison.value)))
      .map((test) => ({ ...test, holds: true }));
  const grants = testsFor(granting);
  if (grants.some((test) => implies(condition, test))) return 'granted';
  const refusals = [...grants.map(not), ...testsFor(refusing)];
  return refusals.length > 0 && implies(condition, { needs: 'any', parts: refusals }) ? 'refused' : undefined;
}

/** An edge to a refusal's target counts only if it asks for an approval, or an approval has nowhere else to go. */
export function grantedEdges(gate: GraphNode): Edge[] {
  const stances = stancesOf(gate, gate.gate?.decisionField?.name);
  const open = gate.outgoing.filter((edge) => stances.get(edge) !== 'refused');
  const { rejected, expired } = gate.routes;
  const own = open.filter(
    (edge) => stances.has(edge) || (edge.to !== rejected?.name && edge.to !== expired?.name),
  );
  const guarded = open.filter(({ choice }) => typeof choice === 'object');
  return [own, guarded].find(({ length }) => length > 0) ?? open;
}

/** The gate of each decision field that no other node writes. */
function soleDeciders({ nodes }: Graph): Map<string, NodeId> {
  const deciders = new Map<string, NodeId>();
  for (const { id, gate } of nodes.values())
    if (gate?.decisionField) deciders.set(gate.decisionField.name, id);
  for (const { id, writes } of nodes.values()) {
    for (const { name } of writes) if (deciders.get(name) !== id) deciders.delete(name);
  }
  return deciders;
}

/** Every edge, wherever it is, that can be taken only on one side of a gate's decision. */
export function* stancesOnDecisions(
  graph: Graph,
): Iterable<{ edge: Edge; gate: NodeId; field: string; stance: Stance }> {
  const deciders = soleDeciders(graph);
  for (const node of graph.nodes.values()) {
    const words = guardedEdges(node).flatMap(({ choice }) => choice.text.split(/[^\w-]+/));
    for (const field of new Set(words)) {
      const gate = deciders.get(field);
      if (gate === undefined) continue;
      for (const [edge, stance] of stancesOf(node, field)) yield { edge, gate, field, stance };
    }
  }
}
