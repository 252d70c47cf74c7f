import fs from 'node:fs';
import path from 'node:path';
import { root } from '../../scripts/transpile.js';
import { Workspace } from '../support/workspace.js';

/** Runs a copy of the example up to its gate, and approves. Returns the copy, a reader of what it built, and the log. */
async function approved(name) {
  const copy = new Workspace();
  fs.cpSync(path.join(root, 'examples', name), copy.path(`examples/${name}`), { recursive: true });
  const started = await copy.cliJson(['run', `examples/${name}/graph.yml`, '--suspend', '--strict']);
  expect([started.code, started.statuses.review]).toEqual([3, 'waiting']);
  expect((await copy.cli(['approve', 'review'])).code).toBe(0);
  return [copy, (file) => copy.read(`.build/${name}/${file}`), started.stderr];
}

const resume = async (copy) => (await copy.cliJson(['resume'])).json.status;

test('deploy ships the build that was approved', async () => {
  const [copy, built] = await approved('deploy');
  const site = built('site.txt');
  expect([await resume(copy), built('live.txt')]).toEqual(['succeeded', site]);
});

test('plan-apply installs again, and applies the plan that was shown', async () => {
  const [copy, built, log] = await approved('plan-apply');
  const plan = built('plan');
  expect(log).toContain(`Apply this plan to production?\n\n${plan}`);
  fs.rmSync(copy.path('.build/plan-apply/providers'));
  expect([await resume(copy), built('applied')]).toEqual(['succeeded', plan]);
});

test('release resumes a failed publish, and repeats nothing else', async () => {
  const [copy, built] = await approved('release');
  const contents = built('package.txt');
  copy.write('.build/release/outage', '');
  expect(await resume(copy)).toBe('failed');
  fs.rmSync(copy.path('.build/release/outage'));
  expect(await resume(copy)).toBe('succeeded');
  expect([built('drafts'), built('published')]).toEqual([`Notes for ${contents}`, contents]);
});

function copyOf(name) {
  const copy = new Workspace();
  fs.cpSync(path.join(root, 'examples', name), copy.path(`examples/${name}`), { recursive: true });
  return [copy, (...args) => copy.cliJson(['run', `examples/${name}/graph.yml`, '--strict', ...args])];
}

test('router takes one route, and reports', async () => {
  const { statuses } = await copyOf('router')[1]('--input', 'path=docs/guide.md');
  expect(statuses).toMatchObject({
    check_docs: 'succeeded',
    check_code: 'skipped',
    check_all: 'skipped',
    report: 'succeeded',
  });
});

test('fan-out tests each package, and adds up the results', async () => {
  const { json } = await copyOf('fan-out')[1]();
  expect(json.outputs.test).toEqual([{ passed: '3' }, { passed: '3' }, { passed: '6' }]);
  expect(json.graph_outputs).toEqual({ passed: 12 });
});

test('quorum announces once', async () => {
  const { code, json } = await copyOf('quorum')[1]();
  expect([code, json.nodes.announce.visits]).toEqual([0, 1]);
});

test('review-loop redrafts from the reason for a rejection', async () => {
  const [copy, run] = copyOf('review-loop');
  expect((await run('--suspend')).code).toBe(3);
  await copy.cli(['reject', 'review', '--reason', 'Mention the upgrade']);
  expect(await resume(copy)).toBe('suspended');
  await copy.cli(['approve', 'review']);
  expect(await resume(copy)).toBe('succeeded');
  expect(copy.read('.build/review-loop/published.txt')).toBe(
    'Release notes, draft 2 (Mention the upgrade)\n',
  );
});

test('saga keeps its steps, or undoes them newest first', async () => {
  const [copy, run] = copyOf('saga');
  const steps = () => copy.read('.build/saga/steps.txt').trimEnd().split('\n');
  const isLocked = () => fs.existsSync(copy.path('.build/saga/lock'));
  const done = ['create database', 'start service'];
  const undone = [...done, 'stop service', 'drop database', 'alert about verify'];
  expect([(await run()).code, steps(), isLocked()]).toEqual([0, done, false]);
  expect([(await run('--input', 'healthy=false')).code, steps(), isLocked()]).toEqual([1, undone, false]);
});

test('saga takes its lock again when a failed run is resumed', async () => {
  const [copy, run] = copyOf('saga');
  copy.write('.build/saga/steps.txt/in-the-way', '');
  expect((await run()).statuses).toMatchObject({ database: 'failed', unlock: 'succeeded' });
  fs.rmSync(copy.path('.build/saga/steps.txt'), { recursive: true });
  expect(await resume(copy)).toBe('succeeded');
});

test('graph-spec outvotes a check, redrafts after a rejection, and evaluates the run', async () => {
  const [copy, run] = copyOf('graph-spec');
  const { json } = await run('--input', 'topic=teh outage', '--reject', 'review', '--approve', 'review');
  expect([json.status, json.loops]).toEqual(['succeeded', { revise: { passes: 2, exited: true } }]);
  expect(json.evaluation.map(({ holds }) => holds)).toEqual([true, null]);
  expect(copy.read('.build/graph-spec/notice.txt')).toBe('A notice about teh outage\n');

  const { statuses } = await run('--input', 'topic=teh outage!', '--suspend');
  expect(statuses).toMatchObject({ report: 'succeeded', review: 'skipped', publish: 'skipped' });
});
