import fs from 'node:fs';
import path from 'node:path';
import glob from 'fast-glob';
import { parse } from 'yaml';
import { root } from '../../scripts/transpile.js';
import { loadGraph, loadGraphFile } from '../../src/graph/load.js';
import { diagramBlock, mermaid } from '../../src/report/diagram/mermaid.js';
import { Workspace } from '../support/workspace.js';

const graphOf = (nodes, more) => loadGraph('g.json', JSON.stringify({ nodes, ...more })).graph;
const many = (prefix, length, node) =>
  Object.fromEntries(Array.from({ length }, (_, at) => [`${prefix}${at}`, { run: 'true', ...node(at) }]));
const chain = (prefix, length, first, more) =>
  many(prefix, length, (at) => ({ after: at ? `${prefix}${at - 1}` : first, ...more }));
/** Has neither chains nor fans. */
const mesh = (length, first) =>
  many('m', length, (at) => ({ after: at < 3 ? first : [`m${at - 2}`, `m${at - 3}`] }));
const statusView = (statuses) => ({ statusOf: (id) => statuses[id] ?? 'succeeded' });

const fan = many('f', 600, () => ({ after: 'c599' }));
const release = graphOf({
  ...chain('c', 600),
  ...fan,
  review: { after: Object.keys(fan), approval: {} },
  deploy: { after: 'review', run: 'true' },
});
const looped = graphOf(mesh(600), {
  loops: { again: { nodes: Object.keys(mesh(600)), exit_when: 'true', max_iterations: 2 } },
});
const effects = graphOf({ review: { approval: {} }, ...chain('e', 900, 'review') });
const tangled = graphOf({ ...mesh(19_999), review: { after: 'm9000', approval: {} } });

test('chains and fans fold into counted boxes, around gates, side effects and failures', () => {
  const chart = mermaid(release, statusView({ f7: 'failed', f8: 'skipped', review: 'blocked' }));
  expect(chart).toMatch(/"600 nodes<br>c0 \S+ c599<br>600 succeeded"\/\]:::succeeded/);
  expect(chart).toMatch(/"599 nodes<br>f0 \S+ f599<br>1 skipped, 598 succeeded"\/\]:::skipped/);
  for (const figure of ['["f7<br>failed"]', '{{"review<br>blocked"}}', '[["deploy"]]'])
    expect(chart).toContain(figure);
  expect(diagramBlock(release, {})).toMatch(/```\n\n_Folded/);
  expect(diagramBlock(graphOf(chain('c', 500)), {})).not.toContain('Folded');
});

test('a loop folds inside its frame', () => {
  expect(mermaid(looped)).toMatch(/subgraph .*loop again.*\n.*"600 nodes.*\n +end/);
});

test('when there are too many side effects to show, gates and failures outlast them', () => {
  const chart = mermaid(effects, statusView({ e800: 'failed' }));
  expect(chart).toContain('{{"review"}}');
  expect(chart).toContain('[["e800<br>failed"]]');
  expect(chart).toContain('"99 nodes, 99 side effects');
});

test('20,000 tangled nodes fold, and each is counted once', () => {
  const chart = mermaid(tangled);
  const counts = [...chart.matchAll(/^ +n\d+[[{]+\/?"(?:(\d+) nodes)?/gm)].map(([, count = 1]) =>
    Number(count),
  );
  expect(counts.reduce((sum, count) => sum + count)).toBe(20_000);
  expect(chart).toContain('{{"review"}}');
});

test('the real Mermaid finds the nodes and arrows of every diagram, and no others', async () => {
  const examples = glob.sync('examples/*/graph.yml', { cwd: root, absolute: true });
  expect(examples.length).toBeGreaterThan(10);
  const words = 'end graph class o x subgraph style click default direction a--b _a_'.split(' ');
  const worded = graphOf(
    Object.fromEntries(words.map((id, at) => [id, { after: words[at - 1], run: 'true' }])),
  );
  const spec = loadGraphFile(path.join(root, 'examples/graph-spec/graph.yml')).graph;
  const texts = [
    '"\'',
    ']) }} | --> z',
    '`**b**`',
    '#quot; #',
    '%%{init: {}}%%\n%% x',
    '<b onclick="x">',
    'direction TB',
    '\\',
    ' ',
    '',
    '語🎉',
  ];
  const charts = [
    ...[...examples.map((file) => loadGraphFile(file).graph), worded, release, looped, effects].flatMap(
      (graph) => [mermaid(graph), mermaid(graph, { statusOf: () => 'in_doubt' })],
    ),
    mermaid(tangled),
    // Puts the text in every label: those of nodes, folds, frames and arrows.
    ...texts.flatMap((text) => [spec, looped].map((graph) => mermaid(graph, { redact: () => text }))),
  ];
  const workspace = new Workspace(undefined, { 'charts.json': charts });
  const parser = path.join(root, '__tests__/support/parse-mermaid.js');
  const { stdout, stderr } = await workspace.spawn(process.execPath, [parser, 'charts.json']);
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toEqual(
    charts.map((chart) => ({
      nodes: chart.match(/^ +\w+[[({]/gm).length,
      edges: chart.match(/^ +\w+ -[-.]+>/gm)?.length ?? 0,
      warnings: [],
    })),
  );
  expect(Math.max(...charts.map(({ length }) => length))).toBeLessThan(50_000);
});

test('the command prints only the chart on stdout, and refuses a graph with errors', async () => {
  const warned = {
    nodes: {
      push: { run: 'true', side_effects: ['site'], env: { A: 'a', B: '${{ env.A }}' } },
      last: { approval: {} },
    },
  };
  const workspace = new Workspace(warned, { 'bad.yml': { nodes: { a: { after: 'b', run: 'true' } } } });
  const [drawn, refused] = await Promise.all(
    ['graph.yml', 'bad.yml'].map((file) => workspace.cli(['diagram', file])),
  );
  expect(drawn).toMatchObject({
    code: 0,
    stdout: 'flowchart LR\n  n0[["push"]]\n  n1{{"last"}}\n',
    stderr: expect.stringContaining('warning'),
  });
  expect(refused).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(/^bad\.yml:\d+/) });
});

test('the command draws a design, which has no bodies', async () => {
  const design = parse(fs.readFileSync(path.join(root, 'examples/graph-spec/graph.yml'), 'utf8'));
  for (const node of design.nodes) for (const key of ['run', 'script', 'env']) delete node[key];
  const { code, stdout } = await new Workspace(design).cli(['diagram', 'graph.yml']);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^flowchart TB\n[^]*\[\["publish"\]\]/)]);
});
