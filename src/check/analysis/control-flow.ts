// The control flow of a Graph Spec, which its rules share: moves, branches, dataflow and dominators.
import { Branches, type Move, Moves } from '../../graph/control-flow.js';
import { type Control, type Cycle, type Graph, type Group, type NodeId, getNode } from '../../graph/model.js';
import { finishingOrder } from './components.js';
import { type NodeSet, has, highestRank, inAtLeast, singleton, union } from './node-set.js';

export interface ControlAnalysis {
  graph: Graph;
  control: Control;
  moves: Moves;
  branches: Branches;
  groupJoinedAt: ReadonlyMap<NodeId, Group>;
  /** The loop that is evaluated after a node. */
  loopAfter: ReadonlyMap<NodeId, Cycle>;
  /** The nodes that the entry leads to, each before its successors, except along a cycle. */
  order: readonly NodeId[];
}

export const isEdge = ({ kind }: Move): boolean => kind === 'edge';

export function analyseControl(graph: Graph, control: Control): ControlAnalysis {
  const moves = new Moves(graph, control);
  const order = finishingOrder({ nodes: [control.entry], from: (id) => moves.from(id) }).reverse();
  const groupJoinedAt = new Map(control.groups.map((group) => [group.join.name, group]));
  const loopAfter = new Map(control.cycles.map((cycle) => [cycle.evaluateAfter.name, cycle]));
  return { graph, control, moves, branches: new Branches(control, moves), groupJoinedAt, loopAfter, order };
}

/** Gives the set that a node has when control enters it. */
export type OnEntry = (id: NodeId) => bigint;

/**
 * Applies `rule` until no set changes. It computes a node's set from those of the nodes that lead to it. Every set
 * starts as `assumed`.
 */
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

/** Finds what at least one route brings to each node. `carried` says what a move makes of its source's set. */
export function onSomeRoute(
  analysis: ControlAnalysis,
  carried: (move: Move, before: bigint) => bigint,
): OnEntry {
  return solveDataflow(analysis, 0n, (id, known) =>
    union(analysis.moves.into(id).map((move) => carried(move, known(move.from)))),
  );
}

const EVERY_NODE: NodeSet = -1n;

function nodesProvedBy({ kind, from }: Move): NodeId[] {
  const mayNotHaveStarted = kind === 'recovery' || kind === 'partial-failure';
  return mayNotHaveStarted ? [] : [from];
}

/**
 * Finds the nodes that are sure to have run, successfully or not, when control enters another. The sets are computed
 * on first use, and a node's rank is its place in the analysis's order.
 */
export class Dominators {
  private readonly ranks: ReadonlyMap<NodeId, number>;
  private solution?: OnEntry;

  /** `provedBy` names the nodes that count as having run once a move is made. */
  constructor(
    private readonly analysis: ControlAnalysis,
    private readonly provedBy: (move: Move) => readonly NodeId[] = nodesProvedBy,
  ) {
    this.ranks = new Map(analysis.order.map((id, rank) => [id, rank]));
  }

  setOf(ids: readonly NodeId[]): NodeSet {
    return union(ids.flatMap((id) => this.ranks.get(id) ?? []).map(singleton));
  }

  dominatorsOf(id: NodeId): NodeSet {
    return (this.solution ??= this.solve())(id);
  }

  ranBefore(earlier: NodeId, later: NodeId): boolean {
    const rank = this.ranks.get(earlier);
    return rank !== undefined && has(this.dominatorsOf(later), rank);
  }

  /** The nearest of the nodes that are sure to have run. */
  lastBefore(id: NodeId): NodeId | undefined {
    const past = this.dominatorsOf(id);
    return past > 0n ? this.analysis.order[highestRank(past)] : undefined;
  }

  private solve(): OnEntry {
    const { control, moves, groupJoinedAt } = this.analysis;
    return solveDataflow(this.analysis, EVERY_NODE, (id, known) => {
      if (id === control.entry) return 0n;
      const group = groupJoinedAt.get(id);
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
    const { id, trigger } = getNode(graph, group.join.name);
    const arrivals = branches.of(group).map(({ members }) => {
      const own = [...members].flatMap((member) => moves.from(member).filter(({ to }) => to === id));
      return this.byAll(own, known);
    });
    return inAtLeast(trigger.need === 'all' ? 1 : arrivals.length - trigger.need + 1, arrivals);
  }
}
