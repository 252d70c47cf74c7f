import { type NodeSet, countNodes, ranksIn } from '../check/analysis/node-set.js';
import type { NodeId } from '../graph/model.js';
import { abbreviateList } from '../report/markdown.js';

/** "c, b and 4 more", the nearest first. `ids` are by rank. */
export function gateNames(gates: NodeSet, ids: readonly NodeId[], most: number): string {
  const ranks = ranksIn(gates, most);
  const names = abbreviateList(
    ranks.map((rank) => ids[rank] ?? ''),
    most,
  );
  const more = ranks.length < most ? 0 : countNodes(gates) - most;
  return more > 0 ? `${names} and ${more} more` : names;
}
