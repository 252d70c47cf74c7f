// Which nodes have side effects without saying so.
import type { GraphNode, NodeId } from '../model.js';
import type { DagText } from './schema.js';

export const IMPLIED_EFFECT = 'implied by a gate';

export function implySideEffects(nodes: ReadonlyMap<NodeId, GraphNode>, dag: DagText): void {
  const gates = [...nodes.values()].filter(({ gate }) => gate);
  const behindGate = new Set(gates.flatMap(({ outgoing }) => outgoing.map(({ to }) => to)));
  for (const id of behindGate) {
    const node = nodes.get(id) as GraphNode;
    for (const { to } of node.outgoing) behindGate.add(to);
    const isDeclared = 'side_effects' in (dag.nodes?.get(id) ?? {});
    if (node.body && !node.setup && !isDeclared) node.sideEffects = [IMPLIED_EFFECT];
  }
}
