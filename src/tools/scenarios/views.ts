// The results of scenario files as text, as JSON and as a job summary.
import type { Finding } from '../../base/diagnostics.js';
import type { JsonObject } from '../../base/json.js';
import { counted } from '../../base/text.js';
import { findingsAsJson, findingsAsText, printable } from '../../report/findings/findings.js';
import { tableHead } from '../../report/markdown.js';
import { textRow } from '../../report/summary/cells.js';
import { page, summaryBytes } from '../../report/summary/page.js';
import type { Redactor } from '../../secrets/redactor.js';
import type { Coverage, FileResult, Suite } from './suite.js';

const mostMissedShown = 50;

const statusOf = ({ findings }: { findings: Finding[] }) => (findings.length > 0 ? 'failed' : 'passed');
const shareOf = ({ total, missed }: Coverage) => `${total - missed.length} of ${total}`;

/** Several files may share one faulty graph. */
export function findingsIn({ files }: Suite): Finding[] {
  return [...new Set(files.flatMap((file) => [file, ...file.scenarios].flatMap(({ findings }) => findings)))];
}

function tallyOf({ counts: { passed, failed, unusable } }: Suite): string {
  const broken = `, and ${counted(unusable, 'file')} could not be used`;
  return `Scenarios: ${passed} passed, ${failed} failed${unusable > 0 ? broken : ''}.`;
}

function fileLines({ file, scenarios }: FileResult): string[] {
  const lines = scenarios.map((one) => `  ${statusOf(one) === 'passed' ? 'ok  ' : 'FAIL'} ${one.name}`);
  return [file, ...(lines.length > 0 ? lines : ['  FAIL it or its graph has faults'])];
}

function coverageLines(coverage: Coverage): string[] {
  const { graph, missed, total } = coverage;
  if (total === 0) return [];
  const hidden = missed.length - mostMissedShown;
  return [
    `${graph}: ${shareOf(coverage)} covered`,
    ...missed
      .slice(0, mostMissedShown)
      .map(({ line, kind, what }) => `  not covered, line ${line}: ${kind}: ${what}`),
    ...(hidden > 0 ? [`  and ${hidden} more`] : []),
  ];
}

export function suiteAsText(suite: Suite, colour: boolean): string {
  const block = (lines: string[]) => lines.map(printable).join('\n');
  const blocks = [
    block(suite.files.flatMap(fileLines)),
    block(suite.coverage.flatMap(coverageLines)),
    findingsAsText(findingsIn(suite), colour),
    tallyOf(suite),
  ];
  return blocks.filter(Boolean).join('\n\n');
}

export function suiteAsJson(suite: Suite): JsonObject {
  return {
    status: suite.failed ? 'failed' : 'succeeded',
    ...suite.counts,
    scenarios: suite.files.flatMap(({ file, scenarios }) =>
      scenarios.map((one) => ({ file, name: one.name, status: statusOf(one) })),
    ),
    ...findingsAsJson(findingsIn(suite)),
    coverage: suite.coverage.map(({ graph, total, missed }) => ({
      graph,
      total,
      covered: total - missed.length,
      missed,
    })),
  };
}

export function suiteSummary(suite: Suite, redactor: Redactor): string {
  const table = (title: string, importance: number, head: string[], rows: string[][]) => ({
    title,
    importance,
    tableHead: tableHead(head),
    parts: rows.map((cells) => textRow(cells, redactor)),
  });
  const faults = findingsIn(suite).map(({ file, line, message, fix = '' }) => [
    `${file}:${line}`,
    message,
    fix,
  ]);
  const scenarios = suite.files.flatMap(({ file, scenarios }) =>
    scenarios.map((one) => [one.name, file, statusOf(one)]),
  );
  const shares = suite.coverage.map((one) => [one.graph, shareOf(one)]);
  const gaps = suite.coverage.flatMap(({ graph, missed }) =>
    missed.map(({ line, kind, what }) => [`${graph}:${line}`, kind, what]),
  );
  const heading = suite.failed ? '❌ graphgate test: failed' : '✅ graphgate test: succeeded';
  const sections = [
    table('Failures', 4, ['Where', 'What', 'Details'], faults),
    table('Coverage', 3, ['Graph', 'Covered'], shares),
    table('Not covered', 2, ['Where', 'Kind', 'What'], gaps),
    table('Scenarios', 1, ['Scenario', 'File', 'Result'], scenarios),
  ];
  return page(`## ${heading}\n\n${tallyOf(suite)} Every node was a stub.`, sections, summaryBytes);
}
