// Which results an expression can see in a graph with routed control.
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import type { Read } from '../../graph/formula.js';
import type { Cycle, GraphNode, NodeId } from '../../graph/model.js';
import type { Site } from '../../graph/sites.js';
import { type Analysis, ignoringCase, placeOfRead } from '../analysis.js';
import type { ControlAnalysis } from './analysis.js';
import type { Dominators } from './history.js';

type NodeSite = Site & { node: GraphNode };

export function* checkVisibleResults(
  { sites }: Analysis,
  { graph, control }: ControlAnalysis,
  history: Dominators,
): Iterable<Diagnostic> {
  const nodeNamed = ignoringCase(graph.nodes);
  const loops = new Map<NodeId, Cycle>(
    control.cycles.flatMap((loop) => loop.members.map(({ name }) => [name, loop] as const)),
  );
  const sees = ({ role, node }: NodeSite, id: NodeId) =>
    (id === node.id && (role === 'route' || role === 'loop')) ||
    (loops.has(id) && loops.get(id) === loops.get(node.id)) ||
    history.ranBefore(id, node.id);
  for (const site of sites) {
    for (const read of site.formula.reads) {
      const other = read.context === 'nodes' ? nodeNamed(read.keys[0] ?? '') : undefined;
      if (other && site.node && !sees(site, other.id)) yield unsettledRead(site, read, other.id);
      if (read.context !== 'loop' || (site.node && loops.has(site.node.id))) continue;
      const message = '"loop" has no value here, only in a loop';
      yield errorAt(placeOfRead(site.formula, read, 0), 'unavailable-context', message);
    }
  }
}

function unsettledRead({ node, formula }: NodeSite, read: Read, other: NodeId): Diagnostic {
  const message = `"${node.id}" reads "${other}", which is not sure to have run by then`;
  const fix = `read a node that every route to "${node.id}" passes, or pass the value in a state field`;
  return errorAt(placeOfRead(formula, read), 'unsettled-read', message, fix);
}
