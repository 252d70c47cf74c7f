// Which nodes make up each branch of each parallel group.
import type { Control, Group, NodeId } from '../model.js';
import type { Move, Moves } from './moves.js';

export interface Branch {
  group: Group;
  /** Its place in the group's `branches`. */
  index: number;
  head: NodeId;
  /** With those of the groups nested in it. Empty if the head does not reach the join by edges. */
  members: ReadonlySet<NodeId>;
  /** The branch that its group lies in. */
  parent?: Branch;
}

/** Two branches of a group reach this node, which only the first of them has as a member. */
export interface Overlap {
  move: Move;
  first: Branch;
  second: Branch;
}

function reachingJoin({ source, join }: Group, moves: Moves): Set<NodeId> {
  const reaching = new Set([join.name]);
  for (const id of reaching) {
    for (const { kind, from } of moves.into(id))
      if (kind === 'edge' && from !== source.name) reaching.add(from);
  }
  reaching.delete(join.name);
  return reaching;
}

/** Sound for a graph that passes the checks, and a best effort for them to report on otherwise. */
export class Branches {
  readonly overlaps: Overlap[] = [];
  private readonly byGroup = new Map<Group, Branch[]>();
  private readonly innermost = new Map<NodeId, Branch>();

  constructor({ groups }: Control, moves: Moves) {
    for (const group of groups) this.byGroup.set(group, this.trace(group, moves));
    const largestFirst = [...this.byGroup.values()].flat().sort((a, b) => b.members.size - a.members.size);
    for (const branch of largestFirst) {
      branch.parent = this.innermost.get(branch.head);
      for (const id of branch.members) this.innermost.set(id, branch);
    }
  }

  of(group: Group): readonly Branch[] {
    return this.byGroup.get(group) ?? [];
  }

  /** The innermost branch that holds the node. */
  holding(id: NodeId): Branch | undefined {
    return this.innermost.get(id);
  }

  private trace(group: Group, moves: Moves): Branch[] {
    const candidates = reachingJoin(group, moves);
    const owners = new Map<NodeId, Branch>();
    const branches = group.branches.map(({ name: head }, index) => {
      const branch = { group, index, head, members: new Set(candidates.has(head) ? [head] : []) };
      owners.set(head, branch);
      return branch;
    });
    // Edges go first, so that a stray failure route cannot claim the nodes of a sibling.
    const byEdge = ({ kind }: Move) => kind === 'edge';
    const byHandler = (move: Move) =>
      byEdge(move) || (move.kind !== 'recovery' && move.to !== group.onPartialFailure.name);
    for (const follows of [byEdge, byHandler]) {
      for (const branch of branches) {
        for (const id of branch.members) {
          for (const move of moves.from(id)) {
            if (!candidates.has(move.to) || !follows(move)) continue;
            const owner = owners.get(move.to) ?? branch;
            owners.set(move.to, owner);
            if (owner === branch) branch.members.add(move.to);
            else if (follows === byHandler) this.overlaps.push({ move, first: owner, second: branch });
          }
        }
      }
    }
    return branches;
  }
}
