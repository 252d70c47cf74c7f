// Rules about the edges of a Graph Spec. Every node can be reached, and after it control has somewhere to go and only
// one way to choose it.
import { type Diagnostic, errorAt, warningAt } from '../../base/diagnostics.js';
import { type Edge, type GraphNode, type GuardedChoice, getNode } from '../../graph/model.js';
import { type InvalidPaths, withRelated } from '../analysis/analysis.js';
import { finishingOrder } from '../analysis/components.js';
import {
  type Condition,
  type GuardedEdge,
  type Test,
  guardedEdges,
  implies,
  listTests,
  parseCondition,
} from '../analysis/conditions.js';
import type { ControlAnalysis } from '../analysis/control-flow.js';
import { firstFound, quoteNames } from './reporting.js';

export function* checkRoutes({ graph }: ControlAnalysis, invalid: InvalidPaths): Iterable<Diagnostic> {
  for (const node of graph.nodes.values()) {
    if (node.terminal) continue;
    yield* firstFound(
      () => deadEnd(node),
      () => duplicateEdges(node),
      () => missingRefusalEdges(node),
      () => partialRouting(node),
      () => duplicateGuards(node),
      () => ambiguousPriorities(node, invalid),
      () => shadowedGuards(node),
    );
  }
}

function* deadEnd({ id, at, outgoing }: GraphNode): Iterable<Diagnostic> {
  if (outgoing.length > 0) return;
  const message = `no edge leaves "${id}", so a run has nowhere to go when it succeeds`;
  yield errorAt({ path: [...at, 'id'] }, 'dead-end', message, 'add an edge from it, or make it a terminal');
}

function* duplicateEdges({ outgoing }: GraphNode): Iterable<Diagnostic> {
  const toKey = ({ to, choice }: Edge) =>
    typeof choice === 'object' ? `${to} when ${compact(choice)}` : `${to} ${choice}`;
  for (const [edge, first] of repeats(outgoing, toKey)) {
    const message = `the edge ${edge.from} → ${edge.to} is declared twice`;
    yield withOtherEdge(first, errorAt({ path: edge.at }, 'duplicate-edge', message, 'remove one of them'));
  }
}

function* missingRefusalEdges({ id, routes, outgoing }: GraphNode): Iterable<Diagnostic> {
  const { rejected, expired } = routes;
  for (const route of rejected?.name === expired?.name ? [rejected] : [rejected, expired]) {
    if (!route || outgoing.some(({ to }) => to === route.name)) continue;
    const message = `the "${route.at.at(-1)}" of "${id}" is "${route.name}", but there is no edge ${id} → ${route.name}`;
    const fix = 'add that edge, with a guard on the decision or as the default';
    yield errorAt({ path: route.at }, 'approval-route-without-edge', message, fix);
  }
}

function* partialRouting({ id, at, kind, outgoing }: GraphNode): Iterable<Diagnostic> {
  const plain = outgoing.filter(({ choice }) => !choice);
  if (kind !== 'router' && plain.length === outgoing.length) return;
  const [first, second] = outgoing.filter(({ choice }) => choice === 'default');
  const place = { path: [...at, 'id'] };
  if (outgoing.length === 1) {
    const message = `"${id}" chooses a route, but only one edge leaves it`;
    const fix = `add another, or make it ${kind === 'router' ? 'a task with ' : ''}a plain edge`;
    yield errorAt(place, 'router-single-exit', message, fix);
  } else if (plain[0]) {
    const message = `"${id}" chooses one route, but its edge to "${plain[0].to}" has no guard and is not the default`;
    const fix = first ? 'give the edge a "when"' : 'give the edge "default: true", or a "when"';
    yield errorAt({ path: plain[0].at }, 'unguarded-route', message, fix);
  } else if (!first) {
    const message = `"${id}" has no default edge, so a run has nowhere to go when no guard holds`;
    yield errorAt(place, 'default-count', message, 'add an edge with "default: true"');
  } else if (second) {
    const message = `"${id}" has more than one default edge: to "${first.to}" and to "${second.to}"`;
    const fix = 'keep one, and give the others a "when"';
    yield withOtherEdge(first, errorAt({ path: [...second.at, 'default'] }, 'default-count', message, fix));
  }
}

function* duplicateGuards(node: GraphNode): Iterable<Diagnostic> {
  for (const [edge, first] of repeats(guardedEdges(node), ({ choice }) => compact(choice))) {
    const message = `the edges from "${node.id}" to "${first.to}" and to "${edge.to}" have the same guard, and only one can be taken`;
    const fix = 'change one guard, or use a parallel group to run both';
    yield withOtherEdge(first, errorAt({ path: [...edge.at, 'when'] }, 'duplicate-guard', message, fix));
  }
}

