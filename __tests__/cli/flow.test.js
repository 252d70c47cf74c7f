import { isRunning } from '../../src/runners/processes.js';
import { gatedBranches, reviewLoop } from '../support/flows.js';
import { Workspace, eventually, heldUntil, traced } from '../support/workspace.js';

const held = `echo $$ > pid; ${heldUntil('go')}`;

/** Kills the run while a body is held. Resolves to what lets that body end. */
async function crash(workspace, args = []) {
  const running = workspace.cli(['run', 'graph.yml', ...args]);
  await eventually(() => workspace.has('pid') && workspace.read('pid').endsWith('\n'));
  await eventually(async () => (await workspace.cliJson(['status'])).json.status === 'running');
  running.child.kill('SIGKILL');
  await running;
  return () => {
    workspace.write('go', '');
    return eventually(() => !isRunning(Number(workspace.read('pid'))));
  };
}

test('a gate in a loop takes one decision a visit, and the count carries over suspensions', async () => {
  const workspace = new Workspace(reviewLoop(traced));
  expect((await workspace.run(['--reject', 'review', '--suspend'])).json.loops.revise.passes).toBe(2);
  expect((await workspace.cliJson(['resume', '--reject', 'review'])).code).toBe(3);
  const { code, json } = await workspace.cliJson(['resume', '--reject', 'review']);
  expect([code, json.status, workspace.trace()]).toEqual([1, 'exhausted', ['draft', 'draft', 'draft']]);
  expect((await workspace.cli(['approve', 'review'])).stderr).toMatch(/is over/);
});

test('flags for later visits stand in line, through a failure too', async () => {
  const graph = reviewLoop(traced);
  graph.loops.revise = { nodes: ['draft', 'review'], exit_when: 'loop.iteration == 3', max_iterations: 3 };
  graph.nodes.publish.run = `test -e fixed; ${traced}`;
  const workspace = new Workspace(graph);
  await workspace.run(['--suspend']);
  const flags = ['--approve', '--reject', '--approve'].flatMap((flag) => [flag, 'review']);
  const { json, stderr } = await workspace.cliJson(['resume', ...flags]);
  expect(stderr.match(/review (approved|rejected)/g)).toEqual([
    'review approved',
    'review rejected',
    'review approved',
  ]);
  expect(json.status).toBe('failed');
  expect((await workspace.cli(['resume', '--reject', 'review'])).stderr).toMatch(/already approved/);
  workspace.write('fixed', '');
  expect((await workspace.cli(['resume'])).code).toBe(0);
  expect(workspace.trace()).toEqual(['draft', 'draft', 'draft', 'publish']);
});

test('gates in branches are decided in different processes', async () => {
  const workspace = new Workspace(gatedBranches(traced, 'all'));
  expect((await workspace.run(['--suspend'])).statuses).toMatchObject({ legal: 'waiting', other: 'waiting' });
  expect((await workspace.cliJson(['resume', '--approve', 'other'])).code).toBe(3);
  expect((await workspace.cli(['approve', 'other'])).stderr).toMatch(/already approved/);
  const { json } = await workspace.cliJson(['resume', '--approve', 'legal']);
  expect([json.status, workspace.trace()]).toEqual(['succeeded', ['fork', 'ship']]);
  expect(Object.keys(json.state).sort()).toEqual(['legal_said', 'other_said', 'plan']);
});

test('after a kill, only the item that was cut off is in doubt', async () => {
  const run = `echo "$ITEM" >> trace; case $ITEM in b) until grep -q c trace; do sleep 0.02; done; ${held};; esac`;
  const send = {
    for_each: ['a', 'b', 'c'],
    max_parallel: 2,
    side_effects: ['mail'],
    env: { ITEM: '${{ item }}' },
    run,
  };
  const workspace = new Workspace({ nodes: { send } });
  const running = workspace.cli(['run', 'graph.yml']);
  await eventually(() => workspace.has('pid') && running.printed().includes('send[2] succeeded'));
  running.child.kill('SIGKILL');
  await running;
  expect((await workspace.cli(['resume'])).stderr).toMatch(/"send\[1\]" is still running/);
  workspace.write('go', '');
  await eventually(() => !isRunning(Number(workspace.read('pid'))));

  const doubted = await workspace.cli(['resume']);
  expect([doubted.code, doubted.stdout]).toEqual([3, expect.stringContaining("--retry 'send[1]'")]);
  expect((await workspace.cli(['resume', '--retry', 'send[0]'])).stderr).toMatch(/not in doubt/);
  expect((await workspace.cli(['resume', '--retry', 'send[1]'])).code).toBe(0);
  expect(workspace.trace().sort()).toEqual(['a', 'b', 'b', 'c']);
});

test('after a kill, a half-done compensation is in doubt, though it has changed the approved files', async () => {
  const undone = (name, more = '') => ({
    run: 'true',
    compensate: { run: `echo undo-${name} >> trace; ${more}` },
  });
  const nodes = {
    review: { approval: {} },
    first: { after: 'review', ...undone('first') },
    second: { after: 'first', ...undone('second', `rm plan; ${held}`) },
    third: { after: 'second', run: 'exit 1' },
    tidy: { run: traced },
  };
  const workspace = new Workspace(
    { checkpoint: { files: ['plan'] }, finally: ['tidy'], nodes },
    { plan: '1' },
  );
  const letGo = await crash(workspace, ['--approve', 'review']);
  await letGo();
  expect((await workspace.cli(['status'])).stdout).toMatch(/second:compensation +cut off/);
  const { json } = await workspace.cliJson(['resume', '--assume-done', 'second:compensation']);
  expect([json.status, workspace.trace()]).toEqual(['failed', ['undo-second', 'undo-first', 'tidy']]);
  expect((await workspace.cli(['resume'])).stderr).toMatch(/over/);
});
