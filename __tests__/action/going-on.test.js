// `fail_fast: false` while a gate waits on GitHub.
import { fakeGitHub } from '../support/github/index.js';
import { Workspace } from '../support/workspace.js';
import { DurableJob, effect, ends, graphOf, noted } from './attempts.js';

const gated = { review: { approval: {} }, deploy: { after: 'review', ...effect() } };
const goingOn = (nodes, rest) => graphOf({ ...gated, ...nodes }, { fail_fast: false, ...rest });

let hub;
beforeEach(async () => (hub = await fakeGitHub()));

test('a failure is told to the approver, stands through a suspension, and alone is repeated', async () => {
  const lint = { run: `${noted}; echo STACK=one >> "$GITHUB_ENV"; test -e "$OUTSIDE/fixed"` };
  const tidy = { run: 'echo "tidy-$STACK" >> "$OUTSIDE/trace"' };
  const job = new DurableJob(hub, goingOn({ lint, tidy }, { finally: 'tidy' }));
  const { summary, messages } = await ends(job.attempt(), 'suspended');
  for (const text of [hub.ours()[0].body, summary, messages('error')[0]])
    expect(text).toMatch(/Already gone wrong:.*lint.* failed.* end unsuccessfully/);
  expect(messages('error')[1]).toBe('"lint" failed: exited with code 1');

  hub.say('alice', '/approve review');
  await ends(job.rerun(), 'failed');
  job.outside.write('fixed', '');
  await ends(job.rerun(), 'succeeded');
  expect(job.trace()).toEqual(['lint', 'deploy', 'tidy-one', 'lint', 'tidy-one']);
});

test('a request that is already posted tells of a later rejection', async () => {
  const job = new DurableJob(
    hub,
    goingOn({ other: { approval: {} }, ship: { after: 'other', ...effect() } }),
  );
  const attempt = job.attempt({ 'suspend-after': '1h' });
  await hub.until(() => hub.ours().length === 2);
  expect(JSON.stringify(hub.ours())).not.toContain('gone wrong');
  hub.say('alice', '/reject other');
  await hub.until(() => hub.ours().some(({ body }) => /gone wrong:.*other.* was rejected/.test(body)));
  hub.say('alice', '/approve review');
  await ends(attempt, 'rejected');
  expect(job.trace()).toEqual(['deploy']);
});

test('a cancellation after a rejection leaves the compensations to a re-run', async () => {
  const stage = { ...effect(), compensate: { run: 'echo undo >> "$OUTSIDE/trace"' } };
  const job = new DurableJob(hub, goingOn({ stage, other: { after: 'stage', approval: {} } }));
  const attempt = job.attempt({ 'suspend-after': '1h' });
  await hub.until(() => hub.ours().length === 2);
  hub.say('alice', '/reject other');
  await hub.until(() => hub.ours().some(({ body }) => body.includes('gone wrong')));
  attempt.child.kill('SIGINT');
  await ends(attempt, 'rejected');
  await ends(job.rerun(), 'rejected');
  expect(job.trace()).toEqual(['stage', 'undo']);
});

test('the command line shows a failure with the waiting request', async () => {
  const workspace = new Workspace({ fail_fast: false, nodes: { ...gated, lint: { run: 'exit 1' } } });
  const { printed } = await workspace.cli(['run', 'graph.yml', '--suspend']);
  expect(printed).toContain('── review ──\nAlready gone wrong: "lint" failed.');
});
