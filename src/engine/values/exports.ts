// What nodes write to $GITHUB_ENV and $GITHUB_PATH, on its way down to their descendants and to the run's ending.
import type { NodeState } from '../instance.js';
import { compareOrder } from './state.js';

interface Export {
  value: string;
  /** Rises along every path, so a descendant beats its ancestor; between unrelated nodes it ignores timing. */
  order: number[];
}

/** What one node wrote. */
export interface Exported {
  env?: Record<string, string>;
  path?: string[];
}

/** What one attempt of a setup node wrote when it last ran. */
export interface SetupExports {
  nodeState: NodeState;
  number: number;
  latest: Exported;
}

type Named = ReadonlyMap<string, Export>;

export interface Exports {
  env: Named;
  path: Named;
  /** Setup nodes run again on a resume, so what they export is looked up only when it is used. */
  setups: ReadonlyMap<SetupExports, number[]>;
  /** How many exporting nodes lie on the longest path to here. */
  generation: number;
}

export const noExports: Exports = { env: new Map(), path: new Map(), setups: new Map(), generation: 0 };

function mergeLatest(maps: Named[]): Named {
  const latest = new Map<string, Export>();
  for (const [name, entry] of maps.flatMap((map) => [...map])) {
    const held = latest.get(name);
    if (!held || compareOrder(held.order, entry.order) < 0) latest.set(name, entry);
  }
  return latest;
}

function envOf({ env = {} }: Exported, order: number[]): Named {
  return new Map(Object.entries(env).map(([name, value]) => [name, { value, order }]));
}

function pathOf({ path = [] }: Exported, order: number[]): Named {
  return new Map(path.map((value, line) => [value, { value, order: [...order, line] }]));
}

export function joinExports(parents: readonly Exports[]): Exports {
  if (parents.length <= 1) return parents[0] ?? noExports;
  const distinct = [...new Set(parents)].filter((parent) => parent !== noExports);
  if (distinct.length <= 1) return distinct[0] ?? noExports;
  return {
    env: mergeLatest(distinct.map((parent) => parent.env)),
    path: mergeLatest(distinct.map((parent) => parent.path)),
    setups: new Map(distinct.flatMap((parent) => [...parent.setups])),
    generation: distinct.reduce((most, parent) => Math.max(most, parent.generation), 0),
  };
}

export function isEmpty({ env, path }: Exported): boolean {
  return (env === undefined || Object.keys(env).length === 0) && !path?.length;
}

export function withExports(inherited: Exports, rank: number, exported: Exported): Exports {
  if (isEmpty(exported)) return inherited;
  const generation = inherited.generation + 1;
  const env = mergeLatest([inherited.env, envOf(exported, [generation, rank])]);
  const path = mergeLatest([inherited.path, pathOf(exported, [generation, rank])]);
  return { ...inherited, env, path, generation };
}

/** A success replaces the node's earlier visits. A failure that exported nothing does not count as a generation. */
export function withSetupExports(inherited: Exports, setup: SetupExports, succeeded: boolean): Exports {
  const next = inherited.generation + 1;
  const others = [...inherited.setups].filter(
    ([{ nodeState }]) => !succeeded || nodeState !== setup.nodeState,
  );
  const setups = new Map(others).set(setup, [next, setup.nodeState.rank]);
  return {
    ...inherited,
    setups,
    generation: succeeded || !isEmpty(setup.latest) ? next : inherited.generation,
  };
}

/** Where both have a name, that of `top` wins. */
export function overlay(base: Exports, top: Exports): Exports {
  const raise = ([generation = 0, ...rest]: number[]) => [generation + base.generation, ...rest];
  const raised = (named: Named): Named =>
    new Map(Array.from(named, ([name, { value, order }]) => [name, { value, order: raise(order) }]));
  const setups = new Map(Array.from(top.setups, ([setup, order]) => [setup, raise(order)]));
  const generation = base.generation + top.generation;
  return joinExports([base, { env: raised(top.env), path: raised(top.path), setups, generation }]);
}

/** All that has been exported in a run, by nodes that failed and in earlier passes too. */
export class ExportHistory {
  /** Oldest first. */
  private readonly parts: Record<'work' | 'ending', Exports[]> = { work: [], ending: [] };

  add(stage: 'work' | 'ending', exports: Exports): void {
    this.parts[stage].push(exports);
  }

  /** For a resume, which takes the ending back. */
  forgetEnding(): void {
    this.parts.ending = [];
  }

  /** Two visits of one node have the same order, and a join keeps the first of equals, so the newest goes first. */
  all(): Exports {
    const { parts } = this;
    for (const stage of ['work', 'ending'] as const) parts[stage] = [joinExports(parts[stage].toReversed())];
    return joinExports([...parts.ending, ...parts.work]);
  }
}

export function variablesIn({ env, setups }: Exports): [name: string, value: string][] {
  const all = mergeLatest([env, ...Array.from(setups, ([{ latest }, order]) => envOf(latest, order))]);
  return Array.from(all, ([name, { value }]) => [name, value]);
}

/** The folder added last comes first, as on a runner. */
export function searchPathOf({ path, setups }: Exports): string[] {
  const all = mergeLatest([path, ...Array.from(setups, ([{ latest }, order]) => pathOf(latest, order))]);
  return [...all.values()].sort((a, b) => compareOrder(b.order, a.order)).map(({ value }) => value);
}
