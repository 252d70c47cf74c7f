import { execFileSync } from 'node:child_process';
import { onTerminal, terminalTest } from '../support/terminal.js';
import { Workspace, eventually, heldUntil, traced } from '../support/workspace.js';

test('--json gives one document on stdout, and logs go to stderr', async () => {
  const workspace = new Workspace({
    inputs: { count: { type: 'number' }, who: { type: 'string', default: 'you' } },
    state: { token: { type: 'string', sensitive: true } },
    nodes: {
      a: {
        env: { N: '${{ inputs.count }}' },
        writes: 'token',
        run: 'echo "n is $N"; echo token=s3cr3t-value | tee -a "$GITHUB_OUTPUT"',
      },
      b: { after: 'a', env: { T: '${{ state.token }}' }, run: 'echo "saw $T"' },
      off: { when: 'inputs.count > 5', run: 'true' },
    },
    outputs: { who: '${{ inputs.who }}' },
  });
  const { code, json, stderr, printed } = await workspace.run(['--input', 'count=2']);
  expect(code).toBe(0);
  expect(json).toMatchObject({
    status: 'succeeded',
    outputs: { a: {}, b: {} },
    withheld: ['outputs.a.token'],
    graph_outputs: { who: 'you' },
    state: { token: '***' },
    nodes: {
      a: { status: 'succeeded', attempts: 1, visits: 1, reason: null },
      off: { status: 'skipped', attempts: 0, visits: 0, reason: 'its condition was false: inputs.count > 5' },
    },
  });
  expect(stderr).toMatch(/n is 2/);
  expect(printed).not.toMatch(/s3cr3t/);
});

test('a sensitive field is masked whole, and a script cannot drop an output or quote a secret', async () => {
  const workspace = new Workspace({
    state: { pin: { type: 'number', sensitive: true }, flags: { type: 'object', sensitive: true } },
    nodes: {
      a: { writes: ['pin', 'flags'], script: 'return { pin: 7, flags: { hidden: true }, open: 1 }' },
      both: { allow_failure: true, script: 'core.setOutput("x", "1"); return 2' },
      parse: { allow_failure: true, secrets: 'PW', script: 'JSON.parse(process.env.PW)' },
    },
  });
  const { json, printed } = await workspace.run([], { PW: 'hunter2'.repeat(9) });
  expect([json.state, json.outputs]).toEqual([{ pin: '***', flags: '***' }, { a: { open: 1 } }]);
  expect(json.nodes.both.reason).toMatch(/wrote both/);
  expect(printed).not.toMatch(/hunter2/);
});

test('a failed run exits 1 and says why', async () => {
  const { code, stdout } = await new Workspace({
    nodes: { bad: { run: 'exit 7' }, next: { after: 'bad' } },
  }).cli(['run', 'graph.yml']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/graph failed in .* \(1 failed, 1 blocked\):\n {2}"bad" failed: .*7/);
});

test.each([
  [['missing.yml'], /missing\.yml/],
  [['graph.yml'], /target/],
  [['graph.yml', '--input', 'target=a', '--input', 'tagret=b'], /tagret/],
  [['graph.yml', '--input', 'target'], /NAME=VALUE/],
  [['graph.yml', '--concurrency', '0'], /1 or more/],
  [['broken.yml'], /broken\.yml:1:\d+ error unknown-dependency/],
])('run %j is refused, and nothing runs', async (args, message) => {
  const graph = { inputs: { target: { type: 'string' } }, nodes: { a: { run: traced } } };
  const workspace = new Workspace(graph, {
    'broken.yml': `nodes: { a: { run: touch trace }, b: { after: c } }`,
  });
  const { code, json, stderr } = await workspace.cliJson(['run', ...args]);
  expect([code, json.status, workspace.has('trace')]).toEqual([2, 'refused', false]);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/^\s+at /m);
});

test.each([
  ['SIGINT', 130],
  ['SIGTERM', 143],
  ['SIGHUP', 143],
  ['SIGQUIT', 143],
])('%s cancels the run with exit code %d', async (signal, exit) => {
  const workspace = new Workspace({
    nodes: { a: { run: `touch up; ${heldUntil('never')}` }, b: { after: 'a' } },
  });
  const running = workspace.run();
  await eventually(() => workspace.has('up'));
  running.child.kill(signal);
  const { code, json, statuses } = await running;
  expect([code, json.status, statuses]).toEqual([exit, 'cancelled', { a: 'cancelled', b: 'blocked' }]);
});

test('a timeout of months does not fire at once, nor keep the process alive', async () => {
  const { code } = await new Workspace({
    timeout: '90d',
    nodes: { a: { timeout: '60d', run: 'sleep 0.05' } },
  }).run();
  expect(code).toBe(0);
});

test('the github context comes from git', async () => {
  const where = '${{ github.repository }} ${{ github.ref }} ${{ github.sha }}';
  const workspace = new Workspace({ nodes: { a: {} }, outputs: { where } });
  const git = (...args) => execFileSync('git', args, { cwd: workspace.dir, encoding: 'utf8' }).trim();
  git('init', '-qb', 'topic');
  git('-c', 'user.name=t', '-c', 'user.email=t@example.com', 'commit', '-qm', 'start', '--allow-empty');
  git('remote', 'add', 'origin', 'git@example.com:acme/app.git');
  const { json } = await workspace.run();
  expect(json.graph_outputs.where).toBe(`acme/app refs/heads/topic ${git('rev-parse', 'HEAD')}`);
});

terminalTest('a terminal shows what is running and how many are done', async () => {
  const workspace = new Workspace({ nodes: { quick: { run: 'true' }, slow: { run: heldUntil('seen') } } });
  const running = onTerminal(workspace, 'run graph.yml');
  await eventually(() => /1 of 2 done, 1 running/.test(running.printed()));
  workspace.write('seen', '');
  const { code, stdout } = await running;
  expect(code).toBe(0);
  expect(stdout).toMatch(/[⠀-⣿] slow \d/);
});
