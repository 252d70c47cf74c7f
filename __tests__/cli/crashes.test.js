import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { isRunning } from '../../src/runners/processes.js';
import { onTerminal, terminalTest } from '../support/terminal.js';
import { Workspace, eventually, heldUntil, programPath, traced } from '../support/workspace.js';

const held = `${traced}; echo $$ > "$GRAPHGATE_NODE.pid"; ${heldUntil('go')}`;
const pidOf = (workspace, id) => workspace.has(`${id}.pid`) && Number(workspace.read(`${id}.pid`));

async function crash(workspace, ids, args = []) {
  const running = workspace.cli(['run', 'graph.yml', ...args]);
  await eventually(() => ids.every((id) => pidOf(workspace, id)));
  const { json } = await workspace.cliJson(['status']);
  expect(json.status).toBe('running');
  running.child.kill('SIGKILL');
  await running;
}

async function letGo(workspace, ids) {
  workspace.write('go', '');
  await eventually(() => ids.every((id) => !isRunning(pidOf(workspace, id))));
}

test('after a kill, plain and idempotent nodes run again, and other side effects wait for a person', async () => {
  const effect = { side_effects: ['payment'], run: held };
  const ids = ['plain', 'safe', 'pay', 'mail'];
  const workspace = new Workspace({
    concurrency: 4,
    nodes: { plain: { run: held }, safe: { ...effect, idempotent: true }, pay: effect, mail: effect },
  });
  await crash(workspace, ids);
  expect((await workspace.cli(['status'])).stdout).toMatch(/crashed[^]*resume --assume-done pay/);
  const early = await workspace.cli(['resume']);
  expect([early.code, early.stderr]).toEqual([2, expect.stringContaining(String(pidOf(workspace, 'pay')))]);
  await letGo(workspace, ids);

  const wrong = await workspace.cli(['resume', '--retry', 'plain']);
  expect([wrong.code, wrong.stderr]).toEqual([2, expect.stringMatching(/"plain" is not in doubt/)]);
  const { code, statuses } = await workspace.cliJson(['resume', '--retry', 'mail']);
  expect([code, statuses]).toEqual([
    3,
    { plain: 'succeeded', safe: 'succeeded', pay: 'in_doubt', mail: 'succeeded' },
  ]);
  expect((await workspace.cli(['resume', '--assume-done', 'pay'])).code).toBe(0);
  expect(workspace.trace().sort()).toEqual(['mail', 'mail', 'pay', 'plain', 'plain', 'safe', 'safe']);
});

test('after a side effect is cut off, only pinned files are checked, and none if no effect is left', async () => {
  const nodes = {
    review: { approval: { files: 'plan' } },
    apply: { after: 'review', run: `echo 2 > state; ${held}` },
  };
  const workspace = new Workspace(
    { checkpoint: { files: ['plan', 'state'] }, nodes },
    { plan: '1', state: '1' },
  );
  await crash(workspace, ['apply'], ['--approve', 'review']);
  await letGo(workspace, ['apply']);
  workspace.write('plan', '2');
  expect((await workspace.cli(['resume', '--retry', 'apply'])).stderr).toMatch(/resumed: "plan" changed/);
  expect((await workspace.cli(['resume', '--assume-done', 'apply'])).code).toBe(0);
  expect(workspace.trace()).toEqual(['apply']);
});

test('a crash does not let a later side effect run on other files than were approved', async () => {
  const nodes = {
    review: { approval: { files: 'plan' } },
    backup: { after: 'review', run: held },
    watch: { run: held },
    apply: { after: 'backup', run: traced },
  };
  const workspace = new Workspace({ nodes }, { plan: '1' });
  await crash(workspace, ['backup', 'watch'], ['--approve', 'review']);
  await letGo(workspace, ['backup', 'watch']);
  const resume = ['resume', '--assume-done', 'backup'];
  workspace.write('plan', '2');
  expect((await workspace.cli(resume)).stderr).toMatch(/resumed: "plan" changed/);
  expect(workspace.trace()).not.toContain('apply');
  workspace.write('plan', '1');
  expect((await workspace.cli(resume)).code).toBe(0);
});

const gated = (deploy) => ({ nodes: { review: { approval: {} }, deploy: { after: 'review', run: deploy } } });

terminalTest('a run that is killed at its prompt can be approved and resumed', async () => {
  const workspace = new Workspace(gated(traced));
  const running = onTerminal(workspace, 'run graph.yml');
  await eventually(() => running.printed().includes('Approve "review"?'));
  const [, pid] = /as process (\d+)/.exec((await workspace.cli(['status'])).stdout);
  process.kill(Number(pid), 'SIGKILL');
  await running;
  const { code } = await workspace.cli(['resume', '--approve', 'review']);
  expect([code, workspace.trace()]).toEqual([0, ['deploy']]);
});

test('of two resumes at once, one is refused; a torn line stops neither', async () => {
  const workspace = new Workspace(gated(held));
  const { json } = await workspace.run(['--suspend']);
  fs.appendFileSync(workspace.path(`.graphgate/runs/${json.run_id}/journal.jsonl`), '{"type":"gate_dec');
  const both = [1, 2].map(() => workspace.cli(['resume', '--approve', 'review']));
  expect((await Promise.race(both)).stderr).toMatch(/held by process/);
  workspace.write('go', '');
  expect((await Promise.all(both)).map(({ code }) => code).sort()).toEqual([0, 2]);
  expect(workspace.trace()).toEqual(['deploy']);
  expect((await workspace.cliJson(['status'])).json.status).toBe('succeeded');
});

const canMount = spawnSync('unshare', ['-rm', 'true']).status === 0;

(canMount ? test : test.skip).each([
  ['size=64k', 1, /disk is full/],
  ['ro', 2, /read-only/],
])(
  'a disk mounted with %s is named as the cause, and the side effect does not start',
  async (mount, exit, cause) => {
    const workspace = new Workspace({
      nodes: {
        fill: { run: 'head -c 100000 /dev/zero > disk/filler || true; seq 3000' },
        pay: { after: 'fill', side_effects: ['payment'], run: traced },
      },
    });
    const script = `mkdir disk && mount -t tmpfs -o ${mount} tmpfs disk && exec "$@"`;
    const cli = [process.execPath, programPath('cli'), 'run', 'graph.yml', '--state-dir', 'disk'];
    const { code, stderr } = await workspace.spawn('unshare', ['-rm', 'sh', '-c', script, 'sh', ...cli]);
    expect([code, workspace.trace(), stderr]).toEqual([exit, [], expect.stringMatching(cause)]);
  },
);