function* ambiguousPriorities(node: GraphNode, invalid: InvalidPaths): Iterable<Diagnostic> {
  const edges = guardedEdges(node).filter(({ at }) => !invalid.touches([...at, 'priority']));
  if (edges.length < 2) return;
  const fix = 'give each guarded edge its own "priority"; the lowest is tried first';
  const unranked = edges.find(({ choice }) => choice.priority === undefined);
  if (unranked) {
    const message = `"${node.id}" has several guards, but its edge to "${unranked.to}" has no priority`;
    yield errorAt({ path: unranked.at }, 'ambiguous-priority', message, fix);
    return;
  }
  for (const [edge, first] of repeats(edges, ({ choice }) => choice.priority)) {
    const message = `the edges from "${node.id}" to "${first.to}" and to "${edge.to}" both have priority ${edge.choice.priority}`;
    yield withOtherEdge(
      first,
      errorAt({ path: [...edge.at, 'priority'] }, 'ambiguous-priority', message, fix),
    );
  }
}

/** Returns the guard without the whitespace outside its string literals. */
function compact({ text }: GuardedChoice): string {
  return text.replace(/("(?:[^"\\]|\\.)*"?|'[^']*'?)|\s+/gs, '$1');
}

/** Pairs each edge whose key is a repeat with the first edge that has that key. */
function* repeats<T extends Edge>(edges: readonly T[], toKey: (edge: T) => unknown): Iterable<[T, T]> {
  if (edges.length < 2) return;
  const firsts = new Map<unknown, T>();
  for (const edge of edges) {
    const key = toKey(edge);
    const first = firsts.get(key);
    if (first) yield [edge, first];
    else firsts.set(key, edge);
  }
}

function withOtherEdge(other: Edge, diagnostic: Diagnostic): Diagnostic {
  return withRelated(diagnostic, { path: other.at }, 'the other edge is here');
}

/** The most pairs of guards that are compared at one node. Equalities are looked up, so they have no limit. */
const MOST_PAIRS = 10_000;

interface Guard {
  edge: GuardedEdge;
  condition: Condition;
}

function* shadowedGuards(node: GraphNode): Iterable<Diagnostic> {
  const equalities = new Map<string, Guard>();
  const others: Guard[] = [];
  let pairs = 0;
  for (const guard of inOrderTried(node)) {
    const { edge, condition } = guard;
    const rivals = listTests(condition).flatMap((test) => equalities.get(valueKey(test)) ?? []);
    pairs += others.length;
    const earlier = rivals
      .concat(pairs > MOST_PAIRS ? [] : others)
      .find((rival) => implies(condition, rival.condition));
    if (earlier) {
      const message = `the edge ${edge.from} → ${edge.to} is never taken: whenever its guard holds, so does that of the edge to "${earlier.edge.to}", which is tried first`;
      const fix = 'give the narrower guard the lower "priority"';
      const diagnostic = warningAt({ path: [...edge.at, 'when'] }, 'shadowed-guard', message, fix);
      yield withRelated(diagnostic, { path: [...earlier.edge.at, 'when'] }, 'this guard is tried first');
    } else if (isEquality(condition)) equalities.set(valueKey(condition), guard);
    else others.push(guard);
  }
}

function inOrderTried(node: GraphNode): Guard[] {
  const edges = guardedEdges(node).filter(({ choice }) => choice.priority !== undefined);
  if (edges.length < 2) return [];
  return edges
    .sort((a, b) => Number(a.choice.priority) - Number(b.choice.priority))
    .flatMap((edge) => {
      const condition = parseCondition(edge.choice);
      return condition ? { edge, condition } : [];
    });
}

function isEquality(condition: Condition): condition is Test {
  return 'subject' in condition && condition.holds && condition.comparison?.relation === '==';
}

function valueKey({ subject, comparison }: Test): string {
  return JSON.stringify([subject, comparison?.value]);
}

/** Reports each node that has no way in, but not the nodes that are only cut off behind it. */
export function* checkReachability({ graph, control, moves }: ControlAnalysis): Iterable<Diagnostic> {
  const covered = moves.reachableFrom([control.entry]);
  const nodes = [...graph.nodes.keys()].filter((id) => !covered.has(id)).reverse();
  const from = (id: string) => moves.from(id).filter(({ to }) => !covered.has(to));
  for (const id of finishingOrder({ nodes, from }).reverse()) {
    if (covered.has(id)) continue;
    const lost = [...moves.reachableFrom([id], ({ to }) => !covered.has(to))];
    for (const one of lost) covered.add(one);
    const behind = lost.length > 1 ? `, and so none to ${quoteNames(lost.slice(1))}` : '';
    const message = `no route leads from the entry "${control.entry}" to "${id}"${behind}`;
    const place = { path: [...getNode(graph, id).at, 'id'] };
    yield errorAt(place, 'unreachable-node', message, 'add an edge to it, or remove it');
  }
}
