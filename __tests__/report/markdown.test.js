import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import {
  clipped,
  clippedInMiddle,
  codeBlock,
  escaped,
  tableHead,
  tableRow,
} from '../../src/report/markdown.js';
import { closeOpenBlocks } from '../../src/report/summary/run.js';

const parser = new MarkdownIt({ html: true });
const pieces = [...'\\`*_[]()<>&|~$#@!-+=.:a1 \n', '```', '<!--', '&amp;', 'http://', '<b>', '1. '];
const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(''));
const holds = (predicate) => fc.assert(fc.property(texts, predicate), { seed: 1, numRuns: 1000 });
const asHtml = (text) => parser.utils.escapeHtml(text.trim()).replaceAll('\n', '<br>');
const rendered = (markdown) => parser.render(markdown).replaceAll('\u200b', '');

test('escaped text renders as itself, in a paragraph and in a table', () => {
  holds((text) => {
    fc.pre(text.trim() !== '');
    expect(rendered(escaped(text))).toBe(`<p>${asHtml(text)}</p>\n`);
    const table = `${tableHead(['a', 'b'])}\n${tableRow([escaped(text), 'end'])}`;
    expect(rendered(table)).toContain(`<td>${asHtml(text)}</td>\n<td>end</td>`);
  });
});

test('escaped text mentions nobody and no issue', () => {
  expect(parser.render(escaped('@alice fixed #12'))).toBe('<p>@\u200balice fixed #\u200b12</p>\n');
});

test('nothing gets out of a code block', () => {
  holds((text) => {
    expect(parser.parse(codeBlock(text), {})).toMatchObject([{ type: 'fence', content: `${text}\n` }]);
  });
  expect(codeBlock('\u001b[31mred\u001b[0m')).toBe('```text\nred\n```');
});

test('clipping does not split a character', () => {
  expect(clipped('a😀b', 2)).toBe('a…');
});

test.each([
  ['**fine**\n\n```\n<!-- <details>\n```', ''],
  ['<details><summary>a</summary>b</details> <!-- c -->', ''],
  ['````js\ncode', '\n````'],
  ['~~~\ncode', '\n~~~'],
  ['<!-- note', '\n\n<!-- -->'],
  ['<details>\n<table><!-- row', '\n\n<!-- -->\n\n</table>\n\n</details>'],
])('%j is closed with %j', (markdown, closers) => {
  expect(closeOpenBlocks(markdown)).toBe(markdown + closers);
});

test("what follows a node's Markdown is still seen", () => {
  const isSeen = (text) =>
    expect(parser.render(`${closeOpenBlocks(text)}\n\n# Next`)).toMatch(/<h1>Next<\/h1>\n$/);
  holds((text) => void isSeen(text));
  isSeen('<?php echo');
});

test('a word between a colour code and a BEL stays visible', () => {
  expect(escaped('drop \u001b[31mproduction\u0007 now')).toBe('drop production now');
  expect(codeBlock('\u001b]0;hidden\u0007\u001b[2K\u001b[1G')).toBe('```text\n]0;hidden\n```');
});

test('clipping in the middle keeps whole lines and characters from both ends, and counts the rest', () => {
  expect(clippedInMiddle('short', 5)).toBe('short');
  expect(clippedInMiddle('one\ntwo\nthree\nfour\nfive', 12)).toBe('one\n[… 16 characters cut …]\nfive');
  expect(clippedInMiddle('a😀bc😀d', 4, ' ')).toBe('a [… 6 characters cut …] d');
});
