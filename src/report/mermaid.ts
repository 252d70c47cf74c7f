import type { NodeStatus } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import type { Graph, NodeId } from '../graph/model.js';

/** Past either of these, GitHub shows an error in place of the picture. */
export const diagramLimits = { characters: 50_000, edges: 500 };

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

function label(text: string): string {
  return text.replace(
    /[^\w -]|(?<![a-z\d])_|_(?![a-z\d])/giu,
    (character) => `#${character.codePointAt(0)};`,
  );
}

/** A hexagon for a gate, a box for the rest. */
function shape(name: string, isGate: boolean): string {
  return isGate ? `{{"${label(name)}"}}` : `["${label(name)}"]`;
}

/** A flowchart coloured by status, or undefined if GitHub would not draw one so large. */
export function mermaid(graph: Graph, record: RunRecord, nameOf: (id: NodeId) => string): string | undefined {
  const nodes = [...graph.nodes.values()];
  const edges = nodes.flatMap((node) => node.outgoing);
  if (edges.length >= diagramLimits.edges) return undefined;

  // Nodes go by number, since ids such as `end` and `class` are Mermaid's own words.
  const keys = new Map(nodes.map(({ id }, index) => [id, `n${index}`]));
  const statuses = new Set(nodes.map(({ id }) => record.node(id).status));
  const chart = [
    'flowchart LR',
    ...nodes.map(
      ({ id, gate }) => `${keys.get(id)}${shape(nameOf(id), gate !== undefined)}:::${record.node(id).status}`,
    ),
    ...edges.map(({ from, to }) => `${keys.get(from)} --> ${keys.get(to)}`),
    ...[...statuses].map((status) => `classDef ${status} ${styles[status]},color:#1f2328`),
  ].join('\n  ');
  return chart.length < diagramLimits.characters ? chart : undefined;
}
