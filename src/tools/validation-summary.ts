// The job summary of `command: validate`.
import type { Finding } from '../base/diagnostics.js';
import { diagramBlock } from '../report/diagram/mermaid.js';
import { type Validation, passedOverNotes, sortBySeverity, validationTally } from '../report/findings.js';
import { clipped, escaped, redactedText, tableRow } from '../report/markdown.js';
import { type Part, renderPage, summaryBytes, table } from '../report/summary/page.js';
import type { Redactor } from '../secrets/redactor.js';
import { type Revisions, buildChangeParts } from './diff/diff.js';

export const severityMarks = { error: '❌', warning: '⚠️', note: 'ℹ️' };

function nextStep({ failed, findings }: Validation): string {
  if (!failed) return 'Nothing has to change.';
  return findings.some(({ severity }) => severity === 'error')
    ? 'Fix the findings below, then push again.'
    : 'With `strict`, warnings fail the step. Fix them, then push again.';
}

export function validationSummary(validation: Validation, redactor: Redactor, revisions?: Revisions): string {
  const redact = (text: string) => redactedText(text, redactor);
  const shown = (text: string) => escaped(clipped(redact(text), 2000));
  const row = ({ file, line, column, severity, rule, message, fix }: Finding): Part => ({
    name: redact(`${file}:${line}`),
    markdown: tableRow([
      shown(`${file}:${line}:${column}`),
      `${severityMarks[severity]} ${severity}`,
      rule,
      shown(fix ? `${message}\n${fix}` : message),
    ]),
  });
  const diagrams = validation.checked.flatMap(({ file, graph }) =>
    graph?.nodes.size
      ? { name: redact(file), markdown: `#### ${shown(file)}\n\n${diagramBlock(graph, { redact })}` }
      : [],
  );
  const notes = passedOverNotes(validation).map((note) => ({ name: redact(note), markdown: shown(note) }));
  const lead = [
    `## ${validation.failed ? '❌ graphgate validate: failed' : '✅ graphgate validate: succeeded'}`,
    `${validationTally(validation)} Nothing was run.`,
    `**${nextStep(validation)}**`,
  ];
  const findings = sortBySeverity(validation.findings).map(row);
  const sections = [
    table('Findings', 4, ['Where', 'Severity', 'Rule', 'Finding'], findings),
    { title: 'Changes', importance: 3, parts: revisions ? buildChangeParts(revisions, redact) : [] },
    { title: 'Graphs', importance: 2, parts: diagrams },
    { title: 'Not graphs', importance: 1, parts: notes },
  ];
  return renderPage(lead.join('\n\n'), sections, summaryBytes);
}
