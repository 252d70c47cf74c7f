import { runAction } from '../support/action.js';
import { Workspace } from '../support/workspace.js';

const workspace = () =>
  new Workspace('nodes:\n  a: { run: touch ran }\n  b: { after: a, run: x, when: nodes.a.outputs.go }\n', {
    'graph.test.yml': '\uFEFFscenarios:\r\n  quiet: { expect: { not_ran: b } }\r\n',
    'bad/wrong.test.json': { graph: '../graph.yml', scenarios: { '<b>': { expect: { ran: 'b' } } } },
    'lost/alone.test.yml': 'scenarios: { one: { expect: { status: succeeded } } }',
    'none/graph.yml': 'nodes: { a: {} }',
  });

test('the command runs nothing, and exits by what it found', async () => {
  const folder = workspace();
  const [good, bad, lost, none] = await Promise.all(
    [['graph.yml'], ['*.test.yml', 'bad', '--json'], ['lost'], ['graph.yml', 'none']].map((args) =>
      folder.cli(['test', ...args]),
    ),
  );
  expect([good, bad, lost, none].map(({ code }) => code)).toEqual([0, 1, 2, 2]);
  expect(good.stdout).toContain('not covered, line 3: guard: the "when" of b is true');
  expect(JSON.parse(bad.stdout)).toMatchObject({
    status: 'failed',
    passed: 1,
    failed: 1,
    coverage: [{ covered: 1, total: 3 }],
  });
  expect(lost.stderr).toContain('unknown-graph');
  expect(none.stderr).toContain('no scenario file matches none');
  expect([folder.has('ran'), folder.has('.graphgate')]).toEqual([false, false]);
});

test('the action annotates, summarises and sets outputs', async () => {
  const folder = workspace();
  const [good, bad, none] = await Promise.all(
    ['graph.test.yml', 'graph.test.yml\nbad', 'none'].map((graph) =>
      runAction(folder, { command: 'test', token: '', graph }),
    ),
  );
  expect([good, bad, none].map(({ code, outputs }) => `${code} ${outputs.status}`)).toEqual([
    '0 succeeded',
    '1 failed',
    '1 refused',
  ]);
  expect(JSON.parse(bad.outputs.outputs)).toEqual({
    passed: 1,
    failed: 1,
    unusable: 0,
    covered: 1,
    total: 3,
  });
  expect(bad.commands).toMatchObject([
    { name: 'error', properties: { file: 'bad/wrong.test.json', line: '6' } },
  ]);
  expect(bad.summary).toContain('1 of 3');
  expect(bad.summary).not.toContain('<b>');
});
