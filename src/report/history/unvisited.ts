// Why control never came to a node.
import { addTo } from '../../base/collections.js';
import { quotedList } from '../../base/text.js';
import type { EdgeSelected } from '../../engine/events.js';
import type { OutlineRoute } from '../../engine/outline.js';
import type { NodeId } from '../../graph/model.js';
import { type Cause, choiceLines, together } from './causes.js';
import type { RunHistory } from './history.js';
import type { Visit } from './visit.js';
import type { Wording } from './wording.js';

const mostForks = 4;

/** Without an outline, the guards that were declined are the only routes known. */
function routesByTarget({ shape, events }: RunHistory): ReadonlyMap<NodeId, OutlineRoute[]> {
  if (shape.isKnown) return shape.routesTo;
  const routes = new Map<NodeId, OutlineRoute[]>();
  for (const event of events) {
    if (event.type !== 'edge_selected') continue;
    for (const { to, guard } of event.declined ?? [])
      if (!routes.has(to)) addTo(routes, to, [event.from[0] ?? null, to, 'guard', guard]);
  }
  return routes;
}

function missedLines([, to, route, guard]: OutlineRoute, taken: EdgeSelected, words: Wording): string[] {
  if (route === 'default') return [`the route to "${to}" is the default, for when no guard holds`];
  if (route !== 'guard') return [];
  const declined = taken.declined?.find((one) => one.to === to && one.guard === guard);
  return words.guard(
    `the guard to "${to}" was ${declined ? 'false' : 'not tried'}`,
    declined ?? { guard: guard ?? '' },
  );
}

function forkAt(route: OutlineRoute, source: Visit | undefined, words: Wording): Cause {
  const [, to, kind] = route;
  if (!source) return { lines: [`the run never took ${kind}, which leads to "${to}"`], next: [] };
  const { departure, label, end } = source;
  if (kind.startsWith('on_'))
    return {
      lines: [`"${label}" did not take ${kind}, which leads to "${to}"`],
      next: end?.status === 'succeeded' ? [] : [source],
    };
  if (!departure) return { lines: [`control did not go on from "${label}" to "${to}"`], next: [source] };
  if (departure.to === to && departure.group !== undefined)
    return {
      lines: [`"${label}" went to "${to}", but the group "${departure.group}" ended before that could start`],
      next: [],
    };
  const lines = [
    ...choiceLines(`"${label}" went to "${departure.to}"`, departure, words),
    ...missedLines(route, departure, words),
  ];
  return { lines, next: [source] };
}

/** Goes back along routes, through nodes that were not visited either, to those that were. */
export function whereControlTurned(node: NodeId, history: RunHistory, words: Wording): Cause {
  const routesTo = routesByTarget(history);
  const forks: [OutlineRoute, Visit | undefined][] = [];
  const unvisited = new Set([node]);
  for (const id of unvisited) {
    for (const route of routesTo.get(id) ?? []) {
      const [from] = route;
      const source = from === null ? undefined : history.latest.get(from);
      if (from === null || (source && !source.skip)) forks.push([route, source]);
      else unvisited.add(from);
    }
  }
  const isRecovery = ([[, , kind]]: (typeof forks)[number]) => Number(kind.startsWith('on_'));
  const shown = forks.sort((a, b) => isRecovery(a) - isRecovery(b)).slice(0, mostForks);
  const between = [...new Set(shown.map(([[, to]]) => to))].filter((to) => to !== node);
  const rest = forks.length - shown.length;
  return together([
    {
      lines: between.length > 0 ? [`it lies beyond ${quotedList(between)}, where control never came`] : [],
      next: [],
    },
    ...shown.map(([route, source]) => forkAt(route, source, words)),
    { lines: rest > 0 ? [`other routes towards it that were not taken: ${rest}`] : [], next: [] },
  ]);
}
