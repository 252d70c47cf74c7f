// Limits a graph to some nodes and what they need, for `run --only`. The other nodes stay in the graph and are
// skipped, so that their secrets stay secret and a `finally` node can still read their status.
import { UserError } from '../base/errors.js';
import { didYouMean, quotedList } from '../base/text.js';
import { parseAddress } from './address.js';
import { type Expression, type Graph, type GraphNode, type NodeId, getNode, nodesWhere } from './model.js';
import { Nesting, findReachable, topologicalOrder } from './topology.js';

const notSelected: Expression = {
  text: 'selected by --only',
  skipReason: '--only leaves it out',
  at: [],
  reads: [],
  evaluate: () => false,
};

/** The handlers, notices and `finally` nodes, which the run starts by itself. */
const isStartedByRun = ({ trigger }: GraphNode) => trigger.kind !== 'dependencies';

function findNamed(graph: Graph, name: string): GraphNode {
  const find = (wanted: string) =>
    nodesWhere(graph, ({ id }) => id.toLowerCase() === wanted.toLowerCase())[0];
  const node = find(name);
  if (node) return node;
  const outer = find(parseAddress(name)?.[0]?.node ?? '');
  if (outer?.call ?? outer?.forEach)
    throw new UserError(`--only cannot select a part of "${outer.id}". Use --only ${outer.id}`);
  const hint = didYouMean(name, graph.nodes) ?? `its nodes are ${quotedList([...graph.nodes.keys()], 20)}`;
  throw new UserError(`the graph has no node "${name}": ${hint}`);
}

/** Returns the nodes that may run. Throws a UserError if one of the names cannot be selected. */
export function findSelected(graph: Graph, names: readonly string[]): Set<NodeId> {
  if (graph.control)
    throw new UserError(
      '--only cannot be used with a Graph Spec, since only its routes can say what comes before a node',
    );
  const heads = nodesWhere(graph, isStartedByRun).map(({ id }) => id);
  const ending = findReachable(heads, (id) => getNode(graph, id).outgoing.map(({ to }) => to));
  const named = names.map((name) => findNamed(graph, name).id);
  const misplaced = named.find((id) => ending.has(id));
  if (misplaced !== undefined)
    throw new UserError(
      `--only cannot select "${misplaced}", since it runs only for a failure, a request or the end of a run`,
    );
  const nesting = new Nesting(graph);
  // A loop's exit may depend on any of its members, so it is selected whole.
  const selected = findReachable(named, (id) => [
    ...getNode(graph, id).incoming.map(({ from }) => from),
    ...(nesting.around(id)[0]?.members ?? []).map(({ name }) => name),
  ]);
  for (const { id, incoming } of topologicalOrder(graph))
    if (ending.has(id) && incoming.every(({ from }) => selected.has(from))) selected.add(id);
  return selected;
}

/** Without names, it returns the graph itself. A limited graph has no `outputs`, which may read what is left out. */
export function selectNodes(graph: Graph, names: readonly string[] | undefined): Graph {
  if (!names) return graph;
  const selected = findSelected(graph, names);
  const skip = (node: GraphNode): GraphNode => ({
    ...node,
    when: notSelected,
    trigger: { ...node.trigger, need: 'all' },
  });
  const nodes = new Map(Array.from(graph.nodes, ([id, node]) => [id, selected.has(id) ? node : skip(node)]));
  return { ...graph, nodes, outputs: undefined };
}

/** Keeps the entries whose address is of a selected node, or is inside one. */
export function keepSelected<T>(
  byAddress: ReadonlyMap<string, T>,
  graph: Graph,
  names: readonly string[] | undefined,
): Map<string, T> {
  const selected = names && findSelected(graph, names);
  return new Map([...byAddress].filter(([address]) => selected?.has(address.replace(/[.[].*/, '')) ?? true));
}
