// The structure of a graph in DAG form: how its loops nest, the order of its nodes, and its routes to handlers.
import TinyQueue from 'tinyqueue';
import {
  type Edge,
  type Graph,
  type GraphNode,
  type Loop,
  type NodeId,
  type Reference,
  getNode,
} from './model.js';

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

  /** Returns the loops that contain the node, outermost first. */
  around(id: NodeId): readonly Loop[] {
    return this.chains.get(id) ?? [];
  }

  /** Returns the outermost loop that holds `id` but not `other`. That loop stands for `id` in their dependency. */
  apart(id: NodeId, other: NodeId): Loop | undefined {
    const others = this.around(other);
    return this.around(id).find((loop, depth) => loop !== others[depth]);
  }

  shareLoop(id: NodeId, other: NodeId): boolean {
    const [outermost] = this.around(id);
    return outermost !== undefined && outermost === this.around(other)[0];
  }
}

/** An item to sort: a node, or a whole loop among the nodes and loops beside it. */
interface SortItem {
  declared: number;
  waiting: number;
  /** The queue that the item joins when all its dependencies have been sorted. */
  queue: TinyQueue<SortItem>;
  content: GraphNode | TinyQueue<SortItem>;
}

const newQueue = () => new TinyQueue<SortItem>([], (a, b) => a.declared - b.declared);

/**
 * Sorts the nodes, always taking next the ready node that was declared first. The members of a loop stay
 * together, after the dependencies of all of them. Nodes on or after a cycle are left out, and so is a loop that
 * waits for itself.
 */
export function topologicalOrder(graph: Graph): GraphNode[] {
  if (isDeclaredInOrder(graph)) return [...graph.nodes.values()];
  const nesting = new Nesting(graph);
  const open = [newQueue()];
  const steps = createItems(graph, nesting, open[0] as TinyQueue<SortItem>);
  const waiter = ({ from, to }: { from: NodeId; to: NodeId }) =>
    steps.get(nesting.apart(to, from) ?? to) as SortItem;
  for (const { incoming } of graph.nodes.values()) for (const edge of incoming) waiter(edge).waiting++;
  for (const step of steps.values()) if (step.waiting === 0) step.queue.push(step);
  const order: GraphNode[] = [];
  while (open.length > 0) {
    const content = open.at(-1)?.pop()?.content;
    if (!content) open.pop();
    else if (content instanceof TinyQueue) open.push(content);
    else {
      order.push(content);
      for (const step of content.outgoing.map(waiter)) if (--step.waiting === 0) step.queue.push(step);
    }
  }
  return order;
}

const declaredInOrder = new WeakMap<Graph['nodes'], boolean>();

/** Whether each node is declared after its dependencies. This is cached, since the checks and each run ask. */
export function isDeclaredInOrder({ nodes, loops }: Graph): boolean {
  if (loops.length > 0) return false;
  const earlier = new Set<NodeId>();
  const isFromEarlier = ({ from }: Edge) => earlier.has(from);
  const isInOrder =
    declaredInOrder.get(nodes) ??
    [...nodes.values()].every(({ id, incoming }) => incoming.every(isFromEarlier) && earlier.add(id));
  declaredInOrder.set(nodes, isInOrder);
  return isInOrder;
}

function createItems(
  graph: Graph,
  nesting: Nesting,
  outermost: TinyQueue<SortItem>,
): Map<NodeId | Loop, SortItem> {
  const steps = new Map<NodeId | Loop, SortItem>();
  for (const [declared, node] of [...graph.nodes.values()].entries()) {
    let queue = outermost;
    for (const loop of nesting.around(node.id)) {
      if (!steps.has(loop)) steps.set(loop, { declared, waiting: 0, queue, content: newQueue() });
      queue = steps.get(loop)?.content as TinyQueue<SortItem>;
    }
    steps.set(node.id, { declared, waiting: 0, queue, content: node });
  }
  return steps;
}

/** Returns the starts and all that `next` leads to from them, nearest first. */
export function findReachable(starts: Iterable<NodeId>, next: (id: NodeId) => NodeId[]): Set<NodeId> {
  const reached = new Set(starts);
  for (const id of reached) for (const other of next(id)) reached.add(other);
  return reached;
}

/** Returns all the nodes that any of the given nodes comes after, nearest first. */
export function findAncestors(graph: Graph, ids: NodeId | readonly NodeId[]): Set<NodeId> {
  const dependencies = (id: NodeId) => getNode(graph, id).incoming.map(({ from }) => from);
  return findReachable([ids].flat().flatMap(dependencies), dependencies);
}

/** A route to a handler, from a node that does not succeed or from a loop that is exhausted. */
export type Route = { handler: Reference } & (
  { from: GraphNode; loop?: undefined } | { from?: undefined; loop: Loop }
);

export function listRoutes({ nodes, loops }: Graph): Route[] {
  const routes: Route[] = [];
  nodes.forEach((from) => {
    const { failed, rejected, expired } = from.routes;
    if (failed) routes.push({ from, handler: failed });
    if (rejected) routes.push({ from, handler: rejected });
    if (expired) routes.push({ from, handler: expired });
  });
  for (const loop of loops) if (loop.onExhausted) routes.push({ loop, handler: loop.onExhausted });
  return routes;
}
