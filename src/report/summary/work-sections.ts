// The summary's sections on items, compensations, failures and model tokens.
import type { RunRecord } from '../../engine/record.js';
import { type Graph, nodeOf } from '../../graph/model.js';
import type { Redactor } from '../../secrets/redactor.js';
import { spenders, totalUsage } from '../usage.js';
import { marks, shown, textRow } from './cells.js';
import { codeBlock, redactedText, tableHead } from '../markdown.js';
import type { Part, Section } from './page.js';
import { type Labelled, compensationsOf, failedCompensationsOf, itemTally, ownFailuresOf } from '../tally.js';

const lastLines = 40;

function failure([task, work]: Labelled, redactor: Redactor, classification?: string): Part {
  const log = redactedText(work.log ?? '', redactor).trimEnd();
  const markdown = [
    `#### ${shown(task, redactor)}`,
    shown(`${work.reason ?? ''}${classification ? ` (classified as ${classification})` : ''}`, redactor),
    log ? codeBlock(log.split('\n').slice(-lastLines).join('\n')) : 'It printed nothing.',
  ].join('\n\n');
  return { name: redactedText(task, redactor), markdown };
}

function usageSection(record: RunRecord, redactor: Redactor): Section {
  const rows = spenders(record);
  const total = totalUsage(record);
  if (total && rows.length > 1) rows.push(['All nodes', total]);
  return {
    title: 'Model tokens',
    importance: 3,
    tableHead: tableHead(['Node', 'Input', 'Output']),
    parts: rows.map(([id, usage]) =>
      textRow([id, `${usage.input_tokens}`, `${usage.output_tokens}`], redactor),
    ),
  };
}

export function workSections(graph: Graph, record: RunRecord, redactor: Redactor): Section[] {
  const nodes = [...record.nodes];
  const compensations = nodes
    .flatMap(([id, node]) => compensationsOf(id, node))
    .sort(([, a], [, b]) => (a.startedAt ?? 0) - (b.startedAt ?? 0));
  const failures = nodes.flatMap(([id, node]) => [
    ...ownFailuresOf(id, node).map((one) => failure(one, redactor, nodeOf(graph, id).classification)),
    ...failedCompensationsOf(id, node).map((one) => failure(one, redactor)),
  ]);
  return [
    {
      title: 'Items',
      importance: 6,
      tableHead: tableHead(['Node', 'Items']),
      parts: nodes.flatMap(([id, { items }]) => (items ? [textRow([id, itemTally(items)], redactor)] : [])),
    },
    {
      title: 'Compensations',
      importance: 7,
      tableHead: tableHead(['Compensation', 'Status', 'Reason']),
      parts: compensations.map(([task, { status, reason = '' }]) =>
        textRow([task, `${marks[status]} ${status}`, reason], redactor),
      ),
    },
    { title: 'Failures', importance: 8, parts: failures },
    usageSection(record, redactor),
  ];
}
