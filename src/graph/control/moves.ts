// Every way that control can pass from one node to another: the edges, and the moves that they do not list.
import type { Path } from '../../base/diagnostics.js';
import type { Control, Cycle, Edge, Graph, Group, NodeId, Reference } from '../model.js';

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

export class Moves {
  private readonly outgoing = new Map<NodeId, Move[]>();
  private readonly incoming = new Map<NodeId, Move[]>();
  /** What the entry reaches without graph-wide recovery. Only these nodes can take it. */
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

  /** The starts too, nearest first. */
  reachableFrom(starts: Iterable<NodeId>, follows: (move: Move) => boolean = () => true): Set<NodeId> {
    const reached = new Set(starts);
    for (const id of reached) for (const move of this.from(id)) if (follows(move)) reached.add(move.to);
    return reached;
  }

  /** A shortest path to `end` from a node that `isStart` accepts, using only moves that `follows` does. */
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
    for (const [index, id] of [
      [this.outgoing, move.from],
      [this.incoming, move.to],
    ] as const) {
      const list = index.get(id);
      if (list) list.push(move);
      else index.set(id, [move]);
    }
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

/** Such as `intake → draft (fails) → publish`. The middle of a long path is left out, but for the unusual moves. */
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
