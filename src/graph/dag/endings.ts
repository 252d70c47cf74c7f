// The nodes that run as the run ends: handlers, and those in `finally`.
import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import { didYouMean } from '../../base/text.js';
import type { Graph, GraphNode, NodeId, Reference, Routes } from '../model.js';
import { routesOf } from '../routes.js';
import { readNames } from '../shape/values.js';
import type { DagText, NodeText } from './schema.js';

export const NO_ROUTES: GraphNode['routes'] = {};

export function readRoutes(
  id: NodeId,
  given: NodeText,
  dag: DagText,
  faults: Diagnostic[],
): GraphNode['routes'] {
  if (given.on_failure === undefined && !given.approval) return NO_ROUTES;
  const named = [
    ['failed', given.on_failure, ['on_failure']],
    ['rejected', given.approval?.on_rejected, ['approval', 'on_rejected']],
    ['expired', given.approval?.on_expired, ['approval', 'on_expired']],
  ] as const;
  const routes: Routes = {};
  for (const [ending, name, keys] of named) {
    const route = readRoute(name, ['nodes', id, ...keys], dag, faults);
    if (route) routes[ending] = route;
  }
  return routes;
}

export function readRoute(
  name: string | undefined,
  at: Path,
  dag: DagText,
  faults: Diagnostic[],
): Reference | undefined {
  return name !== undefined && isNode({ name, at }, String(at.at(-1)), dag, faults)
    ? { name, at }
    : undefined;
}

export function readFinally(dag: DagText, faults: Diagnostic[]): NodeId[] {
  return readNames(dag.finally, ['finally'])
    .filter((reference) => isNode(reference, 'finally', dag, faults))
    .map(({ name }) => name);
}

export function assignRoles(graph: Graph): void {
  const assign = (id: NodeId, kind: 'handler' | 'finally') => {
    const node = graph.nodes.get(id);
    if (node) node.trigger = { ...node.trigger, kind };
  };
  for (const { handler } of routesOf(graph)) assign(handler.name, 'handler');
  for (const id of graph.finally) assign(id, 'finally');
}

function isNode({ name, at }: Reference, key: string, { nodes }: DagText, faults: Diagnostic[]): boolean {
  if (!nodes) return false;
  if (nodes.has(name)) return true;
  const message = `"${key}" names "${name}", which is not a node`;
  faults.push(errorAt({ path: at }, 'unknown-node', message, didYouMean(name, nodes)));
  return false;
}
