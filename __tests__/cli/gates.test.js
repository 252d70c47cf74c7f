import { execSync } from 'node:child_process';
import { onTerminal, terminalTest } from '../support/terminal.js';
import { Workspace, eventually, heldUntil, traced } from '../support/workspace.js';

const gated = (approval = {}, build = traced) => ({
  nodes: {
    build: { run: build },
    review: { after: 'build', approval },
    deploy: {
      after: 'review',
      env: { WHERE: '${{ nodes.review.outputs.fields.region }}' },
      run: 'echo "deploy $WHERE" >> trace',
    },
  },
});
const fields = { region: { enum: ['eu', 'us'] } };

test.each([
  [[], /nobody can decide "review".*--approve review/],
  [['--approve', 'reveiw'], /no gate "reveiw".*review/],
  [['--approve', 'review'], /region.*--field/],
  [['--approve', 'review', '--field', 'region=mars'], /region/],
  [['--reject', 'review', '--field', 'region=eu'], /no gate given to --approve has the field "region"/],
])('%j is refused before anything runs', async (args, message) => {
  const workspace = new Workspace(gated({ fields }));
  const { code, stderr } = await workspace.run(args);
  expect([code, workspace.trace()]).toEqual([2, []]);
  expect(stderr).toMatch(message);
});

test('--approve opens a gate named in any case, with its fields', async () => {
  const workspace = new Workspace(gated({ fields }));
  const { code } = await workspace.run(['--approve', 'Review', '--field', 'region=eu']);
  expect([code, workspace.trace()]).toEqual([0, ['build', 'deploy eu']]);
});

test('flags for one gate are used in order', async () => {
  const { code, json } = await new Workspace(gated()).run(['--reject', 'review', '--approve', 'review']);
  expect([code, json.status]).toEqual([1, 'rejected']);
});

test('--suspend stops with exit code 3', async () => {
  const { code, statuses } = await new Workspace(gated()).run(['--suspend']);
  expect([code, statuses]).toEqual([3, { build: 'succeeded', review: 'waiting', deploy: 'pending' }]);
});

terminalTest('the prompt shows the request, ignores what was typed ahead, and asks for fields', async () => {
  const approval = { message: 'Ship it?', show: 'key is ${{ env.API_KEY }}', files: 'out', fields };
  const build = `mkdir -p out/deep; echo 1 > out/deep/.plan; echo 2 > out/a; touch up; ${heldUntil('go')}`;
  const workspace = new Workspace(gated(approval, build));
  const running = onTerminal(workspace, 'run graph.yml', { API_KEY: 'canary-key-1' });
  await eventually(() => workspace.has('up'));
  running.type('n\n');
  await eventually(() => /n\r\n/.test(running.printed()));
  workspace.write('go', '');
  for (const [question, keys] of [
    ['Approve "review"?', 'Y\n'],
    ['region (', 'mars\n'],
    [/mars[^]*region \(/, 'us\n'],
  ]) {
    await eventually(() =>
      typeof question === 'string' ? running.printed().includes(question) : question.test(running.printed()),
    );
    running.type(keys);
  }
  const { code, stdout } = await running;
  expect([code, workspace.trace()]).toEqual([0, ['deploy us']]);
  const digest = execSync('sha256sum out/a out/deep/.plan | sha256sum', { cwd: workspace.dir })
    .toString()
    .slice(0, 64);
  expect(stdout).toMatch(new RegExp(`Ship it\\?[^]*key is \\*\\*\\*[^]*2 files, SHA-256 ${digest}`));
});

terminalTest.each([
  ['later\n', 3],
  ['\x04', 3],
  ['\x03', 130],
])('%j at the prompt exits %d', async (keys, exit) => {
  const workspace = new Workspace(gated());
  const running = onTerminal(workspace, 'run graph.yml');
  await eventually(() => running.printed().includes('Approve "review"?'));
  running.type(keys);
  expect([(await running).code, workspace.trace()]).toEqual([exit, ['build']]);
});

terminalTest('the prompt hides a secret that tidying its text would alter or join', async () => {
  const show = '${{ env.API_KEY }}, then canary-\x1b[1mtoken-2';
  const workspace = new Workspace(gated({ show }));
  const secrets = { API_KEY: 'canary\x07key-1', API_TOKEN: 'canary-token-2' };
  const running = onTerminal(workspace, 'run graph.yml', secrets);
  await eventually(() => running.printed().includes('Approve "review"?'));
  running.type('n\n\n');
  const { stdout } = await running;
  expect(stdout).toContain('***, then ***');
  expect(stdout).not.toContain('canary');
});

terminalTest('a pinned file that changes during the wait fails the run', async () => {
  const workspace = new Workspace(gated({ files: '*.plan' }), { 'prod.plan': 'one' });
  const running = onTerminal(workspace, 'run graph.yml');
  await eventually(() => running.printed().includes('Approve "review"?'));
  workspace.write('prod.plan', 'two');
  running.type('y\n');
  const { code, stdout } = await running;
  expect([code, workspace.trace()]).toEqual([1, ['build']]);
  expect(stdout).toMatch(/"prod.plan" changed/);
});
