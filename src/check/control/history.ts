// Which nodes are sure to have run, successfully or not, by the time control enters another.
import type { Move } from '../../graph/control/moves.js';
import { type Group, type NodeId, nodeOf } from '../../graph/model.js';
import { type NodeSet, has, highestRank, inAtLeast, only, unionOf } from '../node-set.js';
import type { ControlAnalysis } from './analysis.js';
import { type OnEntry, solveDataflow } from './spreading.js';

const EVERY_NODE: NodeSet = -1n;

function originOf({ kind, from }: Move): NodeId[] {
  const mayNotHaveStarted = kind === 'recovery' || kind === 'partial-failure';
  return mayNotHaveStarted ? [] : [from];
}

/** Worked out when it is first asked. A node's rank is its place in the analysis's order. */
export class Dominators {
  private readonly ranks: ReadonlyMap<NodeId, number>;
  private solution?: OnEntry;

  /** `provedBy` names the nodes that count as having run once a move is made. */
  constructor(
    private readonly analysis: ControlAnalysis,
    private readonly provedBy: (move: Move) => readonly NodeId[] = originOf,
  ) {
    this.ranks = new Map(analysis.order.map((id, rank) => [id, rank]));
  }

  setOf(ids: readonly NodeId[]): NodeSet {
    return unionOf(ids.flatMap((id) => this.ranks.get(id) ?? []).map(only));
  }

  pastOf(id: NodeId): NodeSet {
    return (this.solution ??= this.solve())(id);
  }

  ranBefore(earlier: NodeId, later: NodeId): boolean {
    const rank = this.ranks.get(earlier);
    return rank !== undefined && has(this.pastOf(later), rank);
  }

  /** The nearest of the nodes that are sure to have run. */
  lastBefore(id: NodeId): NodeId | undefined {
    const past = this.pastOf(id);
    return past > 0n ? this.analysis.order[highestRank(past)] : undefined;
  }

  private solve(): OnEntry {
    const { control, moves } = this.analysis;
    const groups = new Map(control.groups.map((group) => [group.join.name, group]));
    return solveDataflow(this.analysis, EVERY_NODE, (id, known) => {
      if (id === control.entry) return 0n;
      const group = groups.get(id);
      return group ? this.atJoin(group, known) : this.byAll(moves.into(id), known);
    });
  }

  private byAll(arrivals: readonly Move[], known: OnEntry): NodeSet {
    return arrivals.reduce(
      (common, move) => common & (known(move.from) | this.setOf(this.provedBy(move))),
      EVERY_NODE,
    );
  }

  private atJoin(group: Group, known: OnEntry): NodeSet {
    const { graph, moves, branches } = this.analysis;
    const { id, trigger } = nodeOf(graph, group.join.name);
    const arrivals = branches.of(group).map(({ members }) => {
      const own = [...members].flatMap((member) => moves.from(member).filter(({ to }) => to === id));
      return this.byAll(own, known);
    });
    return inAtLeast(trigger.need === 'all' ? 1 : arrivals.length - trigger.need + 1, arrivals);
  }
}
