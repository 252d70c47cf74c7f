// Describes what a graph does, in Markdown, for someone who has not run it.
import { addTo } from '../../base/collections.js';
import type { Finding } from '../../base/diagnostics.js';
import { counted } from '../../base/text.js';
import { type Protections, findProtections, hasEffects } from '../../check/analysis/approvals.js';
import { describeKind } from '../../graph/kinds/index.js';
import type { LoadedGraph } from '../../graph/load.js';
import {
  type Edge,
  type Graph,
  type GraphNode,
  type Reference,
  type Repetition,
  listGates,
  nodesWhere,
} from '../../graph/model.js';
import { diagramBlock } from '../../report/diagram/mermaid.js';
import { sortBySeverity } from '../../report/findings.js';
import { abbreviateList, clipped, codeSpan } from '../../report/markdown.js';
import { gateNames } from '../gate-names.js';
import { severityMarks } from '../validation-summary.js';
import { MOST_ROWS, escapeText, formatDuration, renderTable } from './tables.js';

function findingsBlock(findings: readonly Finding[]): string {
  if (findings.length === 0) return 'None.';
  const rows = sortBySeverity(findings).map(({ severity, line, rule, message, fix }) => [
    `${severityMarks[severity]}\u00a0${severity}`,
    String(line),
    rule,
    fix ? `${message}\nFix: ${fix}` : message,
  ]);
  return renderTable(['Severity', 'Line', 'Rule', 'Finding'], rows);
}

function buildSections(graph: Graph, { diagnostics }: LoadedGraph): Record<string, string | undefined> {
  return {
    'Is a graph warranted?': describeNeedForGraph(graph),
    'Side effects': describeEffects(graph, findProtections(graph, diagnostics)),
    Gates: describeGates(graph),
    Loops: describeLoops(graph),
    Diagram: diagramBlock(graph, {}),
    State: describeState(graph),
    Checkpoint: describeCheckpoint(graph),
    Nodes: describeNodes(graph),
    Edges: describeEdges(graph),
  };
}

export function renderReview(loaded: LoadedGraph, findings: readonly Finding[]): string {
  const graph = loaded.graph?.nodes.size ? loaded.graph : undefined;
  const { file } = loaded.source;
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const consequence = graph
    ? 'What follows the findings may be incomplete.'
    : 'Nothing more can be said about it.';
  const control = graph?.control;
  const form = !control
    ? 'a graph'
    : control.unbuilt.length > 0
      ? 'a design, which cannot run yet,'
      : 'a Graph Spec';
  const sections = { Findings: findingsBlock(findings), ...(graph && buildSections(graph, loaded)) };
  const blocks = [
    `# Review of ${escapeText(graph?.name ?? file)}`,
    graph?.description && escapeText(graph.description),
    graph && `${codeSpan(file)} is ${form} with ${counted(graph.nodes.size, 'node')}.`,
    errors > 0 && `**It has ${counted(errors, 'error')}.** ${consequence}`,
    ...Object.entries(sections).map(([title, body]) => body && `## ${title}\n\n${body}`),
  ];
  return blocks.filter(Boolean).join('\n\n');
}

/** Lists what the graph does that a job's steps cannot. Steps have an order, `if`, timeouts and `always()` too. */
function listReasonsForGraph(graph: Graph): [string, string[]][] {
  const where = (test: (node: GraphNode) => unknown) => nodesWhere(graph, test).map(({ id }) => id);
  const roots = graph.control
    ? []
    : where(({ trigger, incoming }) => trigger.kind === 'dependencies' && incoming.length === 0);
  const forks = where(({ outgoing }) => outgoing.filter(({ choice }) => !choice).length > 1);
  const overlaps = graph.concurrency > 1;
  const chooses = ({ outgoing, gate }: GraphNode) =>
    !gate && new Set(outgoing.filter(({ choice }) => choice).map(({ to }) => to)).size > 1;
  const joinsEarly = ({ trigger, incoming }: GraphNode) =>
    trigger.kind !== 'arrival' && trigger.need !== 'all' && incoming.length > 1;
  return [
    ['It waits for a person', where(({ gate }) => gate)],
    ['It repeats work in a loop', [...graph.loops, ...(graph.control?.cycles ?? [])].map(({ id }) => id)],
    ['It starts several nodes at once', overlaps && roots.length > 1 ? roots : []],
    ['It splits into branches after', overlaps ? forks : []],
    ['It chooses between routes at', where(chooses)],
    ['It goes on without some branches at', where(joinsEarly)],
    ['It runs a node for each item of a list', where(({ forEach }) => forEach)],
    ['It undoes work after a failure', where(({ compensation }) => compensation)],
    ['It retries', where(({ retry }) => retry.maxAttempts > 1)],
    ['It runs an agent within a budget', where(({ body }) => body?.kind === 'agent')],
  ];
}

