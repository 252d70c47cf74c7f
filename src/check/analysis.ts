// What more than one family of rules needs to know about a graph.
import type { Diagnostic, Place } from '../base/diagnostics.js';
import type { Expression, Read } from '../graph/formula.js';
import type { Graph, GraphNode } from '../graph/model.js';
import { Nesting } from '../graph/nesting.js';
import { type Site, sitesOf } from '../graph/sites.js';
import { topologicalOrder } from '../graph/topology.js';
import { InvalidPaths } from './damage.js';
import { Phases } from './phases.js';
import { HappensBefore } from './precedence.js';

export interface Analysis {
  graph: Graph;
  damage: InvalidPaths;
  /** Without the nodes on or behind a cycle. Empty under routed control, which has no dependencies. */
  order: readonly GraphNode[];
  nesting: Nesting;
  /** Which nodes are in which loop is then not known. */
  loopsAreDamaged: boolean;
  phases: Phases;
  /** Worked out when first read, since a graph without reads, fields or gates has no use for it. */
  readonly precedence: HappensBefore;
  sites: readonly Site[];
}

export function analyse(graph: Graph, loaderFaults: readonly Diagnostic[]): Analysis {
  const damage = new InvalidPaths(loaderFaults);
  const order = graph.control ? [] : topologicalOrder(graph);
  const nesting = new Nesting(graph);
  const phases = new Phases(graph, nesting);
  let precedence: HappensBefore | undefined;
  const loopsAreDamaged = damage.touchesAny('loops', 'nodes');
  // Nothing evaluates a design's expressions, so its contexts may hold whatever its author has in mind.
  const isDesign = graph.control && ![...graph.nodes.values()].some(({ body }) => body);
  const sites = isDesign ? [] : [...sitesOf(graph)];
  return {
    graph,
    damage,
    order,
    nesting,
    loopsAreDamaged,
    phases,
    sites,
    get precedence() {
      return (precedence ??= precedenceOf(this));
    },
  };
}

function precedenceOf({ order, damage, nesting, phases }: Omit<Analysis, 'precedence'>): HappensBefore {
  const known = phases.sort(withIntactDependencies(order, damage, nesting));
  const ordinary = known.filter(({ id }) => phases.isOrdinary(id)).length;
  return new HappensBefore(known, { nesting, countsLoop: () => true, ordinary });
}

function withIntactDependencies(
  order: readonly GraphNode[],
  damage: InvalidPaths,
  nesting: Nesting,
): GraphNode[] {
  const doubtful = new Set<string>();
  for (const { id, at, incoming, trigger } of order) {
    const damaged = damage.touches([...at, 'after']) || damage.touches([...at, 'join']);
    const misplaced = trigger.kind !== 'dependencies' && incoming.length + nesting.around(id).length > 0;
    if (damaged || misplaced || incoming.some(({ from }) => doubtful.has(from))) doubtful.add(id);
  }
  return order.filter(({ id }) => !doubtful.has(id));
}

/** Points at a read's context and its first `depth` keys. */
export function placeOfRead(formula: Expression, { context, keys }: Read, depth = 1): Place {
  const dotted = [context, ...keys.slice(0, depth)].join('.');
  return { path: formula.at, text: formula.text.includes(dotted) ? dotted : keys[depth - 1] };
}

/** Looks names up as an expression does: ignoring case, unless one matches exactly. */
export function ignoringCase<T>(named: ReadonlyMap<string, T>): (name: string) => T | undefined {
  let folded: ReadonlyMap<string, T> | undefined;
  return (name) => {
    if (named.has(name)) return named.get(name);
    folded ??= new Map(Array.from(named, ([key, value]) => [key.toLowerCase(), value]));
    return folded.get(name.toLowerCase());
  };
}
