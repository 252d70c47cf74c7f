// How the gates before a side effect differ from one version to the next.
import { type NodeSet, ranksIn, setOfRanks, without } from '../../check/node-set.js';
import type { Protections } from '../../check/protection.js';
import type { GraphNode, NodeId } from '../../graph/model.js';
import { gateNames } from '../gate-names.js';
import type { Direction } from './change.js';
import type { Rename } from './settings.js';

type Shift = [Direction, string];

const NAMES = 5;

/** Its sets have the ranks of the new version, and after those the nodes that only the old one has. */
export class GatingComparison {
  private readonly ids: readonly NodeId[];
  /** By old rank. */
  private readonly newRanks: readonly number[];
  private last = { old: 0n, now: 0n };

  constructor(
    private readonly old: Protections,
    private readonly now: Protections,
    rename: Rename,
  ) {
    const renamed = old.ids.map(rename);
    this.ids = [...new Set([...now.ids, ...renamed])];
    const ranks = new Map(this.ids.map((id, rank) => [id, rank]));
    this.newRanks = renamed.map((id) => ranks.get(id) ?? 0);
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

  /** Neighbours stand behind much the same gates, so only what differs from the last answer gets new ranks. */
  private passedBy(was: GraphNode): NodeSet {
    const old = this.old.of(was)?.passed ?? 0n;
    const differing = ranksIn(old ^ this.last.old).map((rank) => this.newRanks[rank] ?? 0);
    this.last = { old, now: this.last.now ^ setOfRanks(differing) };
    return this.last.now;
  }
}
