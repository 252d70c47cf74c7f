// How much of its budgets a loop uses.
import type { RunHistory } from './history.js';
import type { Shape } from './shape.js';
import { type Spread, spreadOf } from './spread.js';
import { type Stretch, timesOf } from './stretches.js';

/** From one entry into a loop until it is left. */
export interface LoopUse {
  loop: string;
  passes: number;
  working: number;
  tokens: number;
}

export type LoopStats = {
  loop: string;
  entries: number;
  passes: Spread | null;
  max_iterations: number | null;
  working_ms: Spread | null;
  timeout_ms: number | null;
  tokens: Spread | null;
  max_tokens: number | null;
};

export function loopUses({ events, shape, visits }: RunHistory): LoopUse[] {
  const uses: (Omit<LoopUse, 'working'> & { stretches: Stretch[] })[] = [];
  const current = new Map<string, (typeof uses)[number]>();
  const enter = (loop: string) => {
    const use = { loop, passes: 1, tokens: 0, stretches: [] };
    uses.push(use);
    current.set(loop, use);
    return use;
  };
  const visitAt = new Map(
    visits
      .filter(({ whole }) => !whole)
      .reverse()
      .map((visit) => [visit.ready, visit]),
  );
  for (const event of events) {
    if (event.type === 'loop_pass' || event.type === 'loop_check') {
      const isFresh = event.type === 'loop_pass' && event.pass === 1;
      const use = (isFresh ? undefined : current.get(event.loop)) ?? enter(event.loop);
      use.passes = Math.max(use.passes, event.pass);
    }
    if (event.type !== 'node_ready' && event.type !== 'node_end' && event.type !== 'retry') continue;
    for (const [loop] of shape.loopsAround.get(event.node) ?? []) {
      const use = current.get(loop) ?? enter(loop);
      if (event.type !== 'node_ready')
        use.tokens += (event.usage?.input_tokens ?? 0) + (event.usage?.output_tokens ?? 0);
      else for (const stretch of visitAt.get(event)?.stretches ?? []) use.stretches.push(stretch);
    }
  }
  return uses.map(({ stretches, ...use }) => ({ ...use, working: timesOf(stretches).working }));
}

export function loopStats(shape: Shape, usesByLoop: ReadonlyMap<string, LoopUse[]>): LoopStats[] {
  const loops = shape.isKnown
    ? shape.loops
    : [...usesByLoop.keys()].map((id) => [id, [], null, null, null] as const);
  return loops.map(([loop, , passes, timeout, tokens]) => {
    const uses = usesByLoop.get(loop) ?? [];
    return {
      loop,
      entries: uses.length,
      passes: spreadOf(uses.map((use) => use.passes)),
      max_iterations: passes,
      working_ms: shape.isKnown ? spreadOf(uses.map((use) => use.working)) : null,
      timeout_ms: timeout,
      tokens: shape.isKnown ? spreadOf(uses.map((use) => use.tokens)) : null,
      max_tokens: tokens,
    };
  });
}
