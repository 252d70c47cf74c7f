// Keeps Markdown that a node wrote from swallowing what comes after it on the page.
import MarkdownIt from 'markdown-it';
import { codeBlock } from '../markdown.js';

const parser = new MarkdownIt({ html: true });
const commentOrContainer =
  /<!--[^]*?(?:-->|$)|<(\/?)(details|summary|table|div|blockquote|pre|code|ul|ol|script|style|textarea)(?=[\s>])/gi;

/** The block that would take in a paragraph put after `markdown`, if any would. */
function openBlock(markdown: string) {
  const last = parser.parse(`${markdown}\n\nnext`, {}).at(-1);
  return last?.type === 'fence' || last?.type === 'html_block' ? last : undefined;
}

/** What ends the comment and the elements that `html` leaves open, innermost first. */
function closers(html: string): string[] {
  const open: string[] = [];
  for (const [match, slash, name] of html.matchAll(commentOrContainer)) {
    if (name === undefined) {
      if (!match.endsWith('-->')) open.push('<!-- -->');
      continue;
    }
    const closer = `</${name.toLowerCase()}>`;
    if (!slash) open.push(closer);
    else if (open.at(-1) === closer) open.pop();
  }
  return open.reverse();
}

/** Closes what is left open. What cannot be closed is shown as text. */
export function contained(markdown: string): string {
  const text = markdown.replace(/^\uFEFF/, '').trimEnd();
  const open = openBlock(text);
  const fenced = open?.type === 'fence' ? `${text}\n${open.markup}` : text;
  const closed = [fenced, ...closers(parser.render(fenced))].join('\n\n');
  return openBlock(closed) ? codeBlock(text) : closed;
}
