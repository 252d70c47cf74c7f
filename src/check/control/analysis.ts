// What the rules about routed control share.
import { Branches } from '../../graph/control/branches.js';
import { Moves } from '../../graph/control/moves.js';
import type { Control, Graph, NodeId } from '../../graph/model.js';
import { finishingOrder } from '../components.js';

export interface ControlAnalysis {
  graph: Graph;
  control: Control;
  moves: Moves;
  branches: Branches;
  /** The nodes that the entry leads to, each before its successors, except along a cycle. */
  order: readonly NodeId[];
}

export function analyseControl(graph: Graph, control: Control): ControlAnalysis {
  const moves = new Moves(graph, control);
  const order = finishingOrder({ nodes: [control.entry], from: (id) => moves.from(id) }).reverse();
  return { graph, control, moves, branches: new Branches(control, moves), order };
}
