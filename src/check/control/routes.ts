// After each node, control has somewhere to go, and only one way to choose it.
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import type { Edge, GraphNode, GuardedChoice } from '../../graph/model.js';
import type { InvalidPaths } from '../damage.js';
import type { ControlAnalysis } from './analysis.js';
import { guardedEdges } from './conditions.js';
import { shadowedGuards } from './shadows.js';
import { firstFound } from './stages.js';

export function* checkRoutes({ graph }: ControlAnalysis, damage: InvalidPaths): Iterable<Diagnostic> {
  for (const node of graph.nodes.values()) {
    if (node.terminal) continue;
    yield* firstFound(
      () => deadEnd(node),
      () => duplicateEdges(node),
      () => missingRefusalEdges(node),
      () => partialRouting(node),
      () => duplicateGuards(node),
      () => ambiguousPriorities(node, damage),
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
  const keyOf = ({ to, choice }: Edge) =>
    typeof choice === 'object' ? `${to} when ${compact(choice)}` : `${to} ${choice}`;
  for (const [edge, first] of repeats(outgoing, keyOf)) {
    const message = `the edge ${edge.from} → ${edge.to} is declared twice`;
    yield beside(first, errorAt({ path: edge.at }, 'duplicate-edge', message, 'remove one of them'));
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
    yield beside(first, errorAt({ path: [...second.at, 'default'] }, 'default-count', message, fix));
  }
}

function* duplicateGuards(node: GraphNode): Iterable<Diagnostic> {
  for (const [edge, first] of repeats(guardedEdges(node), ({ choice }) => compact(choice))) {
    const message = `the edges from "${node.id}" to "${first.to}" and to "${edge.to}" have the same guard, and only one can be taken`;
    const fix = 'change one guard, or use a parallel group to run both';
    yield beside(first, errorAt({ path: [...edge.at, 'when'] }, 'duplicate-guard', message, fix));
  }
}

function* ambiguousPriorities(node: GraphNode, damage: InvalidPaths): Iterable<Diagnostic> {
  const edges = guardedEdges(node).filter(({ at }) => !damage.touches([...at, 'priority']));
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
    yield beside(first, errorAt({ path: [...edge.at, 'priority'] }, 'ambiguous-priority', message, fix));
  }
}

/** Without the whitespace outside string literals. */
function compact({ text }: GuardedChoice): string {
  return text.replace(/("(?:[^"\\]|\\.)*"?|'[^']*'?)|\s+/gs, '$1');
}

/** Each edge whose key an earlier one has, and the first that has it. */
function* repeats<T extends Edge>(edges: readonly T[], keyOf: (edge: T) => unknown): Iterable<[T, T]> {
  if (edges.length < 2) return;
  const firsts = new Map<unknown, T>();
  for (const edge of edges) {
    const key = keyOf(edge);
    const first = firsts.get(key);
    if (first) yield [edge, first];
    else firsts.set(key, edge);
  }
}

function beside(other: Edge, fault: Diagnostic): Diagnostic {
  return { ...fault, related: [{ place: { path: other.at }, message: 'the other edge is here' }] };
}
