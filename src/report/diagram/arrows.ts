// The arrows of a graph's diagram.
import type { Edge, Graph, NodeId, Reference } from '../../graph/model.js';

/** The ends of arrows that are not nodes. */
export const markers = { start: Symbol('start'), anywhere: Symbol('any node'), ending: Symbol('any ending') };

export interface Arrow {
  from: NodeId | symbol;
  to: NodeId;
  text?: string;
  dashed?: boolean;
}

function edgeArrow({ from, to, choice }: Edge): Arrow {
  return { from, to, text: choice === 'default' ? 'otherwise' : choice?.text };
}

function route(from: Arrow['from'], target: Reference | undefined, text: string): Arrow[] {
  return target ? [{ from, to: target.name, text, dashed: true }] : [];
}

function endingArrows({ loops, finally: last }: Graph): Arrow[] {
  return [
    ...loops.flatMap(({ members, onExhausted }) =>
      route(members.at(-1)?.name ?? markers.anywhere, onExhausted, 'exhausted'),
    ),
    ...last.map((to) => ({ from: markers.ending, to, text: 'finally', dashed: true })),
  ];
}

/** Every node of a spec names a failure route, and mostly the same one. An arrow for each would bury the rest. */
function usualFailureRoute({ nodes, control }: Graph): Reference | undefined {
  const targets = [...nodes.values()].filter(({ terminal }) => !terminal).map(({ routes }) => routes.failed);
  if (!control || targets.includes(undefined)) return undefined;
  const counts = new Map<NodeId | undefined, number>();
  for (const target of targets) counts.set(target?.name, (counts.get(target?.name) ?? 0) + 1);
  return targets.find((target) => (counts.get(target?.name) ?? 0) > Math.max(2, targets.length / 2));
}

export function arrowsOf(graph: Graph): Arrow[] {
  const { nodes, control } = graph;
  const usual = usualFailureRoute(graph);
  const own = [...nodes.values()].flatMap(({ id, outgoing, routes }) => [
    ...outgoing.map(edgeArrow),
    ...Object.entries(routes).flatMap(([status, target]) =>
      status === 'failed' && target.name === usual?.name ? [] : route(id, target, status),
    ),
  ]);
  if (!control) return [...own, ...endingArrows(graph)];
  return [
    { from: markers.start, to: control.entry },
    ...own,
    ...control.groups.flatMap((group) => route(group.join.name, group.onPartialFailure, 'partial failure')),
    ...control.cycles.flatMap((cycle) => route(cycle.evaluateAfter.name, cycle.onExhausted, 'exhausted')),
    ...route(markers.anywhere, usual, 'failed, unless drawn otherwise'),
    ...route(markers.anywhere, control.onError, 'unhandled error'),
    ...route(markers.anywhere, control.onCancel, 'cancelled'),
  ];
}
