// Which nodes have side effects without saying so, and which may not have any.
import type { Fault } from '../finding.js';
import type { GraphNode, NodeId } from '../model.js';
import { errorAt } from '../shape/read.js';
import type { DagText, NodeText } from './schema.js';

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

export function readSetup(id: NodeId, given: NodeText, faults: Fault[]): boolean {
  if (!given.setup) return false;
  const place = { path: ['nodes', id, 'setup'], key: true };
  if (given.side_effects?.length) {
    const message = `"${id}" has side effects, so it cannot be "setup": a resumed run would repeat them`;
    faults.push(
      errorAt(place, 'unsafe-setup', message, 'remove "setup", or move the effect to another node'),
    );
  } else if (!('run' in given || 'script' in given)) {
    const message = `"${id}" is "setup", but has nothing to run`;
    faults.push(errorAt(place, 'setup-without-body', message, 'add "run" or "script", or remove "setup"'));
  }
  return true;
}
