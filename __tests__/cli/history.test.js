import fs from 'node:fs';
import { JournalReader } from '../../src/checkpoint/journal.js';
import { explanation } from '../../src/report/history/explain.js';
import { Redactor } from '../../src/secrets/redactor.js';
import { Workspace } from '../support/workspace.js';

function parseJournal(bytes, name) {
  const reader = new JournalReader(name);
  reader.push(bytes);
  return reader.end();
}

const example = (name) => fs.readFileSync(`examples/${name}/graph.yml`, 'utf8');
const journalOf = (space) =>
  `.graphgate/runs/${fs.readdirSync(space.path('.graphgate/runs')).at(-1)}/journal.jsonl`;
const explainer = (space) => {
  const events = parseJournal(Buffer.from(space.read(journalOf(space))), 'journal');
  return (node) => explanation(events, node, new Redactor());
};

const mixed = `
name: mixed
loops:
  again: { nodes: [count], exit_when: loop.iteration == 2, max_iterations: 4 }
nodes:
  pick: { run: 'echo kind=docs >> "$GITHUB_OUTPUT"' }
  code: { after: pick, when: "nodes.pick.outputs.kind == 'code'", run: 'true' }
  ship: { after: code, run: 'true' }
  count: { after: pick, run: 'true' }
  either: { after: [code, count], join: any, run: 'true' }
  each: { after: either, for_each: [a, b, c], when: "item != 'b'", run: 'true' }
  test:
    after: each
    retry: { max_attempts: 2, delay: 1ms }
    on_failure: tell
    run: echo "::add-mask::hunter$((1+1))"; printf 'key\\a hunter%s \\033[31mbroke\\n' 2; exit 3
  deploy: { after: test, run: 'true' }
  tell: { run: 'true' }
`;

describe('a run of a DAG whose file has gone', () => {
  const space = new Workspace(mixed);
  beforeAll(async () => {
    expect((await space.run()).json.status).toBe('failed');
    fs.rmSync(space.path('graph.yml'));
  });

  test('a block leads to the failure and its last lines, redacted', async () => {
    const { stdout } = await space.cli(['explain', 'deploy']);
    expect(stdout).toMatch(
      /deploy was blocked.*\n← test failed after 2 attempts.*\n(.*\n)* +\| key \*\*\* broke\n/,
    );
    expect(stdout).not.toContain('hunter2');
  });

  test('skips, joins, loops, items and handlers are traced', () => {
    const explain = explainer(space);
    expect(explain('ship')).toMatch(
      /ship was skipped.*\n← code was skipped\n.*false.*\n +nodes.pick.outputs.kind = "docs"/,
    );
    expect(explain('either')).toMatch(
      /needs 1 of its 2 dependencies, and had "count"\n← count \(pass 2 of again\)/,
    );
    expect(explain('count')).toContain('exit_when of "again" was false after pass 1');
    expect(explain('each[1]')).toMatch(/each\[1\] was skipped\n.*item != 'b'\n +item = "b"/);
    expect(explain('each[2]')).toMatch(/each\[2\] ran.*\n +item = "c"\n← each ran/);
    expect(explain('tell')).toMatch(/"test" routed to it by on_failure.*\n← test failed/);
    expect(() => explain('each[3]')).toThrow('has 3 items');
    expect(() => explain('deplyo')).toThrow('did you mean "deploy"?');
  });

  test('stats counts a run once, and names a damaged journal', async () => {
    space.write('bad.jsonl', 'nonsense\n');
    space.write('early.jsonl', `\ufeff${space.read(journalOf(space)).split('\n').slice(0, 4).join('\r\n')}`);
    const { stdout, stderr, code } = await space.cli([
      'stats',
      'early.jsonl',
      journalOf(space),
      'bad.jsonl',
      '--json',
    ]);
    const [graph] = JSON.parse(stdout).graphs;
    expect([code, stderr]).toEqual([
      0,
      expect.stringMatching(/^Passed over bad.jsonl: line 1 is damaged.*\n$/),
    ]);
    expect(graph.statuses).toEqual({ failed: 1 });
    expect(graph.nodes.find(({ node }) => node === 'test')).toMatchObject({ failure_rate: 1, retry_rate: 1 });
    expect(graph.routes_never_taken).toMatchObject([{ to: 'code', route: 'when' }]);
    expect(graph.loops).toMatchObject([{ passes: { worst: 2 }, max_iterations: 4 }]);
    expect(graph.critical_path.map(({ node }) => node).join(' ')).toBe(
      'pick count count either each test tell',
    );
  });
});

test('a Graph Spec is traced through its gate, its loop and a resume', async () => {
  const space = new Workspace(example('graph-spec'));
  await space.run(['--input', 'topic=x', '--suspend']);
  expect(explainer(space)('publish')).toMatch(
    /publish is pending\n.*\n← review .* is waiting for a decision/,
  );
  await space.cli(['resume', '--reject', 'review', '--suspend']);
  await space.cli(['resume', '--approve', 'review']);
  const explain = explainer(space);
  expect(explain('publish')).toMatch(
    /decision.status = "approved"\n← review \(pass 2 of revise\) was approved/,
  );
  expect(explain('checked')).toContain('it needs 2 of its branches');
  expect(explain('abandoned')).toMatch(/"review" went to "publish", as this held(.*\n)+.*is the default/);
  const { stdout } = await space.cli(['stats']);
  expect(stdout).toMatch(/Waiting for people +Median +Worst\nreview/);
  expect(stdout).toMatch(/revise +passes +2 +2 +3 +67%/);
  expect(stdout).toContain('review → abandoned, by default');
  expect(stdout).not.toContain('→ publish');
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
});

test('a doubt, its resolution and a redone failure are told', async () => {
  const space = new Workspace({
    nodes: {
      flaky: { run: 'test -e seen || { touch seen; exit 1; }' },
      apply: { after: 'flaky', side_effects: ['db'], run: 'kill -9 $PPID' },
    },
  });
  await space.run();
  await space.cli(['resume']);
  await space.cli(['resume', '--suspend']);
  expect(explainer(space)('apply')).toMatch(/apply is in doubt(.*\n)+.*resumed(.*\n)+← flaky failed/);
  await space.cli(['resume', '--assume-done', 'apply']);
  expect(explainer(space)('apply')).toMatch(/apply was assumed done\n.*chose assume-done/);
});

test('a journal with no outline is explained as far as it goes', async () => {
  const space = new Workspace();
  fs.cpSync('__tests__/fixtures/run-v1/state', space.path('old'), { recursive: true });
  const { stdout } = await space.cli(['explain', 'review', '--state-dir', 'old']);
  expect(stdout).toMatch(/review is waiting for a decision(.*\n)+.*no outline/);
  expect((await space.cli(['stats', '--state-dir', 'old'])).stdout).toContain('Routes never taken: unknown');
  expect(await space.cli(['stats'])).toMatchObject({ code: 2, stderr: expect.stringContaining('no runs') });
});

test('a join that too few branches reached is put down to its group', async () => {
  const space = new Workspace(
    example('graph-spec')
      .replace('-le 80', '-le 1')
      .replace(/run: .*teh.*/, 'run: until test -e toned; do sleep 0.05; done; sleep 0.5; exit 1')
      .replace(/run: .*\*!\*.*/, 'run: touch toned'),
  );
  await space.cli(['run', 'graph.yml', '--input', 'topic=x', '--suspend']);
  const explain = explainer(space);
  expect(explain('publish')).toContain('"tone" went to "checked", but the group "checks" ended before');
  expect(explain('report')).toContain('the parallel group after "draft" routed to it');
});
