// Puts users' text into GitHub's Markdown so that it stays text. Call `redactedText` first: an escaped secret no longer matches.
import type { Redactor } from '../secrets/redactor.js';

const entities: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' };

/** Colour and cursor codes only. Node's own stripping also takes words that end in a BEL, which an approver must see. */
// eslint-disable-next-line no-control-regex
const terminalCodes = /(?:\x1b\[|\x9b)(?:[\d;:]*[mK]|[\d;?]+[A-Za-z])|\x1b\(B/g;

/** Removes colours and other control characters. Applying it twice changes nothing more. */
export function plain(text: string): string {
  return text
    .replace(terminalCodes, '')
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])\p{Cc}/gu, '');
}

/** Redacts twice, since making text plain can both alter a secret and join one that colours had split. */
export function redactedText(text: string, redactor: Redactor): string {
  return redactor.text(plain(redactor.text(text)));
}

function backticksAround(text: string, atLeast: number): string {
  let length = atLeast;
  for (const [run] of text.matchAll(/`+/g)) length = Math.max(length, run.length + 1);
  return '`'.repeat(length);
}

/** One line of Markdown, fit for a paragraph, a heading or a table cell. */
export function escaped(text: string): string {
  return (
    plain(text)
      .trim()
      .replace(
        /[\\`*[\]|~$#]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\.|^[-+=]|(?<=^\d{1,9})[.)]/gi,
        '\\$&',
      )
      // A leading slash could be taken for a command such as /approve.
      .replace(/^\/(?=[a-z-]+(?:\s|$))/i, '\\/')
      .replace(/[&<>]/g, (character) => entities[character] ?? character)
      // GitHub finds mentions and issue numbers after rendering, so only a zero-width space stops them.
      .replace(/@(?=\w)|#(?=\d)/g, '$&&#8203;')
      .replaceAll('\n', '<br>')
  );
}

/** Use this only in prose. In a table, a bar inside the span would still end the cell. */
export function codeSpan(text: string): string {
  const content = plain(text).replace(/\s+/g, ' ');
  const ticks = backticksAround(content, 1);
  const padding = ticks.length > 1 ? ' ' : '';
  return ticks + padding + content + padding + ticks;
}

export function codeBlock(text: string, language = 'text'): string {
  const content = plain(text);
  const fence = backticksAround(content, 3);
  return `${fence}${language}\n${content}\n${fence}`;
}

/** `cells` are Markdown already. */
export function tableRow(cells: readonly string[]): string {
  return `| ${cells.join(' | ')} |`;
}

export function tableHead(titles: readonly string[]): string {
  return `${tableRow(titles)}\n${tableRow(titles.map(() => '---'))}`;
}

/** At most `length` characters and an ellipsis. Clip before escaping, so that no escape is split. */
export function clipped(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length).replace(/[\ud800-\udbff]$/, '')}…`;
}

/**
 * Keeps at most `length` characters, from both ends, and says between them how many were cut.
 * `separator` goes on each side of that note.
 */
export function clippedInMiddle(text: string, length: number, separator = '\n'): string {
  if (text.length <= length) return text;
  const half = Math.floor(Math.max(0, length) / 2);
  // A short piece of a line is dropped, since "1 to destroy" could be the end of "21 to destroy".
  const start = text.slice(0, half).replace(/\n[^\n]{0,200}$|[\ud800-\udbff]$/, '');
  const end = text.slice(text.length - half).replace(/^[^\n]{0,200}\n(?=\s*\S)|^[\udc00-\udfff]/, '');
  const note = `[… ${text.length - start.length - end.length} characters cut …]`;
  return [start, note, end].join(separator);
}

/** "a, b, c and 4 more". */
export function abbreviateList(
  names: readonly string[],
  count: number,
  styled = (name: string) => name,
): string {
  const shown = names.slice(0, count).map((name) => styled(clipped(name, 80)));
  return shown.join(', ') + (names.length > count ? ` and ${names.length - count} more` : '');
}
