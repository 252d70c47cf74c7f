// Which gates a node is sure to have passed when it starts, and which it may skip. It is cautious, never hopeful.
import type { Diagnostic } from '../base/diagnostics.js';
import { type Control, type Edge, type Graph, type GraphNode, type NodeId, nodeOf } from '../graph/model.js';
import { analyse } from './analysis.js';
import { Approvals } from './approvals.js';
import { analyseControl } from './control/analysis.js';
import { grantedEdges, stancesOnDecisions } from './control/decisions.js';
import { Dominators } from './control/history.js';
import { onSomeRoute } from './control/spreading.js';
import { type NodeSet, without } from './node-set.js';

/** Sets, since a list of the gates before each of thousands of nodes would be too much to hold. */
export interface Protection {
  passed: NodeSet;
  /** Gates that come before the node, but whose approval it can start without. */
  skippable: NodeSet;
}

export interface Protections {
  /** By their rank in the sets, each before the nodes that it leads to, cycles aside. */
  ids: readonly NodeId[];
  /** Undefined where errors in the graph leave the answer open. */
  of: (node: GraphNode) => Protection | undefined;
}

export function hasEffects({ sideEffects, kind }: GraphNode): boolean {
  return sideEffects.length > 0 || kind === 'side_effect';
}

export function protectionsIn(graph: Graph, loaderFaults: readonly Diagnostic[]): Protections {
  const gates = [...graph.nodes.values()].filter(({ gate }) => gate);
  if (gates.length === 0) return { ids: [], of: () => ({ passed: 0n, skippable: 0n }) };
  if (!graph.control) return byDependencies(graph, loaderFaults);
  return graph.control.intact ? byRoutes(graph, graph.control, gates) : { ids: [], of: () => undefined };
}

function byDependencies(graph: Graph, loaderFaults: readonly Diagnostic[]): Protections {
  const approvals = new Approvals(analyse(graph, loaderFaults));
  const { precedence } = approvals;
  return {
    ids: precedence.order.map(({ id }) => id),
    of(node) {
      if (!precedence.knows(node)) return undefined;
      const skippable = approvals.avoidable(node);
      return { passed: without(approvals.before(node), skippable), skippable };
    },
  };
}

function byRoutes(graph: Graph, control: Control, gates: GraphNode[]): Protections {
  const analysis = analyseControl(graph, control);
  const proofs = approvalsProved(graph, gates);
  const history = new Dominators(analysis, ({ edge }) => (edge && proofs.get(edge)) ?? []);
  const earlier = onSomeRoute(analysis, ({ from }, before) =>
    nodeOf(graph, from).gate ? before | history.setOf([from]) : before,
  );
  return {
    ids: analysis.order,
    of({ id }) {
      const passed = earlier(id) & history.pastOf(id);
      return { passed, skippable: without(earlier(id), passed) };
    },
  };
}

/** For each edge, the gates that must have been approved for control to take it. */
function approvalsProved(graph: Graph, gates: GraphNode[]): Map<Edge, NodeId[]> {
  const proofs = new Map<Edge, NodeId[]>();
  const add = (edge: Edge, gate: NodeId) => {
    // A refusal goes to its target whatever the guard on the edge says.
    const { rejected, expired } = nodeOf(graph, edge.from).routes;
    if (edge.to !== rejected?.name && edge.to !== expired?.name)
      proofs.set(edge, [...(proofs.get(edge) ?? []), gate]);
  };
  for (const gate of gates) for (const edge of grantedEdges(gate)) add(edge, gate.id);
  for (const { edge, gate, field, stance } of stancesOnDecisions(graph)) {
    const { initial, default: preset } = graph.fields.get(field) ?? { initial: true };
    if (stance === 'granted' && !initial && preset === undefined) add(edge, gate);
  }
  return proofs;
}
