import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { Workflow } from '../../src/library/index.js';

const program = path.join(process.env.TEST_PROGRAMS, 'cli', 'index.js');

/** Two orders that wait at their gates, and the command line on their state folder. */
async function openShop() {
  const stateDir = fs.mkdtempSync(path.join(process.env.TEST_SCRATCH, 'shop-'));
  const calls = [];
  const note = (name) => (state) => void calls.push(`${name} ${state.get('id')}`);
  const runs = Workflow.builder()
    .approval('review')
    .function('ship', note('ship'))
    .after('review')
    .function('tidy', note('tidy'))
    .finally('tidy')
    .build()
    .durable({ stateDir });
  for (const id of ['a', 'b']) await runs.start(id, { id });
  const cli = (...words) =>
    spawnSync(process.execPath, [program, ...words, '--state-dir', stateDir], { encoding: 'utf8' });
  return { runs, calls, cli };
}

test("a command picks none of a program's runs by itself, and takes the program's id", async () => {
  const { runs, calls, cli } = await openShop();
  for (const words of [['approve', 'review'], ['cancel']])
    expect(cli(...words)).toMatchObject({ status: 2, stderr: expect.stringContaining('--run ID') });
  expect(cli('runs').stdout).toMatch(/suspended .* "a"$/m);
  expect(cli('approve', 'review', '--run', 'a').stdout).toContain('have the program call resume("a")');
  expect(cli('resume', '--run', 'a').stderr).toContain('only that program can carry it on');
  expect(cli('status', '--run', 'b').stdout).toContain('only that program can carry it on');
  expect([(await runs.resume('a')).status, (await runs.resume('b')).status]).toEqual([
    'succeeded',
    'suspended',
  ]);
  expect(calls).toEqual(['ship a', 'tidy a']);
});

test('the program finishes a cancellation that the command line began', async () => {
  const { runs, calls, cli } = await openShop();
  for (const id of ['a', 'b']) expect(cli('cancel', '--run', id).stderr).toContain('Have the program resume');
  expect(await runs.get('a')).toMatchObject({ status: 'interrupted', waiting: [] });
  expect(JSON.parse(cli('status', '--run', 'a', '--json').stdout).waiting).toEqual([]);
  expect(cli('status', '--run', 'a').stdout).toMatch(/\n\nIt will not carry on, .* cancelled by .*\n$/);
  expect((await runs.resume('a')).status).toBe('cancelled');
  await expect(runs.approve('b', 'review')).rejects.toMatchObject({ code: 'too-late' });
  expect(calls).toEqual(['tidy a', 'tidy b']);
});

test('an approval that races a cancellation either counts or is too late', async () => {
  const { runs, calls } = await openShop();
  const approving = () => runs.approve('a', 'review').catch(({ code }) => ({ status: code }));
  const [cancelled, approved] = await Promise.all([runs.cancel('a'), approving()]);
  expect(['too-late', cancelled.status]).toContain(approved.status);
  expect(calls.filter((call) => call === 'tidy a')).toHaveLength(1);
});
