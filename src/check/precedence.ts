// Which nodes are sure to have settled by the time another is ready, whatever the timing and the guards.
import type { GraphNode, NodeId } from '../graph/model.js';
import { type NodeSet, has, highestRank, inAtLeast, only, unionOf, without } from './node-set.js';

/** What is sure to have settled at each turn that a node can take. All but `ready` hold the node itself. */
interface Certainty {
  ready: NodeSet;
  succeeded: NodeSet;
  /** Absent when the node cannot be skipped. */
  skipped?: NodeSet;
  /** Whichever way it went. */
  settled: NodeSet;
}

/** Guards count as independent of each other, so "sure" is never wrong but can be cautious. */
export class Precedence {
  private readonly ranks: ReadonlyMap<NodeId, number>;
  /** By rank, and worked out only as far as has been asked. */
  private readonly certainties: Certainty[] = [];

  /** `order` is topological, and holds the dependencies of all its nodes. */
  constructor(readonly order: readonly GraphNode[]) {
    this.ranks = new Map(order.map(({ id }, rank) => [id, rank]));
  }

  /** Nothing can be asked about a node whose place in the order is unknown. */
  knows(node: GraphNode): boolean {
    return this.ranks.has(node.id);
  }

  canBeSkipped(node: GraphNode): boolean {
    return this.certaintyOf(node.id).skipped !== undefined;
  }

  settlesBefore(earlier: GraphNode, later: GraphNode): boolean {
    const rank = this.ranks.get(earlier.id);
    return rank !== undefined && has(this.settledBefore(later), rank);
  }

  settledBefore(node: GraphNode): NodeSet {
    return this.certaintyOf(node.id).ready;
  }

  dependenciesOf(node: GraphNode): GraphNode[] {
    return node.incoming.map(({ from }) => this.nodeAt(this.rankOf(from)));
  }

  /** Each of `nodes` that could run at once with one of `others`, and one that it could. */
  overlaps(nodes: ReadonlySet<GraphNode>, others: ReadonlySet<GraphNode>): Map<GraphNode, GraphNode> {
    const overlaps = new Map<GraphNode, GraphNode>();
    const involved = [...new Set([...nodes, ...others])].filter((node) => this.knows(node));
    if (involved.length < 2) return overlaps;
    let earlierOthers = 0n;
    let unmatched = 0n;
    for (const rank of involved.map(({ id }) => this.rankOf(id)).sort((a, b) => a - b)) {
      const node = this.nodeAt(rank);
      const { ready } = this.certaintyOf(node.id);
      const rivals = nodes.has(node) ? without(earlierOthers, ready) : 0n;
      if (others.has(node)) {
        for (let open = without(unmatched, ready); open !== 0n;) {
          const highest = highestRank(open);
          overlaps.set(this.nodeAt(highest), node);
          open ^= only(highest);
        }
        unmatched &= ready;
        earlierOthers |= only(rank);
      }
      if (rivals !== 0n) overlaps.set(node, this.nodeAt(highestRank(rivals)));
      else if (nodes.has(node)) unmatched |= only(rank);
    }
    return overlaps;
  }

  rankOf(id: NodeId): number {
    const rank = this.ranks.get(id);
    if (rank === undefined) throw new Error(`"${id}" has no place in the order`);
    return rank;
  }

  nodeAt(rank: number): GraphNode {
    return this.order[rank] as GraphNode;
  }

  private certaintyOf(id: NodeId): Certainty {
    const rank = this.rankOf(id);
    for (let next = this.certainties.length; next <= rank; next++) {
      const node = this.nodeAt(next);
      const dependencies = node.incoming.map(({ from }) => this.certaintyOf(from));
      this.certainties.push(certaintyAfter(dependencies, node, only(next)));
    }
    return this.certainties[rank] as Certainty;
  }
}

function certaintyAfter(dependencies: Certainty[], node: GraphNode, self: NodeSet): Certainty {
  const { need } = node.trigger;
  const ready = whenReady(dependencies, need);
  const succeeded = ready | self;
  const cascade = whenSkippedBy(dependencies, need === 'all' ? 1 : need);
  if (cascade === undefined) return { ready, succeeded, skipped: node.when && succeeded, settled: succeeded };
  const settled = (ready & cascade) | self;
  return { ready, succeeded, skipped: node.when ? settled : cascade | self, settled };
}

function whenReady(dependencies: Certainty[], need: 'all' | number): NodeSet {
  if (dependencies.length === 0) return 0n;
  const successes = dependencies.map(({ succeeded }) => succeeded);
  if (need !== 'all') return impliedByAny(need, successes);
  const settled = unionOf(dependencies.map((dependency) => dependency.settled));
  // At least one has succeeded. That says more only if every one of them could have been skipped.
  const allSkippable = dependencies.every(({ skipped }) => skipped !== undefined);
  return allSkippable ? settled | impliedByAny(1, successes) : settled;
}

/** A node is skipped as soon as too few dependencies are left, without waiting for those. */
function whenSkippedBy(dependencies: Certainty[], successesNeeded: number): NodeSet | undefined {
  const skipsNeeded = dependencies.length - successesNeeded + 1;
  const skips = dependencies.map(({ skipped }) => skipped).filter((set) => set !== undefined);
  return skips.length === 0 || skips.length < skipsNeeded ? undefined : impliedByAny(skipsNeeded, skips);
}

/** What is in the union of any `count` of the sets, whichever are chosen. */
function impliedByAny(count: number, sets: NodeSet[]): NodeSet {
  return inAtLeast(sets.length - count + 1, sets);
}
