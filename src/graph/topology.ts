import TinyQueue from 'tinyqueue';
import { type Edge, type Graph, type GraphNode, type Loop, type NodeId, nodeOf } from './model.js';
import { Nesting } from './nesting.js';

/** A node, or a loop as one step of what is around it. */
interface Step {
  declared: number;
  waiting: number;
  /** Where it goes once it waits for nothing. */
  queue: TinyQueue<Step>;
  content: GraphNode | TinyQueue<Step>;
}

const newQueue = () => new TinyQueue<Step>([], (a, b) => a.declared - b.declared);

/**
 * Always takes the earliest-declared ready node next. A loop's members stay together, after all that any of them
 * comes after. Nodes on or behind a cycle are left out, as is a loop that waits for itself.
 */
export function topologicalOrder(graph: Graph): GraphNode[] {
  if (isDeclaredInOrder(graph)) return [...graph.nodes.values()];
  const nesting = new Nesting(graph);
  const open = [newQueue()];
  const steps = stepsOf(graph, nesting, open[0] as TinyQueue<Step>);
  const waiter = ({ from, to }: { from: NodeId; to: NodeId }) =>
    steps.get(nesting.apart(to, from) ?? to) as Step;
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

/** As most graphs without loops are written. The checks and each run all ask. */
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

function stepsOf(graph: Graph, nesting: Nesting, outermost: TinyQueue<Step>): Map<NodeId | Loop, Step> {
  const steps = new Map<NodeId | Loop, Step>();
  for (const [declared, node] of [...graph.nodes.values()].entries()) {
    let queue = outermost;
    for (const loop of nesting.around(node.id)) {
      if (!steps.has(loop)) steps.set(loop, { declared, waiting: 0, queue, content: newQueue() });
      queue = steps.get(loop)?.content as TinyQueue<Step>;
    }
    steps.set(node.id, { declared, waiting: 0, queue, content: node });
  }
  return steps;
}

/** Nearest first. */
export function ancestorsOf(graph: Graph, id: NodeId): Set<NodeId> {
  const ancestors = new Set(nodeOf(graph, id).incoming.map(({ from }) => from));
  for (const ancestor of ancestors) {
    for (const { from } of nodeOf(graph, ancestor).incoming) ancestors.add(from);
  }
  return ancestors;
}
