import type { Graph, Loop, NodeId } from './model.js';

/** Which loops each node is in. */
export class Nesting {
  private readonly chains = new Map<NodeId, readonly Loop[]>();

  constructor({ loops }: Pick<Graph, 'loops'>) {
    for (const loop of loops) {
      const chain = [loop];
      for (let outer = loop.parent; outer; outer = outer.parent) chain.unshift(outer);
      for (const { name } of loop.members) this.chains.set(name, chain);
    }
  }

  /** Outermost first. */
  around(id: NodeId): readonly Loop[] {
    return this.chains.get(id) ?? [];
  }

  /** The outermost loop that holds `id` but not `other`. A dependency between the two is that loop's. */
  apart(id: NodeId, other: NodeId): Loop | undefined {
    const others = this.around(other);
    return this.around(id).find((loop, depth) => loop !== others[depth]);
  }

  shareLoop(id: NodeId, other: NodeId): boolean {
    const [outermost] = this.around(id);
    return outermost !== undefined && outermost === this.around(other)[0];
  }
}
