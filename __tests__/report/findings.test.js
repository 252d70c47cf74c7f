import { listFindings } from '../../src/check/check.js';
import { loadGraph } from '../../src/graph/load.js';
import { findingsAsText } from '../../src/report/findings.js';

const textOf = (graph, colour = false) => findingsAsText(listFindings(loadGraph('g.yml', graph)), colour);

test('control characters in the file do not reach the terminal', () => {
  const text = textOf('nodes:\n  a: { after: "\\e[2J\\n::error::x" } # \u001b[31m\u009b\u202e\n');
  expect(text.split('\n')).toHaveLength(3);
  expect(text.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
});

test('the underline stays under its text in a line that was cut', () => {
  const [, source, marks] = textOf(`nodes: { a: { description: ${'x'.repeat(500)}, after: nope } }`).split(
    '\n',
  );
  expect(marks.indexOf('^^^^')).toBe(source.indexOf('nope'));
});

test('colour is used when asked for', () => {
  expect(textOf('nodes: { a: { after: b } }', true)).toContain('\u001b[31merror unknown-dependency:');
});

test('a node is not suggested as its own dependency', () => {
  expect(textOf('nodes: { test1: { after: test } }')).not.toContain('did you mean');
  expect(textOf('nodes: { test1: { after: test }, test2: {} }')).toContain('did you mean "test2"');
});
