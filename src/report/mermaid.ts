import type { NodeStatus } from '../engine/events.js';
import {
  nodeOf,
  type Edge,
  type Graph,
  type GraphNode,
  type NodeId,
  type Reference,
} from '../graph/model.js';
import { boxesOf, type Box } from './boxes.js';
import { clipped, codeBlock } from './markdown.js';

export interface View {
  /** Colours the nodes of a run. */
  statusOf?: (id: NodeId) => NodeStatus;
  redact?: (text: string) => string;
}

/** Past either of these, GitHub shows an error in place of the picture. */
const limits = { characters: 50_000, edges: 500 };
const longestLabel = 200;

const styles: Record<NodeStatus, string> = {
  succeeded: 'fill:#dafbe1,stroke:#1a7f37',
  failed: 'fill:#ffebe9,stroke:#cf222e,stroke-width:3px',
  rejected: 'fill:#ffeff7,stroke:#bf3989,stroke-width:3px',
  expired: 'fill:#fbefff,stroke:#8250df,stroke-width:3px',
  waiting: 'fill:#fff8c5,stroke:#9a6700,stroke-width:3px',
  in_doubt: 'fill:#fff8c5,stroke:#9a6700,stroke-width:3px',
  cancelled: 'fill:#fff1e5,stroke:#bc4c00',
  blocked: 'fill:#d0d7de,stroke:#57606a',
  skipped: 'fill:#f6f8fa,stroke:#8c959f,stroke-dasharray:4 3',
  pending: 'fill:#ffffff,stroke:#8c959f',
  running: 'fill:#ddf4ff,stroke:#0969da',
};

const shapes: Record<NonNullable<GraphNode['kind']>, [string, string]> = {
  task: ['[', ']'],
  router: ['{', '}'],
  join: ['[\\', '/]'],
  approval: ['{{', '}}'],
  side_effect: ['[[', ']]'],
  terminal: ['([', '])'],
};

/** The ends of arrows that are not nodes. */
const start = Symbol('start');
const anyNode = Symbol('any node');
const anyEnding = Symbol('any ending');

interface Arrow {
  from: NodeId | symbol;
  to: NodeId;
  text?: string;
  dashed?: boolean;
}

/** What Mermaid would read as its own syntax, as Markdown or as HTML. It obeys `direction TB` even in quotes. */
const special = /[^\w =,.-]|(?<![a-z\d])[_.]|[_.](?![a-z\d])|(?<=www)\.|(?<=direction) |^[ -]/giu;

function quoted(text: string): string {
  const shown = clipped(text, longestLabel).replace(/\s+/g, ' ') || ' ';
  return `"${shown.replace(special, (character) => `#${character.codePointAt(0)};`)}"`;
}

function edgeArrow({ from, to, choice }: Edge): Arrow {
  return { from, to, text: choice === 'default' ? 'otherwise' : choice?.text };
}

function route(from: Arrow['from'], target: Reference | undefined, text: string): Arrow[] {
  return target ? [{ from, to: target.name, text, dashed: true }] : [];
}

function endingArrows({ loops, finally: last }: Graph): Arrow[] {
  return [
    ...loops.flatMap(({ members, onExhausted }) =>
      route(members.at(-1)?.name ?? anyNode, onExhausted, 'exhausted'),
    ),
    ...last.map((to) => ({ from: anyEnding, to, text: 'finally', dashed: true })),
  ];
}

function arrowsOf(graph: Graph): Arrow[] {
  const { nodes, control } = graph;
  const own = [...nodes.values()].flatMap(({ id, outgoing, routes }) => [
    ...outgoing.map(edgeArrow),
    ...Object.entries(routes).flatMap(([status, target]) => route(id, target, status)),
  ]);
  if (!control) return [...own, ...endingArrows(graph)];
  return [
    { from: start, to: control.entry },
    ...own,
    ...control.groups.flatMap((group) => route(group.join.name, group.onPartialFailure, 'partial failure')),
    ...control.cycles.flatMap((cycle) => route(cycle.evaluateAfter.name, cycle.onExhausted, 'exhausted')),
    ...route(anyNode, control.onError, 'unhandled error'),
    ...route(anyNode, control.onCancel, 'cancelled'),
  ];
}

/** A flowchart, or undefined if GitHub would not draw one so large. */
export function mermaid(graph: Graph, { statusOf, redact = (text) => text }: View = {}): string | undefined {
  const arrows = arrowsOf(graph);
  if (arrows.length >= limits.edges) return undefined;

  // Nodes go by number, since ids such as `end` and `class` are Mermaid's own words.
  const ids = [...graph.nodes.keys()];
  const keys = new Map<Arrow['from'], string>(ids.map((id, index) => [id, `n${index}`]));
  keys.set(start, 'start').set(anyNode, 'anywhere').set(anyEnding, 'ending');
  const label = (text: string) => quoted(redact(text));
  const nodeLine = (id: NodeId) => {
    const { kind, gate, forEach } = nodeOf(graph, id);
    const [open, close] = shapes[kind ?? (gate ? 'approval' : 'task')];
    return `${keys.get(id)}${open}${label(forEach ? `${id}, for each item` : id)}${close}${statusOf ? `:::${statusOf(id)}` : ''}`;
  };
  const boxLines = ({ nodes, boxes }: Box, key: string): string[] => [
    ...[...nodes].map(nodeLine),
    ...boxes.flatMap((box, index) => [
      `subgraph ${key}_${index} [${label(box.title)}]`,
      ...boxLines(box, `${key}_${index}`).map((line) => `  ${line}`),
      'end',
    ]),
  ];
  const arrowLine = ({ from, to, text, dashed }: Arrow) =>
    `${keys.get(from)} ${dashed ? '-.->' : '-->'}${text ? `|${label(text)}|` : ''} ${keys.get(to)}`;

  const markers = new Set(arrows.map(({ from }) => from).filter((from) => typeof from === 'symbol'));
  const statuses = new Set(statusOf ? ids.map(statusOf) : []);
  const chart = [
    'flowchart LR',
    ...[...markers].map((marker) => `${keys.get(marker)}(("${marker.description}"))`),
    ...boxLines(boxesOf(graph), 'box'),
    ...arrows.map(arrowLine),
    ...[...statuses].map((status) => `classDef ${status} ${styles[status]},color:#1f2328`),
  ].join('\n  ');
  return chart.length < limits.characters ? chart : undefined;
}

/** The flowchart in Markdown, or the reason why there is none. */
export function diagramBlock(graph: Graph, view: View): string {
  const chart = mermaid(graph, view);
  if (chart) return codeBlock(chart, 'mermaid');
  const most = `${limits.edges} edges or ${limits.characters.toLocaleString('en')} characters`;
  return `The diagram is left out: it is too large for GitHub, which stops at ${most}.`;
}
