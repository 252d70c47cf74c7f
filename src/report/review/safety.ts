// What holds a graph back: the gates before its side effects, and the bounds on its loops.
import { hasEffects, type ProtectionOf } from '../../check/protection.js';
import { gatesOf, type Graph, type GraphNode, type Repetition } from '../../graph/model.js';
import { codeSpan, someOf } from '../markdown.js';
import { span, table } from './tables.js';

const NAMES = 8;
const verdicts = [
  '⚠️ no gate',
  '⚠️ can run unapproved',
  '❓ unknown until the errors are fixed',
  '✅ gated',
] as const;

function effectRows(node: GraphNode, protectionOf: ProtectionOf): { risk: number; cells: string[] }[] {
  const protection = protectionOf(node);
  const { passed = [], skippable = [] } = protection ?? {};
  const risk = !protection ? 2 : passed.length > 0 ? 3 : skippable.length > 0 ? 1 : 0;
  const row = (name: string, { sideEffects, idempotent }: GraphNode) => ({
    risk,
    cells: [
      name,
      someOf(sideEffects, NAMES),
      verdicts[risk],
      someOf(passed, NAMES),
      someOf(skippable, NAMES),
      idempotent ? 'yes' : 'no',
    ],
  });
  return [
    ...(hasEffects(node) ? [row(node.id, node)] : []),
    ...(node.compensation ? [row(`${node.id} (compensation)`, node.compensation)] : []),
  ];
}

export function effects(graph: Graph, protectionOf: ProtectionOf): string {
  const rows = [...graph.nodes.values()]
    .filter((node) => hasEffects(node) || node.compensation)
    .flatMap((node) => effectRows(node, protectionOf))
    .sort((a, b) => a.risk - b.risk);
  if (rows.length === 0)
    return 'No node declares a side effect. What its commands really do is not examined.';
  const open = rows.filter(({ risk }) => risk < 2).map(({ cells }) => cells[0] ?? '');
  const titles = ['Node', 'Effects', 'Approval', 'Guarded by', 'May skip', 'Idempotent'];
  return [
    ...(open.length > 0 ? [`**Can run with no approval:** ${someOf(open, 20, codeSpan)}`] : []),
    table(
      titles,
      rows.map(({ cells }) => cells),
    ),
  ].join('\n\n');
}

export function gates(graph: Graph): string | undefined {
  const rows = Array.from(gatesOf(graph), ([id, { policy, expiry, files }]) => [
    id,
    someOf(policy.approvers, NAMES) || 'anyone with write access',
    String(policy.minimum),
    policy.allowSelf ? 'allowed' : 'no',
    policy.via.join(', '),
    span(expiry),
    someOf(files, NAMES),
  ]);
  const titles = ['Gate', 'Approvers', 'Minimum', 'Self-approval', 'Via', 'Expires after', 'Pinned files'];
  return rows.length > 0 ? table(titles, rows) : undefined;
}

function boundOf({ maxIterations, timeout, maxTokens, progress }: Repetition): string {
  const bounds = [
    maxIterations !== undefined && `${maxIterations} ${maxIterations === 1 ? 'pass' : 'passes'}`,
    timeout !== undefined && span(timeout),
    maxTokens !== undefined && `${maxTokens} tokens`,
    progress && `no change in ${progress.text}`,
  ];
  return bounds.filter(Boolean).join(', or ') || '⚠️ none of its own';
}

export function loops({ loops, control, timeout }: Graph): string {
  const rows = [...loops, ...(control?.cycles ?? [])].map((loop) => [
    loop.id,
    someOf(
      loop.members.map(({ name }) => name),
      NAMES,
    ),
    loop.exitWhen?.text ?? '(no expression that can be evaluated)',
    boundOf(loop),
    loop.onExhausted?.name ?? 'no handler',
  ]);
  const limits = [
    control?.maxSteps !== undefined && `${control.maxSteps} steps`,
    timeout !== undefined && span(timeout),
  ].filter(Boolean);
  return [
    rows.length > 0
      ? table(['Loop', 'Nodes', 'Exits when', 'Bound', 'When exhausted'], rows)
      : 'It declares no loops.',
    ...(limits.length > 0 ? [`The whole run is limited to ${limits.join(' and ')}.`] : []),
  ].join('\n\n');
}
