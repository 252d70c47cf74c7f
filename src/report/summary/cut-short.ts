// The job summaries of a step that has no run to show.
import type { UserError } from '../../base/errors.js';
import type { Redactor } from '../../secrets/redactor.js';
import { findingsAsText } from '../findings/findings.js';
import { clipped, codeBlock, redactedText } from '../markdown.js';
import { marks, shown } from './cells.js';
import { page, summaryBytes } from './page.js';

export function refusalSummary(refusal: UserError, redactor: Redactor): string {
  const opening = [
    '## 🚫 graphgate: refused',
    shown(refusal.message, redactor, 4000),
    '**Nothing was run. Fix this, then start the workflow again.**',
  ];
  const parts = refusal.findings.map((finding) => ({
    name: `line ${finding.line}`,
    markdown: codeBlock(clipped(redactedText(findingsAsText([finding], false), redactor).trimEnd(), 10_000)),
  }));
  return page(opening.join('\n\n'), [{ title: 'Findings', importance: 1, parts }], summaryBytes);
}

export function crashSummary(message: string, redactor: Redactor): string {
  return [
    `## ${marks.failed} graphgate: failed`,
    `An unexpected error stopped graphgate itself: ${shown(message, redactor)}`,
    '**Some nodes may have run. Read the log before you re-run the job.**\n',
  ].join('\n\n');
}

export function stoppedSummary(message: string, redactor: Redactor): string {
  return `## ${marks.cancelled} graphgate: stopped\n\n${shown(message, redactor)}\n`;
}
