// How control can flow through a Graph Spec: the moves between nodes, the branches of parallel groups, and
// the nodes that rely on a gate's approval. The last of these is also answered for DAG form.
import { addTo } from '../base/collections.js';
import type { Path } from '../base/diagnostics.js';
import {
  type Control,
  type Cycle,
  type Edge,
  type Graph,
  type Group,
  type NodeId,
  type Reference,
  getNode,
  nodesWhere,
} from './model.js';
import { findAncestors, findReachable } from './topology.js';

export interface Move {
  kind: 'edge' | 'failure' | 'partial-failure' | 'exhaustion' | 'recovery';
  from: NodeId;
  to: NodeId;
  /** Where the file declares it. */
  at: Path;
  edge?: Edge;
  group?: Group;
  cycle?: Cycle;
}

const none: readonly Move[] = [];

/** Every way that control can pass from one node to another: the edges, and the routes for what goes wrong. */
export class Moves {
  private readonly outgoing = new Map<NodeId, Move[]>();
  private readonly incoming = new Map<NodeId, Move[]>();
  /** The nodes that the entry reaches without graph-wide recovery. Only they have a move to a recovery node. */
  readonly normal: ReadonlySet<NodeId>;

  constructor(graph: Graph, control: Control) {
    const route = (kind: Move['kind'], from: NodeId, { name, at }: Reference, owner?: Partial<Move>) =>
      this.add({ kind, from, to: name, at, ...owner });
    for (const node of graph.nodes.values()) {
      for (const edge of node.outgoing)
        this.add({ kind: 'edge', from: node.id, to: edge.to, at: edge.at, edge });
      if (node.routes.failed) route('failure', node.id, node.routes.failed);
    }
    for (const group of control.groups) {
      for (const head of group.branches)
        route('partial-failure', head.name, group.onPartialFailure, { group });
    }
    for (const cycle of control.cycles) {
      for (const member of cycle.members) route('exhaustion', member.name, cycle.onExhausted, { cycle });
    }
    this.normal = this.reachableFrom([control.entry]);
    const { onError, onCancel } = control;
    for (const target of onError?.name === onCancel?.name ? [onError] : [onError, onCancel]) {
      if (!target) continue;
      for (const id of this.normal) {
        if (id !== target.name && !graph.nodes.get(id)?.terminal) route('recovery', id, target);
      }
    }
  }

  from(id: NodeId): readonly Move[] {
    return this.outgoing.get(id) ?? none;
  }

  into(id: NodeId): readonly Move[] {
    return this.incoming.get(id) ?? none;
  }

  /** Returns the starts and the nodes that they reach, nearest first. */
  reachableFrom(starts: Iterable<NodeId>, follows: (move: Move) => boolean = () => true): Set<NodeId> {
    const reached = new Set(starts);
    for (const id of reached) for (const move of this.from(id)) if (follows(move)) reached.add(move.to);
    return reached;
  }

  /** Finds a shortest path to `end` from a node that `isStart` accepts, using the moves that `follows` accepts. */
  pathTo(
    end: NodeId,
    isStart: (id: NodeId) => boolean,
    follows: (move: Move) => boolean,
  ): Move[] | undefined {
    const onward = new Map<NodeId, Move | undefined>([[end, undefined]]);
    for (const [id, first] of onward) {
      if (isStart(id)) {
        const path: Move[] = [];
        for (let move = first; move; move = onward.get(move.to)) path.push(move);
        return path;
      }
      for (const move of this.into(id))
        if (!onward.has(move.from) && follows(move)) onward.set(move.from, move);
    }
    return undefined;
  }

  private add(move: Move): void {
    addTo(this.outgoing, move.from, move);
    addTo(this.incoming, move.to, move);
  }
}

const asides: Record<Move['kind'], string> = {
  edge: '',
  failure: ' (fails)',
  'partial-failure': ' (its group fails)',
  exhaustion: ' (its loop is exhausted)',
  recovery: ' (graph-wide recovery)',
};
const shownAtEachEnd = 5;

