// A run does its ordinary work, then its handlers, then `finally`. What comes after one of those shares its phase.
import { type Graph, type GraphNode, type Loop, type NodeId, nodeOf, nodesWhere } from '../graph/model.js';
import type { Nesting } from '../graph/nesting.js';

export class Phases {
  private readonly handling: ReadonlySet<NodeId>;
  private readonly closing: ReadonlySet<NodeId>;

  constructor(
    private readonly graph: Graph,
    private readonly nesting: Nesting,
  ) {
    const handlers = nodesWhere(graph, ({ trigger }) => trigger.kind === 'handler');
    this.handling = this.withFollowers(handlers.map(({ id }) => id));
    this.closing = this.withFollowers(graph.finally);
  }

  /** Whether there is any handler or `finally` node. */
  get hasEnding(): boolean {
    return this.handling.size + this.closing.size > 0;
  }

  isOrdinary(id: NodeId): boolean {
    return !this.handling.has(id) && !this.closing.has(id);
  }

  seesFailure(id: NodeId): boolean {
    return this.handling.has(id) || nodeOf(this.graph, id).trigger.kind === 'finally';
  }

  /** Keeps an order topological, provided that no node in `finally` has dependencies. */
  sort(order: readonly GraphNode[]): GraphNode[] {
    const listed = new Map(this.graph.finally.map((id, index) => [id, index]));
    const turn = ({ id }: GraphNode) => {
      if (this.closing.has(id)) return listed.get(id) ?? listed.size;
      return this.handling.has(id) ? -1 : -2;
    };
    return order.toSorted((a, b) => turn(a) - turn(b));
  }

  private withFollowers(roots: readonly NodeId[]): Set<NodeId> {
    const reached = new Set(roots);
    const entered = new Set<Loop>();
    for (const id of reached) {
      for (const { to } of nodeOf(this.graph, id).outgoing) reached.add(to);
      const [loop] = this.nesting.around(id);
      if (!loop || entered.has(loop)) continue;
      entered.add(loop);
      for (const { name } of loop.members) reached.add(name);
    }
    return reached;
  }
}
