// Which nodes are sure to have run, successfully or not, by the time control enters another.
import type { Move } from '../../graph/control/moves.js';
import { type Group, type NodeId, nodeOf } from '../../graph/model.js';
import { finishingOrder } from '../components.js';
import { type NodeSet, has, inAtLeast, only } from '../node-set.js';
import type { ControlAnalysis } from './analysis.js';

const EVERY_NODE: NodeSet = -1n;

function originOf({ kind, from }: Move): NodeId[] {
  const mayNotHaveStarted = kind === 'recovery' || kind === 'partial-failure';
  return mayNotHaveStarted ? [] : [from];
}

/** Worked out when it is first asked. */
export class History {
  private readonly ranks = new Map<NodeId, number>();
  private readonly before = new Map<NodeId, NodeSet>();

  /** `provedBy` names the nodes that count as having run once a move is made. */
  constructor(
    private readonly analysis: ControlAnalysis,
    private readonly provedBy: (move: Move) => readonly NodeId[] = originOf,
  ) {}

  ranBefore(earlier: NodeId, later: NodeId): boolean {
    if (this.ranks.size === 0) this.solve();
    const rank = this.ranks.get(earlier);
    return rank !== undefined && has(this.before.get(later) ?? EVERY_NODE, rank);
  }

  /** For asking about many earlier nodes, where a shift of the whole set for each would be slow. */
  pastOf(later: NodeId): (earlier: NodeId) => boolean {
    if (this.ranks.size === 0) this.solve();
    const digits = (this.before.get(later) ?? 0n).toString(2);
    return (earlier) => digits[digits.length - 1 - (this.ranks.get(earlier) ?? -1)] === '1';
  }

  private solve(): void {
    const { control, moves } = this.analysis;
    const order = finishingOrder({ nodes: [control.entry], from: (id) => moves.from(id) }).reverse();
    for (const [rank, id] of order.entries()) this.ranks.set(id, rank);
    const groups = new Map(control.groups.map((group) => [group.join.name, group]));
    this.before.set(control.entry, 0n);
    const stale = new Set(order.slice(1));
    for (const id of stale) {
      stale.delete(id);
      const group = groups.get(id);
      const ran = group ? this.atJoin(group) : this.byAll(moves.into(id));
      if (ran === this.before.get(id)) continue;
      this.before.set(id, ran);
      for (const { to } of moves.from(id)) if (to !== control.entry) stale.add(to);
    }
  }

  private byAll(arrivals: readonly Move[]): NodeSet {
    return arrivals.reduce((common, move) => {
      const before = this.before.get(move.from);
      if (before === undefined) return common;
      const proved = this.provedBy(move).flatMap((id) => this.ranks.get(id) ?? []);
      return common & proved.reduce((set, rank) => set | only(rank), before);
    }, EVERY_NODE);
  }

  private atJoin(group: Group): NodeSet {
    const { graph, moves, branches } = this.analysis;
    const { id, trigger } = nodeOf(graph, group.join.name);
    const arrivals = branches
      .of(group)
      .map(({ members }) =>
        this.byAll([...members].flatMap((member) => moves.from(member).filter(({ to }) => to === id))),
      );
    return inAtLeast(trigger.need === 'all' ? 1 : arrivals.length - trigger.need + 1, arrivals);
  }
}
