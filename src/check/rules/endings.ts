// Handlers and `finally` nodes run as the run ends, so nothing else may say when they do.
import { type Diagnostic, errorAt, warningAt } from '../../base/diagnostics.js';
import { type GraphNode, type NodeId, type Reference, nodeOf } from '../../graph/model.js';
import { routesOf } from '../../graph/routes.js';
import type { Analysis } from '../analysis.js';
import { type NodeSet, only, unionOf } from '../node-set.js';

export function* checkEndings(analysis: Analysis): Iterable<Diagnostic> {
  const { graph } = analysis;
  if (!analysis.phases.hasEnding) return;
  const upstream = handlersUpstream(analysis);
  const setOf = (id: NodeId) => upstream.get(id) ?? 0n;
  for (const { from, loop, handler } of routesOf(graph)) {
    const sources = from ? [from.id] : loop.members.map(({ name }) => name);
    const target = nodeOf(graph, handler.name);
    if (target.trigger.kind === 'finally') {
      const message = `"${target.id}" is in "finally", so it cannot be a handler too`;
      yield errorAt({ path: handler.at }, 'misplaced-handler', message, 'it runs anyway: remove this route');
    } else if (target === from) {
      yield backwardRoute(handler, `"${from.id}" cannot be its own handler`);
    } else if (target.incoming.length === 0 && (unionOf(sources.map(setOf)) & setOf(target.id)) !== 0n) {
      yield backwardRoute(
        handler,
        `"${target.id}" comes before "${(from ?? loop).id}", so it cannot be its handler`,
      );
    }
  }
  for (const node of graph.nodes.values()) {
    yield* misplacements(node, analysis);
    if (node.compensation && !analysis.phases.isOrdinary(node.id)) yield lateCompensation(node);
    if (!node.routes.failed || !node.allowFailure) continue;
    const message = `"${node.id}" has "allow_failure", so its "on_failure" is never taken`;
    yield warningAt({ path: node.routes.failed.at }, 'handler-never-runs', message, 'remove one of the two');
  }
}

function lateCompensation({ id, at }: GraphNode): Diagnostic {
  const message = `"${id}" runs with the handlers or "finally", when compensations are over, so it cannot have one`;
  const place = { path: [...at, 'compensate'], key: true };
  return errorAt(place, 'misplaced-compensation', message, 'remove "compensate"');
}

function backwardRoute({ at }: Reference, message: string): Diagnostic {
  const fix = 'name a node of its own; to try again, use "retry" or a loop';
  return errorAt({ path: at }, 'route-leads-back', message, fix);
}

/** For each node, the handlers that it is or comes after. */
function handlersUpstream({ order, phases }: Analysis): Map<NodeId, NodeSet> {
  const upstream = new Map<NodeId, NodeSet>();
  let handlers = 0;
  for (const { id, trigger, incoming } of order.filter((node) => !phases.isOrdinary(node.id))) {
    const own = trigger.kind === 'handler' ? only(handlers++) : 0n;
    upstream.set(id, unionOf([own, ...incoming.map(({ from }) => upstream.get(from) ?? 0n)]));
  }
  return upstream;
}

function* misplacements(
  { id, at, trigger, incoming }: GraphNode,
  { nesting }: Analysis,
): Iterable<Diagnostic> {
  if (trigger.kind === 'dependencies') return;
  const [rule, role] =
    trigger.kind === 'handler'
      ? ['misplaced-handler', `"${id}" is a handler, which runs only when routed to`]
      : ['misplaced-finally', `"${id}" is in "finally", which runs when the run ends`];
  if (incoming.length > 0) {
    const fix = 'remove "after": it can read any ordinary node without it';
    yield errorAt({ path: [...at, 'after'], key: true }, rule, `${role}, so it cannot have "after"`, fix);
  }
  const loop = nesting.around(id).at(-1);
  if (loop) {
    const message = `${role}, so it cannot be in the loop "${loop.id}"`;
    yield errorAt({ path: [...loop.at, 'nodes'], text: id }, rule, message, 'take it out of the loop');
  }
}