/** Gives, say, `intake → draft (fails) → publish`. Ordinary edges in the middle of a long path are left out. */
export function describePath(path: readonly Move[]): string {
  const hops = path.map((move, index) => {
    const isShown = move.kind !== 'edge' || index < shownAtEachEnd || index >= path.length - shownAtEachEnd;
    return isShown ? move.from + asides[move.kind] : '…';
  });
  const shown = hops.filter((hop, index) => hop !== '…' || hops[index - 1] !== '…');
  if (shown.length > 6 * shownAtEachEnd)
    shown.splice(3 * shownAtEachEnd, shown.length - 6 * shownAtEachEnd, '…');
  return [...shown, path.at(-1)?.to].join(' → ');
}

export interface Branch {
  group: Group;
  /** Its place in the group's `branches`. */
  index: number;
  head: NodeId;
  /** Its nodes, including those of nested groups. Empty if the head does not reach the join by edges. */
  members: ReadonlySet<NodeId>;
  /** The branch that its group lies in. */
  parent?: Branch;
}

/** A move into a node that two branches of one group reach. Only the first branch has the node as a member. */
export interface Overlap {
  move: Move;
  first: Branch;
  second: Branch;
}

function reachingJoin({ source, join }: Group, moves: Moves): Set<NodeId> {
  const reaching = findReachable([join.name], (id) =>
    moves.into(id).flatMap(({ kind, from }) => (kind === 'edge' && from !== source.name ? from : [])),
  );
  reaching.delete(join.name);
  return reaching;
}

/** The branches of each group. For an invalid graph they are a best effort, which the checks report on. */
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

const behindCache = new WeakMap<Graph['nodes'], Map<NodeId, ReadonlySet<NodeId>>>();

const successorsIn = (graph: Graph) => (id: NodeId) => getNode(graph, id).outgoing.map(({ to }) => to);

/** Returns the nodes from which edges lead to a terminal whose outcome is not failure. */
export function findNodesThatCanSucceed(graph: Graph): Set<NodeId> {
  const ends = nodesWhere(graph, ({ terminal }) => terminal && terminal.outcome !== 'failure').map(
    ({ id }) => id,
  );
  return new Set([...ends, ...findAncestors(graph, ends)]);
}

/**
 * Finds the nodes behind a gate in a Graph Spec. Of those that control can reach from the gate, it leaves out the
 * ones that only clean up after a failure, and the ones that a loop repeats to prepare the gate's next request.
 */
function behindByRoutes(graph: Graph, control: Control, gate: NodeId): Set<NodeId> {
  const moves = new Moves(graph, control);
  const canSucceed = findNodesThatCanSucceed(graph);
  const { routes } = getNode(graph, gate);
  const exits = successorsIn(graph)(gate);
  const granted = exits.filter((to) => to !== routes.rejected?.name && to !== routes.expired?.name);
  const reached = moves.reachableFrom(
    granted.length > 0 ? granted : exits,
    ({ kind, from, to }) => from !== gate && (kind === 'edge' || canSucceed.has(to)),
  );
  const withoutGate = moves.reachableFrom([control.entry], ({ from }) => from !== gate);
  const leadingToGate = findAncestors(graph, gate).add(gate);
  return new Set([...reached].filter((id) => !(withoutGate.has(id) && leadingToGate.has(id))));
}

/** Returns the nodes that rely on a gate's approval. */
export function nodesBehind(graph: Graph, gate: NodeId): ReadonlySet<NodeId> {
  const byGate = behindCache.get(graph.nodes) ?? new Map<NodeId, ReadonlySet<NodeId>>();
  const behind =
    byGate.get(gate) ??
    (graph.control
      ? behindByRoutes(graph, graph.control, gate)
      : findReachable(successorsIn(graph)(gate), successorsIn(graph)));
  behindCache.set(graph.nodes, byGate.set(gate, behind));
  return behind;
}
