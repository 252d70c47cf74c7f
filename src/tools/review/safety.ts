// What holds a graph back: the gates before its side effects, and the bounds on its loops.
import { counted } from '../../base/text.js';
import { type Protection, type Protections, hasEffects } from '../../check/protection.js';
import { type Graph, type GraphNode, type Repetition, gatesOf, nodesWhere } from '../../graph/model.js';
import { gateNames } from '../../report/gate-names.js';
import { codeSpan, someOf } from '../../report/markdown.js';
import { MOST_ROWS, span, table } from './tables.js';

const NAMES = 8;
const verdicts = [
  '⚠️ no gate',
  '⚠️ can run unapproved',
  '❓ unknown until the errors are fixed',
  '✅ gated',
] as const;

interface Effect extends Protection {
  name: string;
  node: GraphNode;
  /** Its place in `verdicts`. */
  risk: number;
}

function effectsOf(node: GraphNode, protections: Protections): Effect[] {
  const protection = protections.of(node);
  const { passed = 0n, skippable = 0n } = protection ?? {};
  const gating = { passed, skippable, risk: !protection ? 2 : passed ? 3 : skippable ? 1 : 0 };
  return [
    ...(hasEffects(node) ? [{ name: node.id, node, ...gating }] : []),
    ...(node.compensation ? [{ name: `${node.id} (compensation)`, node: node.compensation, ...gating }] : []),
  ];
}

export function effects(graph: Graph, protections: Protections): string {
  const all = [...graph.nodes.values()]
    .filter((node) => hasEffects(node) || node.compensation)
    .flatMap((node) => effectsOf(node, protections))
    .sort((a, b) => a.risk - b.risk);
  if (all.length === 0) return 'No node declares a side effect. What its commands really do is not examined.';
  const open = all.filter(({ risk }) => risk < 2).map(({ name }) => name);
  const rows = all
    .slice(0, MOST_ROWS)
    .map(({ name, node, risk, passed, skippable }) => [
      name,
      someOf(node.sideEffects, NAMES),
      verdicts[risk] ?? '',
      gateNames(passed, protections.ids, NAMES),
      gateNames(skippable, protections.ids, NAMES),
      node.idempotent ? 'yes' : 'no',
    ]);
  return [
    ...(open.length > 0 ? [`**Can run with no approval:** ${someOf(open, 20, codeSpan)}`] : []),
    table(['Node', 'Effects', 'Approval', 'Guarded by', 'May skip', 'Idempotent'], rows, all.length),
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
  if (rows.length === 0) return undefined;
  const modifiers = nodesWhere(graph, ({ modifies }) => modifies?.length).map(({ id, modifies = [] }) => [
    id,
    someOf(modifies, NAMES),
  ]);
  const changes = modifiers.length > 0 ? [table(['Node', 'May change after approval'], modifiers)] : [];
  return [table(titles, rows), ...changes].join('\n\n');
}

function boundOf({ maxIterations, timeout, maxTokens, progress }: Repetition): string {
  const bounds = [
    maxIterations !== undefined && counted(maxIterations, 'pass', 'passes'),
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
