// Follows sets, of fields or of nodes, along a graph's moves until they hold still.
import type { Move } from '../../graph/control/moves.js';
import type { NodeId } from '../../graph/model.js';
import { unionOf } from '../node-set.js';
import type { ControlAnalysis } from './analysis.js';

/** What each node has when control enters it. */
export type OnEntry = (id: NodeId) => bigint;

/** `rule` works a node's set out from those of the nodes that lead to it, which have `assumed` until more is known. */
export function solveDataflow(
  { moves, order }: ControlAnalysis,
  assumed: bigint,
  rule: (id: NodeId, known: OnEntry) => bigint,
): OnEntry {
  const sets = new Map<NodeId, bigint>();
  const known: OnEntry = (id) => sets.get(id) ?? assumed;
  const stale = new Set(order);
  // Every other sweep goes backwards, or a chain of routes that each lead one step back would take a sweep each.
  for (const sweep = [...order]; stale.size > 0; sweep.reverse()) {
    for (const id of sweep) {
      if (!stale.delete(id)) continue;
      const set = rule(id, known);
      if (set === known(id)) continue;
      sets.set(id, set);
      for (const { to } of moves.from(id)) stale.add(to);
    }
  }
  return known;
}

/** What at least one route brings to a node, given what each move makes of the set of its source. */
export function onSomeRoute(
  analysis: ControlAnalysis,
  carried: (move: Move, before: bigint) => bigint,
): OnEntry {
  return solveDataflow(analysis, 0n, (id, known) =>
    unionOf(analysis.moves.into(id).map((move) => carried(move, known(move.from)))),
  );
}
