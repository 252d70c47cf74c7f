// The boxes that a diagram draws around parallel groups and loops.
import { Branches } from '../../graph/control/branches.js';
import { Moves } from '../../graph/control/moves.js';
import type { Control, Graph, NodeId, Repetition } from '../../graph/model.js';

export interface Box {
  /** Tells it from the graph's other boxes. */
  key: string;
  title: string;
  /** Without those of the boxes within it. */
  nodes: Set<NodeId>;
  boxes: Box[];
}

/** The boxes around each node that is in any. */
export type Places = ReadonlyMap<NodeId, { innermost: Box; outermost: Box }>;

interface Region {
  title: string;
  members: NodeId[];
}

function loopRegion({ id, members, maxIterations }: Repetition): Region {
  return {
    title: `loop ${id}${maxIterations ? `, at most ${maxIterations}` : ''}`,
    members: members.map(({ name }) => name),
  };
}

function regionsOf(graph: Graph, control: Control): Region[] {
  const branches = new Branches(control, new Moves(graph, control));
  return [
    ...control.cycles.map(loopRegion),
    ...control.groups.map((group) => ({
      title: `parallel ${group.id}`,
      members: branches.of(group).flatMap(({ head, members }) => [...new Set([head, ...members])]),
    })),
  ];
}

/** The whole graph as one box. Boxes can only nest, so one that crosses another keeps just the part on one side. */
export function boxesOf(graph: Graph): Box {
  const whole: Box = { key: 'box', title: graph.name, nodes: new Set(graph.nodes.keys()), boxes: [] };
  const regions = graph.control ? regionsOf(graph, graph.control) : graph.loops.map(loopRegion);
  const innermost = new Map<NodeId | undefined, Box>();
  for (const { title, members } of regions.sort((a, b) => b.members.length - a.members.length)) {
    const parent = innermost.get(members[0]) ?? whole;
    const key = `${parent.key}_${parent.boxes.length}`;
    const box: Box = { key, title, nodes: new Set(members.filter((id) => parent.nodes.has(id))), boxes: [] };
    for (const id of box.nodes) {
      parent.nodes.delete(id);
      innermost.set(id, box);
    }
    if (box.nodes.size > 0) parent.boxes.push(box);
  }
  return whole;
}

export function placesOf(whole: Box): Places {
  const places = new Map<NodeId, { innermost: Box; outermost: Box }>();
  for (const outermost of whole.boxes) {
    const within = new Set([outermost]);
    for (const innermost of within) {
      for (const id of innermost.nodes) places.set(id, { innermost, outermost });
      for (const box of innermost.boxes) within.add(box);
    }
  }
  return places;
}
