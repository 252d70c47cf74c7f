// What nodes write to $GITHUB_ENV and $GITHUB_PATH, on its way down to their descendants.
import { compareOrder } from './state.js';

interface Export {
  value: string;
  /** Rises along every path, so a descendant beats its ancestor; between unrelated nodes it ignores timing. */
  order: number[];
}

export interface Exports {
  env: ReadonlyMap<string, Export>;
  path: ReadonlyMap<string, Export>;
  /** How many exporting nodes lie on the longest path to here. */
  generation: number;
}

export const noExports: Exports = { env: new Map(), path: new Map(), generation: 0 };

function latestOf(maps: ReadonlyMap<string, Export>[]): Map<string, Export> {
  const latest = new Map<string, Export>();
  for (const [name, entry] of maps.flatMap((map) => [...map])) {
    const held = latest.get(name);
    if (!held || compareOrder(held.order, entry.order) < 0) latest.set(name, entry);
  }
  return latest;
}

export function joinExports(parents: Iterable<Exports>): Exports {
  const distinct = [...new Set(parents)].filter((parent) => parent !== noExports);
  if (distinct.length <= 1) return distinct[0] ?? noExports;
  return {
    env: latestOf(distinct.map((parent) => parent.env)),
    path: latestOf(distinct.map((parent) => parent.path)),
    generation: distinct.reduce((most, parent) => Math.max(most, parent.generation), 0),
  };
}

export function withExports(
  inherited: Exports,
  rank: number,
  { env = {}, path = [] }: { env?: Record<string, string>; path?: string[] },
): Exports {
  if (Object.keys(env).length === 0 && path.length === 0) return inherited;
  const generation = inherited.generation + 1;
  const entry = (value: string, line = 0): Export => ({ value, order: [generation, rank, line] });
  return {
    env: new Map([
      ...inherited.env,
      ...Object.entries(env).map(([name, value]) => [name, entry(value)] as const),
    ]),
    path: new Map([...inherited.path, ...path.map((folder, line) => [folder, entry(folder, line)] as const)]),
    generation,
  };
}

/** The folder added last comes first, as on a runner. */
export function searchPathOf(exports: Exports): string[] {
  return [...exports.path.values()].sort((a, b) => compareOrder(b.order, a.order)).map(({ value }) => value);
}
