// Statistics for a terminal of 80 columns.
import { counted } from '../../base/text.js';
import { clipped } from '../markdown.js';
import type { LoopStats } from './loop-use.js';
import type { Spread } from './spread.js';
import type { GraphStats, NodeStats } from './stats.js';
import { duration } from './stretches.js';

const columns = 80;
const longestList = 30;

const fitted = (text: string, width: number): string =>
  text.length > width ? clipped(text, width - 1) : text;

/** The first column is of names, which give way to the figures. */
function table(head: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const all = [head, ...rows];
  const [names = 0, ...widths] = head.map((_, at) =>
    all.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 0),
  );
  const room = Math.min(names, columns - widths.reduce((sum, width) => sum + width + 2, 0));
  return all.map(([name = '', ...cells]) =>
    [fitted(name, room).padEnd(room), ...cells.map((cell, at) => cell.padStart(widths[at] ?? 0))]
      .join('  ')
      .trimEnd(),
  );
}

function limited(lines: string[]): string[] {
  const rest = lines.length - longestList;
  return rest > 1 ? [...lines.slice(0, longestList), `  and ${rest} more; --json has them all`] : lines;
}

function cellsOf(spread: Spread | null, format: (value: number) => string = duration): string[] {
  return spread ? [format(spread.median), format(spread.worst)] : ['-', '-'];
}

/** A rare failure must not read as none. */
function percent(rate: number): string {
  return rate > 0 && rate < 0.01 ? '<1%' : `${Math.round(rate * 100)}%`;
}

function nodeRow(node: NodeStats, runs: number): string[] {
  const rates = node.visits > 0 ? [percent(node.failure_rate), percent(node.retry_rate)] : ['-', '-'];
  return [
    node.node,
    String(node.visits),
    ...cellsOf(node.working_ms),
    ...rates,
    `${node.critical_runs}/${runs}`,
  ];
}

function loopRows(loop: LoopStats): string[][] {
  const budgets = [
    ['passes', loop.passes, loop.max_iterations, String],
    ['time', loop.working_ms, loop.timeout_ms, duration],
    ['tokens', loop.tokens, loop.max_tokens, String],
  ] as const;
  return budgets
    .filter(([name, , limit]) => name === 'passes' || limit !== null)
    .map(([name, spread, limit, format]) => [
      loop.loop,
      name,
      ...cellsOf(spread, format),
      limit === null ? '-' : format(limit),
      limit && spread ? percent(spread.worst / limit) : '-',
    ]);
}

function routeLines({ routes_never_taken: routes }: GraphStats): string[] {
  if (!routes) return ['Routes never taken: unknown, as these journals have no outline of the graph'];
  if (routes.length === 0) return ['Routes never taken: none'];
  const lines = routes.map(({ from, to, route, guard }) => {
    const how = guard === null ? (route === 'plain' ? '' : `, by ${route}`) : `, when ${guard}`;
    return `  ${from === null ? '' : `${from} `}→ ${to}${how}`;
  });
  return ['Routes never taken', ...limited(lines)];
}

function graphText(stats: GraphStats): string {
  const { name, file, runs, nodes } = stats;
  const timeLine = (title: string, spread: Spread | null) =>
    spread ? [`${title}: median ${duration(spread.median)}, worst ${duration(spread.worst)}`] : [];
  const statuses = Object.entries(stats.statuses).map(([status, count]) => `${count} ${status}`);
  const tally = `${counted(runs, 'run')}: ${statuses.join(', ')}`;
  const waits = nodes.flatMap(({ node, waiting_ms }) => (waiting_ms ? [[node, ...cellsOf(waiting_ms)]] : []));
  const path = stats.critical_path.map(({ node, working_ms, waiting_ms }) => [
    node,
    duration(working_ms),
    waiting_ms > 0 ? duration(waiting_ms) : '-',
  ]);
  const blocks = [
    [
      file ? `${name} (${file})` : name,
      ...(tally.length > columns ? [counted(runs, 'run'), ...statuses.map((one) => `  ${one}`)] : [tally]),
      ...timeLine('Working', stats.working_ms),
      ...timeLine('Waiting for people', stats.waiting_ms),
    ],
    table(
      ['Node', 'Visits', 'Median', 'Worst', 'Failed', 'Retried', 'Critical'],
      nodes.map((node) => nodeRow(node, runs)),
    ),
    table(['Waiting for people', 'Median', 'Worst'], waits),
    table(['Loop', 'Budget', 'Median', 'Worst', 'Limit', 'Used'], stats.loops.flatMap(loopRows)),
    routeLines(stats),
    limited(table(['Critical path of the latest run', 'Working', 'Waiting'], path)),
  ];
  return blocks
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.map((line) => fitted(line, columns)).join('\n'))
    .join('\n\n');
}

export function statsAsText(graphs: readonly GraphStats[]): string {
  return graphs.map(graphText).join(`\n\n${'─'.repeat(columns)}\n\n`);
}
