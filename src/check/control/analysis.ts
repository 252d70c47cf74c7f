// What the rules about routed control share.
import { Branches } from '../../graph/control/branches.js';
import { Moves } from '../../graph/control/moves.js';
import type { Control, Graph } from '../../graph/model.js';

export interface ControlAnalysis {
  graph: Graph;
  control: Control;
  moves: Moves;
  branches: Branches;
}

export function analyseControl(graph: Graph, control: Control): ControlAnalysis {
  const moves = new Moves(graph, control);
  return { graph, control, moves, branches: new Branches(control, moves) };
}
