import { fakeGitHub } from '../support/github/index.js';
import { DurableJob, effect, ends, graphOf, key, noted } from './attempts.js';

const release = (deploy = noted, review = {}) =>
  graphOf(
    {
      init: { setup: true, run: noted },
      plan: {
        after: 'init',
        run: `${noted}; echo planned > plan; echo "id=$RANDOM" >> "$GITHUB_OUTPUT"; env`,
      },
      review: { after: 'plan', approval: {}, ...review },
      deploy: { after: 'review', ...effect(`grep -q planned plan; ${deploy}`) },
    },
    { checkpoint: { files: ['plan'] } },
  );
const failsOnce = `${noted}; echo "$GRAPHGATE_IDEMPOTENCY_KEY" >> "$OUTSIDE/keys"; [ -e "$OUTSIDE/fixed" ]`;

let hub;
beforeEach(async () => (hub = await fakeGitHub()));

async function suspended(graph = release(), event = 'onPullRequest') {
  const job = await DurableJob[event](hub, graph);
  return Object.assign(job, { first: await ends(job.attempt(), 'suspended') });
}

test('a suspended run carries on, and one that succeeded gives the same outputs', async () => {
  const job = await suspended(release(noted, { timeout: '90d' }));
  const { first } = job;
  expect(first.messages('error')).toEqual([expect.stringContaining('waiting for approval at "review"')]);
  expect(first.messages('add-mask')).toContain(key);
  expect(first.printed).not.toContain('INPUT_CHECKPOINT');
  expect([first.outputs.waiting, hub.statuses.at(-1).state]).toEqual(['["review"]', 'pending']);
  expect(job.requests()).toMatchObject([{ jobName: 'graph', request: { state: 'suspended' } }]);
  expect(job.requests()[0].request.expiresAt).toBeLessThan(hub.run.createdAt + 30 * 86_400_000);

  hub.say('alice', '/approve review');
  hub.advance(5000);
  const second = await ends(job.rerun(), 'succeeded');
  expect(second.outputs['run-id']).toBe(first.outputs['run-id']);
  expect([job.states(), hub.statuses.at(-1).state]).toEqual([['approved'], 'success']);

  const third = await ends(job.rerun(), 'succeeded');
  expect({ ...third.outputs, journal: '' }).toEqual({ ...second.outputs, journal: '' });
  expect(job.trace()).toEqual(['init', 'plan', 'init', 'deploy']);
});

test('a failed run keeps its approval, its idempotency key and its issue', async () => {
  const graph = release(failsOnce);
  graph.nodes.announce = { after: 'deploy', approval: {} };
  const job = await suspended(graph, 'onPush');
  const [issue] = hub.issues;
  hub.say('alice', '/approve review', { thread: issue.number });
  expect((await ends(job.rerun(), 'failed')).summary).toContain('carries on from its checkpoint');
  job.outside.write('fixed', '');
  await ends(job.rerun(), 'suspended');
  expect([hub.issues.length, issue.state, job.states()]).toEqual([1, 'open', ['approved', 'suspended']]);
  hub.say('alice', '/approve announce', { thread: issue.number });
  await ends(job.rerun(), 'succeeded');
  expect(issue.state).toBe('closed');
  expect(job.outside.read('keys')).toMatch(/^(.+\n)\1$/);
});

test('a rejected run starts over, and needs new decisions', async () => {
  const job = await suspended();
  hub.say('alice', '/reject review');
  await ends(job.rerun(), 'rejected');
  hub.say('bob', '/approve review');
  hub.advance(5000);
  const again = await ends(job.rerun(), 'suspended');
  expect(again.outputs['run-id']).not.toBe(job.first.outputs['run-id']);
  expect(job.states()).toEqual(['rejected', 'suspended']);
  hub.say('bob', '/approve review');
  hub.advance(5000);
  await ends(job.rerun(), 'succeeded');
  expect(job.trace().filter((node) => node !== 'init')).toEqual(['plan', 'plan', 'deploy']);
});

test('a lost checkpoint is refused once', async () => {
  const job = await suspended();
  job.emptyRemote();
  expect((await ends(job.rerun(), 'refused')).messages('error')[0]).toContain('has a checkpoint');
  expect([job.states(), job.trace()]).toEqual([['withdrawn'], ['init', 'plan']]);
  await ends(job.rerun(), 'suspended');
  expect(job.states()).toEqual(['withdrawn', 'suspended']);
});

test('a wrong key, another graph or commit, and a missing remote are refused, and spoil nothing', async () => {
  const job = await suspended();
  hub.say('alice', '/approve review');
  const refusal = async (...given) => (await ends(job.rerun(...given), 'refused')).messages('error')[0];
  expect(await refusal({ 'checkpoint-key': key.toLowerCase() })).toMatch(/key/);
  expect(await refusal({}, { graph: release('true') })).toMatch(/graph/);
  expect(await refusal({}, { env: { GITHUB_SHA: 'ab'.repeat(20) } })).toMatch(/commit/);
  const bringBack = job.loseRemote();
  expect(await refusal()).toMatch(/remote/);
  bringBack();
  expect([job.trace(), job.states()]).toEqual([['init', 'plan'], ['suspended']]);
  await ends(job.rerun(), 'succeeded');
});

test.each([
  ['superseded', 'onPullRequest', () => hub.push('9'.repeat(40))],
  ['superseded', 'onComment', () => hub.push('9'.repeat(40))],
  ['cancelled', 'onPullRequest', () => hub.close()],
  ['cancelled', 'onPush', () => hub.close(hub.issues[0].number)],
])('a resume ends %s %s before anything runs', async (status, event, change) => {
  const job = await suspended(release(), event);
  hub.say('alice', '/approve review', { thread: hub.ours()[0].thread });
  change();
  await ends(job.rerun(), status);
  expect([job.trace(), hub.statuses.at(-1).state]).toEqual([['init', 'plan'], 'error']);
  expect(job.states()).toEqual([status === 'cancelled' ? 'withdrawn' : status]);
});

test('of two runners, one resumes and the other is refused', async () => {
  const job = await suspended();
  hub.say('alice', '/approve review');
  const results = await Promise.all([job.rerun(), job.attempt()]);
  expect(results.map(({ outputs }) => outputs.status).sort()).toEqual(['refused', 'succeeded']);
  expect(job.trace()).toEqual(['init', 'plan', 'init', 'deploy']);
  expect(hub.statuses.filter(({ state }) => state !== 'pending')).toMatchObject([{ state: 'success' }]);
});

test('a key needs no checkpoint.files', async () => {
  const job = new DurableJob(hub, { ...release(), checkpoint: undefined });
  await ends(job.attempt(), 'suspended');
});
