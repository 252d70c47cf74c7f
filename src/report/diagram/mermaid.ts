import { addTo } from '../../base/collections.js';
import { finishingOrder } from '../../check/components.js';
import { type Graph, type GraphNode, type NodeId, nodeOf } from '../../graph/model.js';
import { codeBlock } from '../markdown.js';
import { type Arrow, arrowsOf, markers } from './arrows.js';
import { type Box, type Places, boxesOf, placesOf } from './boxes.js';
import { type View, figure, gravestStatus, label, landmarksOf, styleLine } from './figures.js';
import { type Folding, foldedArrows, foldings } from './folding.js';

/** From either of these on, GitHub shows an error in place of the picture. */
const limits = { characters: 50_000, edges: 500 };
/** GitHub shrinks a picture to the width of the page, so a longer row of nodes could not be read. */
const longestRow = 5;
const foldNote = "Folded to fit GitHub's limits: a slanted box stands for several nodes.";
const foldComment = `\n  %% ${foldNote}`;

interface Drawing {
  /** The nodes that each figure stands for, by the id that arrows know it by. */
  figures: Map<NodeId, GraphNode[]>;
  arrows: Arrow[];
  whole: Box;
  places: Places;
}

function figuresOf(graph: Graph, folding: Folding): Drawing['figures'] {
  const figures: Drawing['figures'] = new Map();
  for (const [id, leader] of folding) addTo(figures, leader, nodeOf(graph, id));
  return figures;
}

/** A box that holds all of `nodes`. */
function homeOf(nodes: readonly GraphNode[], { whole, places }: Drawing): Box {
  const shared = (side: 'innermost' | 'outermost') => {
    const [box, ...others] = new Set(nodes.map(({ id }) => places.get(id)?.[side]));
    return others.length === 0 ? box : undefined;
  };
  return shared('innermost') ?? shared('outermost') ?? whole;
}

function directionOf(arrows: readonly Arrow[]): 'LR' | 'TB' {
  const from = (id: NodeId) => arrows.filter((arrow) => arrow.from === id);
  const rows = new Map<NodeId, number>();
  for (const id of finishingOrder({ nodes: arrows.map(({ to }) => to), from }))
    rows.set(id, 1 + Math.max(0, ...from(id).map(({ to }) => rows.get(to) ?? 0)));
  return Math.max(...rows.values()) < longestRow ? 'LR' : 'TB';
}

function chartOf(drawing: Drawing, view: View): string {
  const { figures, arrows, whole } = drawing;
  // Nodes go by number, since ids such as `end` and `class` are Mermaid's own words.
  const keys = new Map<Arrow['from'], string>([...figures.keys()].map((id, index) => [id, `n${index}`]));
  for (const [key, marker] of Object.entries(markers)) keys.set(marker, key);
  const contents = new Map<Box, string[]>();
  for (const [id, nodes] of figures)
    addTo(contents, homeOf(nodes, drawing), `${keys.get(id)}${figure(nodes, view)}`);
  const boxLines = (outer: Box): string[] => [
    ...(contents.get(outer) ?? []),
    ...outer.boxes.flatMap((box) => {
      const lines = boxLines(box).map((line) => `  ${line}`);
      return lines.length > 0 ? [`subgraph ${box.key} [${label([box.title], view)}]`, ...lines, 'end'] : [];
    }),
  ];
  const arrowLine = ({ from, to, text, dashed }: Arrow) =>
    `${keys.get(from)} ${dashed ? '-.->' : '-->'}${text ? `|${label([text], view)}|` : ''} ${keys.get(to)}`;

  const used = new Set(arrows.map(({ from }) => from).filter((from) => typeof from === 'symbol'));
  const statuses = new Set([...figures.values()].flatMap((nodes) => gravestStatus(nodes, view) ?? []));
  return [
    `flowchart ${directionOf(arrows)}`,
    ...[...used].map((marker) => `${keys.get(marker)}(("${marker.description}"))`),
    ...boxLines(whole),
    ...arrows.map(arrowLine),
    ...[...statuses].map(styleLine),
  ].join('\n  ');
}

/** A flowchart, folded if GitHub would not draw it whole. */
export function mermaid(graph: Graph, view: View = {}): string {
  const whole = boxesOf(graph);
  const subject = { ids: [...graph.nodes.keys()], arrows: arrowsOf(graph), places: placesOf(whole) };
  let chart = '';
  for (const folding of foldings(subject, landmarksOf([...graph.nodes.values()], view))) {
    const arrows = foldedArrows(subject.arrows, folding, limits.edges - 1);
    if (!arrows) continue;
    const figures = figuresOf(graph, folding);
    chart = chartOf({ figures, arrows, whole, places: subject.places }, view);
    if (figures.size < graph.nodes.size) chart += foldComment;
    if (chart.length < limits.characters) break;
  }
  return chart;
}

/** The flowchart in Markdown. */
export function diagramBlock(graph: Graph, view: View): string {
  const chart = mermaid(graph, view);
  return codeBlock(chart, 'mermaid') + (chart.endsWith(foldComment) ? `\n\n_${foldNote}_` : '');
}
