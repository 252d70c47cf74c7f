import fs from 'node:fs';
import { loadGraph } from '../../src/graph/load.js';

const load = (checkpoint) =>
  loadGraph('graph.json', JSON.stringify({ checkpoint, nodes: { a: { run: 'x' } } }));

test.each([undefined, {}])('checkpoint: %j names no files and excludes nothing', (checkpoint) => {
  const { graph, diagnostics } = load(checkpoint);
  expect([diagnostics, graph.checkpointFiles, graph.checkpointExclude]).toEqual([[], undefined, []]);
});

test('an exclusion may name a place outside the workspace', () => {
  const exclude = [
    '**/.cache',
    '$RUNNER_TEMP/go',
    '~/.kube/config',
    '.git/config',
    '/opt/tool/bin',
    '~$*.doc',
  ];
  const { graph, diagnostics } = load({ exclude });
  expect([diagnostics, graph.checkpointExclude]).toEqual([[], exclude]);
  expect(load({ exclude: 'target' }).graph.checkpointExclude).toEqual(['target']);
});

test.each([
  ['!target/app', 'list the file in checkpoint.files'],
  ['${{ runner.temp }}/go', '$RUNNER_TEMP/'],
  ['${RUNNER_TEMP}/go', '$RUNNER_TEMP/'],
  ['$HOME/.npmrc', '~/'],
  ['~root/.npmrc', '~/'],
  ['../cache', 'an absolute one'],
  ['$RUNNER_TEMP/../cache', 'an absolute one'],
])('the exclusion %s is an error that says what to write', (pattern, fix) => {
  const { graph, diagnostics } = load({ exclude: ['kept', pattern] });
  expect(diagnostics).toMatchObject([
    { severity: 'error', rule: 'bad-pattern', fix: expect.stringContaining(fix) },
  ]);
  expect(graph.checkpointExclude).toEqual(['kept']);
});

test('a Graph Spec has its exclusions under recovery', () => {
  const spec = fs.readFileSync('examples/graph-spec/graph.yml', 'utf8');
  const { graph, diagnostics } = loadGraph(
    'graph.yml',
    spec.replace(/(checkpoint_exclude:).*/, "$1 [target, '!target/app']"),
  );
  expect(graph.checkpointExclude).toEqual(['target']);
  expect(diagnostics).toMatchObject([{ fix: expect.stringContaining('recovery.checkpoint_files') }]);
});
