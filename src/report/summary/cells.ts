// What the summary's sections are made of. Users' text is redacted first, then clipped, then escaped.
import type { NodeStatus, RunStatus } from '../../engine/events.js';
import type { Redactor } from '../../secrets/redactor.js';
import { clipped, escaped, redactedText, tableRow } from '../markdown.js';
import type { Part } from './page.js';

export const marks: Record<NodeStatus | RunStatus, string> = {
  succeeded: '✅',
  failed: '❌',
  rejected: '👎',
  expired: '⌛',
  exhausted: '🔁',
  superseded: '⏩',
  suspended: '⏸️',
  waiting: '✋',
  in_doubt: '❓',
  cancelled: '🛑',
  blocked: '⛔',
  skipped: '⏭️',
  pending: '⏳',
  running: '🔄',
};

export function shown(text: string, redactor: Redactor, length = 1000): string {
  return escaped(clipped(redactedText(text, redactor), length));
}

/** `cells` are plain text, and the first names the row. */
export function textRow(cells: readonly string[], redactor: Redactor): Part {
  return {
    name: redactedText(cells[0] ?? '', redactor),
    markdown: tableRow(cells.map((cell) => shown(cell, redactor))),
  };
}
