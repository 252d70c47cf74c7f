import fs from 'node:fs';
import { validateAll } from '../../src/session/validation.js';
import { Workspace } from '../support/workspace.js';

const good = 'nodes: { a: { run: touch ran } }\n';
const cycle = 'nodes:\n  a: { after: b }\n  b: { after: a }\n';
const warned = 'nodes:\n  a: { env: { A: a, B: "${{ env.A }}" } }\n';
const workflow = 'on: push\njobs: { test: { runs-on: ubuntu-latest } }\n';

describe('finding files', () => {
  let workspace;
  const found = (...targets) => {
    const { checked, passedOver } = validateAll(targets.map(workspace.path, workspace), false);
    return [checked, passedOver].map((list) => list.map(({ file }) => file.slice(workspace.dir.length + 1)));
  };
  beforeAll(() => {
    workspace = new Workspace(good, {
      '.github/graphs/hidden.yaml': good,
      '.github/workflows/ci.yml': cycle,
      '.graphgate/run.json': '{',
      'a [1]/UPPER.YML': good,
      'a [1]/notes.md': 'words',
      'broken.json': '{',
      'graph.test.yml': 'scenarios: []',
      'node_modules/x/graph.yml': cycle,
      'odd.yml': 'colour: red',
      'package.json': '{ "name": "x" }',
      'workflows/ci.yml': workflow,
      'workflows/mixed.yml': `${workflow}${good}`,
    });
    fs.symlinkSync('.', workspace.path('up'));
    fs.symlinkSync('graph.yml', workspace.path('link.yml'));
  });

  test.each(['.', '**', '*'])('%s gives the graphs and whatever may be one', (target) => {
    expect(found(target)).toEqual([
      [
        '.github/graphs/hidden.yaml',
        'a [1]/UPPER.YML',
        'broken.json',
        'graph.yml',
        'odd.yml',
        'workflows/mixed.yml',
      ],
      ['package.json', 'workflows/ci.yml'],
    ]);
  });

  test('a named file is always checked, and once', () => {
    expect(found('workflows', 'workflows/ci.yml', 'graph.yml', 'link.yml', 'g*.yml', 'a [1]')).toEqual([
      ['workflows/ci.yml', 'workflows/mixed.yml', 'graph.yml', 'a [1]/UPPER.YML'],
      [],
    ]);
    expect(found('node_modules/*/*.yml')).toEqual([['node_modules/x/graph.yml'], []]);
  });

  test.each(['*.toml', 'nowhere/*', 'pack*.json'])('%s leads to no graph', (target) => {
    expect(() => found('graph.yml', target)).toThrow('no graph file matches');
  });
});

test('errors fail, warnings fail only with --strict, and a missing file is refused', async () => {
  const workspace = new Workspace(warned, {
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

test('each format names the place, and keeps text as text', async () => {
  const workspace = new Workspace(undefined, {
    'a.yml': warned,
    'b, c.yml': cycle,
    'd.yml': 'nodes: { a: { after: "100%\\r\\n::stop-commands::x ##[error]y" } }',
    'package.json': '{}',
    'node_modules/x/graph.yml': cycle,
  });
  const [text, sarif, github, nothing] = await Promise.all(
    [['**/*.{yml,json}'], ['.', '--format', 'sarif'], ['.', '--format', 'github'], ['*.yaml']].map((args) =>
      workspace.cli(['validate', ...args]),
    ),
  );
  expect([text, sarif, github, nothing].map(({ code }) => code)).toEqual([1, 1, 1, 2]);
  expect(text.stdout).toMatch(/Passed over package.json.*\nChecked 3 files: 2 errors, 1 warning.\n$/);

  const [{ tool, results }] = JSON.parse(sarif.stdout).runs;
  expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual(
    results.map(({ ruleId }) => ruleId),
  );
  expect(tool.driver.rules[1].shortDescription.text).toContain('wait for each other');
  expect(results[1].relatedLocations).toHaveLength(2);
  expect(results[1].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: 'b%2C%20c.yml' },
    region: { startLine: 2, startColumn: 15, endLine: 2, endColumn: 16 },
  });

  const lines = github.stdout.trimEnd().split(/[\r\n]/);
  expect(lines.map((line) => line.split(' ')[0])).toEqual(['::error', '::error', '::warning', 'Checked']);
  expect(lines[0]).toContain('file=b%2C c.yml,line=2,endLine=2,col=15,endColumn=15,title=cycle::');
  expect(lines[1]).toContain('100%25');
  expect(github.stdout).not.toContain('##[');
});