function describeNeedForGraph(graph: Graph): string {
  const reasons = listReasonsForGraph(graph).filter(([, names]) => names.length > 0);
  if (reasons.length === 0) {
    return '**A plain list of steps would do.** The nodes run one after another, with no gate, loop, choice of route, fan-out, retry or undoing.';
  }
  const lines = reasons.map(([reason, names]) => `- ${reason}: ${abbreviateList(names, 5, codeSpan)}`);
  return `**A graph is warranted.**\n\n${lines.join('\n')}`;
}

const NAMES = 8;
const verdicts = [
  '⚠️ no gate',
  '⚠️ can run unapproved',
  '❓ unknown until the errors are fixed',
  '✅ gated',
] as const;

function describeEffects(graph: Graph, protections: Protections): string {
  const all = [...graph.nodes.values()]
    .filter((node) => hasEffects(node) || node.compensation)
    .flatMap((node) => {
      const protection = protections.of(node);
      const { passed = 0n, skippable = 0n } = protection ?? {};
      // `risk` is an index into `verdicts`.
      const gating = { passed, skippable, risk: !protection ? 2 : passed ? 3 : skippable ? 1 : 0 };
      const undo = node.compensation;
      return [
        ...(hasEffects(node) ? [{ name: node.id, node, ...gating }] : []),
        ...(undo ? [{ name: `${node.id} (compensation)`, node: undo, ...gating }] : []),
      ];
    })
    .sort((a, b) => a.risk - b.risk);
  if (all.length === 0) return 'No node declares a side effect. What its commands really do is not examined.';
  const open = all.filter(({ risk }) => risk < 2).map(({ name }) => name);
  const rows = all
    .slice(0, MOST_ROWS)
    .map(({ name, node, risk, passed, skippable }) => [
      name,
      abbreviateList(node.sideEffects, NAMES),
      verdicts[risk] ?? '',
      gateNames(passed, protections.ids, NAMES),
      gateNames(skippable, protections.ids, NAMES),
      node.idempotent ? 'yes' : 'no',
    ]);
  return [
    ...(open.length > 0 ? [`**Can run with no approval:** ${abbreviateList(open, 20, codeSpan)}`] : []),
    renderTable(['Node', 'Effects', 'Approval', 'Guarded by', 'May skip', 'Idempotent'], rows, all.length),
  ].join('\n\n');
}

function describeGates(graph: Graph): string | undefined {
  const rows = Array.from(listGates(graph), ([id, { policy, expiry, files }]) => [
    id,
    abbreviateList(policy.approvers, NAMES) || 'anyone with write access',
    String(policy.minimum),
    policy.allowSelf ? 'allowed' : 'no',
    policy.via.join(', '),
    formatDuration(expiry),
    abbreviateList(files, NAMES),
  ]);
  const titles = ['Gate', 'Approvers', 'Minimum', 'Self-approval', 'Via', 'Expires after', 'Pinned files'];
  if (rows.length === 0) return undefined;
  const modifiers = nodesWhere(graph, ({ modifies }) => modifies?.length).map(({ id, modifies = [] }) => [
    id,
    abbreviateList(modifies, NAMES),
  ]);
  const changes = modifiers.length > 0 ? [renderTable(['Node', 'May change after approval'], modifiers)] : [];
  return [renderTable(titles, rows), ...changes].join('\n\n');
}

function describeBound({ maxIterations, timeout, maxTokens, progress }: Repetition): string {
  const bounds = [
    maxIterations !== undefined && counted(maxIterations, 'pass', 'passes'),
    timeout !== undefined && formatDuration(timeout),
    maxTokens !== undefined && `${maxTokens} tokens`,
    progress && `no change in ${progress.text}`,
  ];
  return bounds.filter(Boolean).join(', or ') || '⚠️ none of its own';
}

function describeLoops({ loops, control, timeout }: Graph): string {
  const rows = [...loops, ...(control?.cycles ?? [])].map((loop) => [
    loop.id,
    formatNames(loop.members),
    loop.exitWhen?.text ?? '(no expression that can be evaluated)',
    describeBound(loop),
    loop.onExhausted?.name ?? 'no handler',
  ]);
  const limits = [
    control?.maxSteps !== undefined && `${control.maxSteps} steps`,
    timeout !== undefined && formatDuration(timeout),
  ].filter(Boolean);
  return [
    rows.length > 0
      ? renderTable(['Loop', 'Nodes', 'Exits when', 'Bound', 'When exhausted'], rows)
      : 'It declares no loops.',
    ...(limits.length > 0 ? [`The whole run is limited to ${limits.join(' and ')}.`] : []),
  ].join('\n\n');
}

const SOURCES = 25;

function formatNames(references: readonly Reference[]): string {
  return abbreviateList(
    references.map(({ name }) => name),
    NAMES,
  );
}

