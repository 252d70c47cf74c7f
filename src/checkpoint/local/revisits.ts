// Which nodes a run may come back to.
import { componentsOf } from '../../check/components.js';
import type { RunRecord } from '../../engine/record.js';
import { Moves } from '../../graph/control/moves.js';
import type { Graph, NodeId } from '../../graph/model.js';

export interface Revisit {
  node: NodeId;
  /** The loop after whose exit it is not visited again. */
  until?: string;
}

export function revisitsOf(graph: Graph): Revisit[] {
  if (!graph.control) {
    const outermost = graph.loops.filter(({ parent }) => !parent);
    return outermost.flatMap(({ id, members }) => members.map(({ name }) => ({ node: name, until: id })));
  }
  const moves = new Moves(graph, graph.control);
  const nodes = [...graph.nodes.keys()];
  const components = componentsOf({ nodes, from: (id) => moves.from(id), into: (id) => moves.into(id) });
  const isOnCycle = (id: NodeId) => moves.from(id).some(({ to }) => components.get(id)?.has(to));
  return nodes.filter(isOnCycle).map((node) => ({ node }));
}

/** Those that may still have another visit. */
export function revisited(revisits: readonly Revisit[] | undefined, record: RunRecord): Set<NodeId> {
  const open = revisits?.filter(({ until }) => until === undefined || !record.loops.get(until)?.exited);
  return new Set(open?.map(({ node }) => node));
}
