// The part of a graph's shape that reports need. The journal records it, since the file may change or be deleted.
import type { Graph, GraphNode, NodeId, Reference, Repetition } from '../graph/model.js';

/** `from` is null for a route of the whole graph or of a loop. `route` is as in `edge_selected`. */
export type OutlineRoute = [from: NodeId | null, to: NodeId, route: string, guard: string | null];

type Budget = number | null;
export type OutlineLoop = [id: string, members: NodeId[], passes: Budget, timeout: Budget, tokens: Budget];

/** Rows are lists, not objects: they are smaller, and redaction masks any key named like a sensitive field. */
export interface Outline {
  after: [node: NodeId, dependencies: NodeId[]][];
  /** The joins that need only some of what leads to them. */
  quorums: [node: NodeId, need: number][];
  guards: [node: NodeId, when: string][];
  routes: OutlineRoute[];
  loops: OutlineLoop[];
}

function routeTo(from: NodeId | null, target: Reference | undefined, route: string): OutlineRoute[] {
  return target ? [[from, target.name, route, null]] : [];
}

function edgeRoutes({ outgoing }: GraphNode): OutlineRoute[] {
  return outgoing.map(({ from, to, choice }) =>
    typeof choice === 'object' ? [from, to, 'guard', choice.text] : [from, to, choice ?? 'plain', null],
  );
}

function listRoutes({ nodes, loops, control }: Graph): OutlineRoute[] {
  const routed = [...nodes.values()].filter(
    ({ routes }) => control ?? routes.failed ?? routes.rejected ?? routes.expired,
  );
  return [
    ...routed.flatMap((node) => [
      ...(control ? edgeRoutes(node) : []),
      ...routeTo(node.id, node.routes.failed, 'on_failure'),
      ...routeTo(node.id, node.routes.rejected, 'on_rejected'),
      ...routeTo(node.id, node.routes.expired, 'on_expired'),
    ]),
    ...(control?.groups ?? []).flatMap((group) =>
      routeTo(group.source.name, group.onPartialFailure, 'on_partial_failure'),
    ),
    ...(control?.cycles ?? loops).flatMap((loop) => routeTo(null, loop.onExhausted, 'on_exhausted')),
    ...routeTo(null, control?.onError, 'on_unhandled_error'),
    ...routeTo(null, control?.onCancel, 'on_cancel'),
  ];
}

function loopRow({ id, members, maxIterations, timeout, maxTokens }: Repetition): OutlineLoop {
  return [id, members.map(({ name }) => name), maxIterations ?? null, timeout ?? null, maxTokens ?? null];
}

export function buildOutline(graph: Graph): Outline {
  const nodes = [...graph.nodes.values()];
  const dependents = graph.control ? [] : nodes.filter(({ incoming }) => incoming.length > 0);
  return {
    after: dependents.map(({ id, incoming }) => [id, incoming.map(({ from }) => from)]),
    quorums: nodes.flatMap(({ id, trigger: { kind, need } }) =>
      need !== 'all' && (kind === 'dependencies' || kind === 'branches') ? [[id, need]] : [],
    ),
    guards: nodes.filter(({ when }) => when).map(({ id, when }) => [id, when?.text ?? '']),
    routes: listRoutes(graph),
    loops: (graph.control?.cycles ?? graph.loops).map(loopRow),
  };
}