function describeState({ inputs, fields, nodes }: Graph): string {
  const writers = new Map(Array.from(fields.keys(), (name) => [name, [] as string[]]));
  for (const { id, writes } of nodes.values()) for (const { name } of writes) writers.get(name)?.push(id);
  const inputRows = [...inputs.values()]
    .filter(({ name }) => !fields.get(name)?.initial)
    .map((input) => [
      input.name,
      input.type,
      'the caller',
      '',
      input.default === undefined ? 'required input' : 'input',
      input.description ?? '',
    ]);
  const fieldRows = Array.from(fields.values(), (field) => [
    field.name,
    field.type,
    abbreviateList([...(field.initial ? ['the caller'] : []), ...(writers.get(field.name) ?? [])], NAMES),
    field.merge,
    [field.sensitive && 'sensitive', !field.persist && 'not stored'].filter(Boolean).join(', '),
    field.description ?? '',
  ]);
  const rows = [...inputRows, ...fieldRows];
  if (rows.length === 0) return 'It has no inputs or state fields.';
  return renderTable(['Name', 'Type', 'Set by', 'Merge', 'Notes', 'Description'], rows);
}

/** Returns undefined if the graph leaves nothing out of its checkpoints. */
function describeCheckpoint({ checkpointFiles = [], checkpointExclude }: Graph): string | undefined {
  if (checkpointExclude.length === 0) return undefined;
  return renderTable(
    ['Pattern', 'After a resume on a new runner'],
    [
      ...checkpointExclude.map((pattern) => [pattern, 'not restored']),
      ...checkpointFiles.map((pattern) => [
        pattern,
        pattern.startsWith('!') ? 'restored unless excluded' : 'restored even if excluded',
      ]),
    ],
  );
}

function notesOn(node: GraphNode): string {
  const { when, forEach, retry, timeout, trigger, terminal } = node;
  const isJoin = trigger.kind === 'dependencies' || trigger.kind === 'branches';
  const notes = [
    when && `only when ${when.text}`,
    forEach && `for each of ${forEach.items.text}`,
    forEach?.failFast === false && 'every item runs, even if one fails',
    isJoin && trigger.need !== 'all' && `needs ${trigger.need} of its branches`,
    retry.maxAttempts > 1 && `${retry.maxAttempts} attempts`,
    retry.exitCodes && `retried only after exit code ${retry.exitCodes.join(', ')}`,
    node.compensation?.when && `undone only when ${node.compensation.when.text}`,
    timeout !== undefined && !terminal && `timeout ${formatDuration(timeout)}`,
    node.allowFailure && 'may fail',
    node.setup && 'runs again on a resume',
    terminal?.outcome && `ends in ${terminal.outcome}`,
  ];
  return notes.filter(Boolean).join('; ');
}

function describeNodes(graph: Graph): string {
  const rows = Array.from(graph.nodes.values(), (node) => [
    node.id,
    node.kind ?? describeKind(node),
    clipped(node.description ?? '', 200),
    formatNames(node.readsFields ?? []),
    formatNames(node.writes),
    abbreviateList(node.secrets, NAMES),
    notesOn(node),
  ]);
  return renderTable(['Node', 'Kind', 'Purpose', 'Reads', 'Writes', 'Secrets', 'Notes'], rows);
}

function takenWhen({ choice, from }: Edge): string {
  if (!choice) return `${from} succeeds`;
  if (choice === 'default') return 'no guard holds';
  return choice.priority === undefined ? choice.text : `${choice.text} (priority ${choice.priority})`;
}

/** Gives one row for each handler. */
function recoveryRows(all: readonly GraphNode[], kind: keyof GraphNode['routes'], verb: string): string[][] {
  const sources = new Map<string, string[]>();
  for (const { id, routes } of all) {
    const to = routes[kind]?.name;
    if (to !== undefined) addTo(sources, to, id);
  }
  return Array.from(sources, ([to, ids]) => [
    abbreviateList(ids, SOURCES),
    to,
    `${ids.length > 1 ? 'one of them' : ids[0]} ${verb}`,
  ]);
}

function describeEdges({ nodes, loops, control, failFast, finally: last }: Graph): string {
  const route = (from: string, to: Reference | undefined, when: string) =>
    to ? [[from, to.name, when]] : [];
  const all = [...nodes.values()];
  const rows = [
    ...all.flatMap(({ outgoing }) => outgoing.map((edge) => [edge.from, edge.to, takenWhen(edge)])),
    ...recoveryRows(all, 'rejected', 'is rejected'),
    ...recoveryRows(all, 'expired', 'expires'),
    ...recoveryRows(all, 'failed', 'fails'),
    ...[...loops, ...(control?.cycles ?? [])].flatMap((loop) =>
      route(`loop ${loop.id}`, loop.onExhausted, 'the loop is exhausted'),
    ),
    ...(control?.groups ?? []).flatMap((group) =>
      route(`group ${group.id}`, group.onPartialFailure, 'the group fails'),
    ),
    ...route('any node', control?.onError, 'an error is not handled'),
    ...route('any node', control?.onCancel, 'the run is cancelled'),
    ...last.map((id) => ['any node', id, 'the run ends']),
  ];
  const routes =
    rows.length > 0 ? renderTable(['From', 'To', 'Taken when'], rows) : 'No node leads to another.';
  if (failFast) return routes;
  return `${routes}\n\nA failure or a rejection blocks only what comes after it. All other work goes on, side effects included.`;
}
