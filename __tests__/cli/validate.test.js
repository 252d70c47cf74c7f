import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { validateAll } from '../../src/session/graph-files.js';
import { checkScenarioFile, findScenarioFiles } from '../../src/tools/scenarios/scenario-file.js';
import { Workspace } from '../support/workspace.js';

const good = 'nodes: { a: { run: touch ran } }\n';
const cycle = 'nodes:\n  a: { after: b }\n  b: { after: a }\n';
const warned = 'nodes:\n  a: { env: { A: a, B: "${{ env.A }}" } }\n';
const workflow = 'on: push\njobs: { test: { runs-on: ubuntu-latest } }\n';

describe('finding files', () => {
  let workspace;
  const found = (...targets) => {
    const { checked, passedOver } = validateAll(
      targets.map(workspace.path, workspace),
      false,
      checkScenarioFile,
    );
    return [checked, passedOver].map((list) => list.map(({ file }) => file.slice(workspace.dir.length + 1)));
  };
  beforeAll(() => {
    workspace = new Workspace(good, {
      '.github/graphs/hidden.yaml': good,
      '.github/workflows/ci.yml': cycle,
      '.graphgate/run.json': '{',
      'a [1]/UPPER.YML': good,
      'a [1]/notes.md': 'words',
      'broken.json': '{ "nodes": {',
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

  test.each(['.', '**', '*'])('%s gives the graphs, broken ones included', (target) => {
    expect(found(target)).toEqual([
      ['.github/graphs/hidden.yaml', 'a [1]/UPPER.YML', 'broken.json', 'graph.yml', 'workflows/mixed.yml'],
      [],
    ]);
  });

  test('a named file is always checked, and once', () => {
    expect(found('workflows', 'workflows/ci.yml', 'graph.yml', 'link.yml', 'g*.yml', 'a [1]')).toEqual([
      ['workflows/mixed.yml', 'workflows/ci.yml', 'graph.yml', 'a [1]/UPPER.YML'],
      [],
    ]);
    expect(found('node_modules/*/*.yml')).toEqual([['node_modules/x/graph.yml'], []]);
  });

  test.each(['*.toml', 'nowhere/*', 'pack*.json'])('%s leads to no graph', (target) => {
    expect(() => found('graph.yml', target)).toThrow('no graph file matches');
  });
});

describe('an ordinary repository', () => {
  const scenarios = 'scenarios:\n  runs: { expect: { status: succeeded } }\n';
  const broken = {
    'broken/fenced.yml': `\`\`\`yaml\n${cycle}\`\`\`\n`,
    'broken/flat.yml': 'nodes:\na: { run: x }\n',
    'broken/listed.yml': '- nodes: { a: { run: x } }\n',
    'broken/pasted.yml': 'name: x\nnodes:\n\u00a0\u00a0a: { run: x }\n',
    'broken/typo.yml': 'ndoes: { a: { run: x } }\n',
    'broken/unclosed.yml': 'name: x\nnodes:\n  a: { run: x\n',
    'broken/wide.yml': '',
  };
  let workspace;
  const at = (targets) => targets.map((one) => one.replace(/^!?/, (mark) => `${mark}${workspace.dir}/`));
  const short = (file) => file.slice(workspace.dir.length + 1);
  const validate = (...targets) => validateAll(at(targets), false, checkScenarioFile);
  const found = (...targets) => validate(...targets).checked.map(({ file }) => short(file));
  beforeAll(() => {
    workspace = new Workspace(good, {
      ...broken,
      '.gitignore': 'out/\n*.local.yml\n',
      '.vscode/settings.json': '{ // comment\n}',
      'alerts.test.yml': 'rule_files: [alerts.yml]\n',
      'broken/flat.test.yml': 'scenaros: {}\n',
      'chart/templates/pod.yaml': '{{- if .Values.on }}\nspec:\n  nodes: 3\n  script: x\n{{- end }}\n',
      'chart/values.yaml': 'image: x\nnodes: { pool: { size: 3 } }\n',
      'drawing.json': '{ "nodes": [{ "id": 1 }], "edges": [] }',
      'graph.test.yml': scenarios,
      'k8s.yml': 'kind: A\n---\nkind: B\n',
      'mine.local.yml': cycle,
      'out/copy.test.yml': scenarios,
      'out/copy.yml': good,
      'wrong.test.yml':
        'graph: graph.yml\nscenarios:\n  s: { stubs: { b: {} }, expect: { status: succeeded } }\n',
    });
    fs.writeFileSync(workspace.path('broken/wide.yml'), `\ufeff${good}`, 'utf16le');
    execFileSync('git', ['init', '-q'], { cwd: workspace.dir });
  });

  test.each(['.', '**', '*', '**/*.yml'])('%s gives only the graphs that git does not ignore', (target) => {
    expect(found(target)).toEqual([...Object.keys(broken), 'graph.yml']);
  });

  test('an ignored path can be named, and a pattern leaves files out', () => {
    expect(found('out', 'mine.local.yml')).toEqual(['out/copy.yml', 'mine.local.yml']);
    expect(found('!broken', '.')).toEqual(['graph.yml']);
    expect(found('graph.yml', 'broken/flat.yml', '!**/f*.yml')).toEqual(['graph.yml']);
    expect(() => found('!broken')).toThrow('only leaves files out');
    expect(() => found('broken', '!broken/')).toThrow('no graph file matches');
  });

  test('the search for scenarios does the same', () => {
    expect(findScenarioFiles(at(['.', '!wrong.*'])).map(short)).toEqual([
      'broken/flat.test.yml',
      'graph.test.yml',
    ]);
  });

  test('a scenario file that is named is checked as one', () => {
    expect(validate('graph.yml', 'graph.test.yml').findings).toEqual([]);
    expect(validate('wrong.test.yml').findings).toMatchObject([
      { line: 3, message: expect.stringContaining('"b"') },
    ]);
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
    'kind.yml': 'kind: Cluster\nnodes: [{ role: worker }]',
    'node_modules/x/graph.yml': cycle,
  });
  const [text, sarif, github, nothing] = await Promise.all(
    [['**/*.{yml,json}'], ['.', '--format', 'sarif'], ['.', '--format', 'github'], ['*.yaml']].map((args) =>
      workspace.cli(['validate', ...args]),
    ),
  );
  expect([text, sarif, github, nothing].map(({ code }) => code)).toEqual([1, 1, 1, 2]);
  expect(text.stdout).toMatch(/Passed over kind.yml.*\nChecked 3 files: 2 errors, 1 warning.\n$/);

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
