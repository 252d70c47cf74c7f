// The building blocks of job summaries: sections that are laid out within GitHub's size limit, and their cells.
// Users' text is redacted first, then clipped, then escaped.
import type { NodeStatus, RunStatus } from '../../engine/events.js';
import type { Redactor } from '../../secrets/redactor.js';
import { abbreviateList, clipped, escaped, redactedText, tableHead, tableRow } from '../markdown.js';

/** A part is kept or left out whole, so that a cut never splits a fence, a row or a character. */
export interface Part {
  /** Plain text, for saying that the part was left out. */
  name: string;
  markdown: string;
}

export interface Section {
  title: string;
  /** The most important section gets room first. */
  importance: number;
  /** Makes the parts the rows of a table. */
  tableHead?: string;
  parts: readonly Part[];
}

export function table(title: string, importance: number, columns: string[], parts: Part[]): Section {
  return { title, importance, tableHead: tableHead(columns), parts };
}

/** GitHub shows nothing of a summary that is larger than this. */
export const summaryBytes = 1024 * 1024;

const namesInNote = 5;
/** Enough for a section's title, its table head and its note with every character escaped. */
const frameBytes = 4096;

function fitSection(section: Section, room: number): { markdown: string; spent: number } {
  const separator = section.tableHead ? '\n' : '\n\n';
  const kept: string[] = [];
  const leftOut: string[] = [];
  let spent = 0;
  for (const { name, markdown } of section.parts) {
    const size = Buffer.byteLength(markdown) + separator.length;
    if (spent + size > room) {
      leftOut.push(name);
    } else {
      kept.push(markdown);
      spent += size;
    }
  }
  const blocks = [`### ${section.title}`];
  if (kept.length > 0) blocks.push((section.tableHead ? [section.tableHead, ...kept] : kept).join(separator));
  if (leftOut.length > 0) {
    blocks.push(
      `_Cut to fit GitHub's size limit. Left out:_ ${escaped(abbreviateList(leftOut, namesInNote))}`,
    );
  }
  return { markdown: blocks.join('\n\n'), spent };
}

/** Renders `lead` and then the sections that have parts, in their order, within `bytes` of UTF-8. */
export function renderPage(lead: string, sections: readonly Section[], bytes: number): string {
  const shown = sections.filter(({ parts }) => parts.length > 0);
  const texts = new Map<Section, string>();
  let room = bytes - Buffer.byteLength(lead) - shown.length * frameBytes;
  for (const section of shown.toSorted((a, b) => b.importance - a.importance)) {
    const { markdown, spent } = fitSection(section, room);
    texts.set(section, markdown);
    room -= spent;
  }
  return `${[lead, ...shown.map((section) => texts.get(section))].join('\n\n')}\n`;
}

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
