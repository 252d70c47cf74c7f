// How the gates before a side effect differ from one version to the next.
import { type NodeSet, ranksIn, setOfRanks, without } from '../../check/node-set.js';
import type { Protections } from '../../check/protection.js';
import { type Graph, type GraphNode, type NodeId, nodeOf } from '../../graph/model.js';
import { gateNames } from '../../report/gate-names.js';
import type { Direction } from './change.js';
import type { Rename } from './settings.js';

type Shift = [Direction, string];

const NAMES = 5;

/** Its sets have the ranks of the new version, and after those the nodes that only the old one has. */
export class GatingComparison {
  private readonly ids: readonly NodeId[];
  /** By node of the old version, the gates that it was sure to pass. */
  private readonly passed = new Map<NodeId, { own: NodeSet; renumbered: NodeSet }>();

  constructor(
    { graph, protections: old }: { graph: Graph; protections: Protections },
    private readonly now: Protections,
    rename: Rename,
  ) {
    const renamed = old.ids.map(rename);
    this.ids = [...new Set([...now.ids, ...renamed])];
    const ranks = new Map(this.ids.map((id, rank) => [id, rank]));
    const newRanks = renamed.map((id) => ranks.get(id) ?? 0);
    for (const id of old.ids) {
      // A node stands behind much the same gates as the one before it, so only the difference is renumbered.
      const node = nodeOf(graph, id);
      const base = node.incoming.map(({ from }) => this.passed.get(from)).find(Boolean);
      const own = old.of(node)?.passed ?? 0n;
      const differing = ranksIn(own ^ (base?.own ?? 0n)).map((rank) => newRanks[rank] ?? 0);
      this.passed.set(id, { own, renumbered: (base?.renumbered ?? 0n) ^ setOfRanks(differing) });
    }
  }

  /** Those that a node of the old version was sure to pass, by their new ids. */
  formerGates(was: GraphNode, most: number): string {
    return gateNames(this.passedBy(was), this.ids, most);
  }

  shifts(was: GraphNode, node: GraphNode): Shift[] {
    const before = this.passedBy(was);
    const now = this.now.of(node);
    const shift = (direction: Direction, words: string, gates: NodeSet): Shift[] =>
      gates ? [[direction, `${words} ${gateNames(gates, this.ids, NAMES)}`]] : [];
    if (!now) return shift('loosens', 'errors leave it open whether it is still behind', before);
    const lost = without(before, now.passed);
    return [
      ...shift('loosens', 'side effect is no longer gated by', without(lost, now.skippable)),
      ...shift('loosens', 'side effect can now skip', lost & now.skippable),
      ...shift('tightens', 'side effect is now gated by', without(now.passed, before)),
    ];
  }

  private passedBy({ id }: GraphNode): NodeSet {
    return this.passed.get(id)?.renumbered ?? 0n;
  }
}
