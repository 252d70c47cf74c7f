import { findingsOf } from '../../src/check/check.js';
import { loadGraph } from '../../src/graph/load.js';
import { findingsAsText } from '../../src/report/findings/findings.js';
import { Workspace } from '../support/workspace.js';

const textOf = (graph, colour = false) => findingsAsText(findingsOf(loadGraph('g.yml', graph)), colour);

test('errors fail, warnings fail only with --strict, and a missing file is refused', async () => {
  const workspace = new Workspace('nodes:\n  a: { env: { A: a, B: "${{ env.A }}" } }\n', {
    'bad.yml': 'nodes:\n  build: {}\n  test: { after: biuld }\n',
  });
  const [lenient, strict, bad, missing] = await Promise.all(
    [
      ['graph.yml'],
      ['graph.yml', '--strict'],
      ['bad.yml', 'graph.yml', '--format', 'json'],
      ['none.yml'],
    ].map((args) => workspace.cli(['validate', ...args])),
  );
  expect([lenient, strict, bad, missing].map(({ code }) => code)).toEqual([0, 1, 1, 2]);
  expect(lenient.stdout).toContain('Checked 1 file: 1 warning.');
  expect(JSON.parse(bad.stdout).findings).toEqual([
    {
      file: 'bad.yml',
      line: 3,
      column: 18,
      rule: 'unknown-dependency',
      severity: 'error',
      message: '"test" comes after "biuld", which is not a node',
      fix: 'did you mean "build"?',
    },
    expect.objectContaining({ file: 'graph.yml', severity: 'warning' }),
  ]);
  expect(missing.stderr).toContain('cannot open none.yml');
});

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
