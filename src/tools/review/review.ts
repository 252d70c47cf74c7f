// What a graph does, in Markdown, for someone who has not run it.
import type { Finding } from '../../base/diagnostics.js';
import { counted } from '../../base/text.js';
import { protectionsIn } from '../../check/protection.js';
import type { LoadedGraph } from '../../graph/load.js';
import type { Graph } from '../../graph/model.js';
import { diagramBlock } from '../../report/diagram/mermaid.js';
import { gravestFirst } from '../../report/findings/validation.js';
import { codeSpan } from '../../report/markdown.js';
import { severityMarks } from '../../report/summary/validation.js';
import { checkpoint, edges, nodes, state } from './inventory.js';
import { effects, gates, loops } from './safety.js';
import { table, text } from './tables.js';
import { warrant } from './warrant.js';

function findingsBlock(findings: readonly Finding[]): string {
  if (findings.length === 0) return 'None.';
  const rows = gravestFirst(findings).map(({ severity, line, rule, message, fix }) => [
    `${severityMarks[severity]}\u00a0${severity}`,
    String(line),
    rule,
    fix ? `${message}\nFix: ${fix}` : message,
  ]);
  return table(['Severity', 'Line', 'Rule', 'Finding'], rows);
}

function introduction({ nodes, control }: Graph, file: string): string {
  const form = !control
    ? 'a graph'
    : control.unbuilt.length > 0
      ? 'a design, which cannot run yet,'
      : 'a Graph Spec';
  return `${codeSpan(file)} is ${form} with ${counted(nodes.size, 'node')}.`;
}

function sectionsOf(graph: Graph, { faults }: LoadedGraph): Record<string, string | undefined> {
  return {
    'Is a graph warranted?': warrant(graph),
    'Side effects': effects(graph, protectionsIn(graph, faults)),
    Gates: gates(graph),
    Loops: loops(graph),
    Diagram: diagramBlock(graph, {}),
    State: state(graph),
    Checkpoint: checkpoint(graph),
    Nodes: nodes(graph),
    Edges: edges(graph),
  };
}

export function review(loaded: LoadedGraph, findings: readonly Finding[]): string {
  const graph = loaded.graph?.nodes.size ? loaded.graph : undefined;
  const { file } = loaded.source;
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const consequence = graph
    ? 'What follows the findings may be incomplete.'
    : 'Nothing more can be said about it.';
  const sections = { Findings: findingsBlock(findings), ...(graph && sectionsOf(graph, loaded)) };
  const blocks = [
    `# Review of ${text(graph?.name ?? file)}`,
    graph?.description && text(graph.description),
    graph && introduction(graph, file),
    errors > 0 && `**It has ${counted(errors, 'error')}.** ${consequence}`,
    ...Object.entries(sections).map(([title, body]) => body && `## ${title}\n\n${body}`),
  ];
  return blocks.filter(Boolean).join('\n\n');
}
