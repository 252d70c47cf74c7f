import fs from 'node:fs';
import { GitStore } from '../../src/checkpoint/git/git-store.js';
import { RunRecord } from '../../src/engine/record.js';
import { runAction } from '../support/action.js';
import { fakeGitHub } from '../support/github/index.js';
import { Workspace } from '../support/workspace.js';
import { DurableJob, effect, ends, graphOf, key } from './attempts.js';

const deploy = effect('echo "$TARGET" >> "$OUTSIDE/trace"');
const ungated = graphOf({ deploy });
const gated = graphOf({ review: { approval: {} }, deploy: { after: 'review', ...deploy } });
const called = { INPUT_JOB_WORKFLOW: 'acme/app/.github/workflows/deploy.yml@refs/heads/main' };
/** Enterprise Server has no `job.workflow_ref`. */
const unsaid = { INPUT_JOB_WORKFLOW: '' };

let hub;
beforeEach(async () => (hub = await fakeGitHub()));

/** A workflow run with these jobs. `as` plays the job of one caller in the latest attempt. */
function workflow(graph, jobs = ['staging / deploy', 'production / deploy']) {
  hub.run.attempts[0].jobs = jobs.map((name) => ({ id: hub.nextId(), name, conclusion: null }));
  const job = new DurableJob(hub, graph);
  const as = (caller, inputs, env = called) =>
    job.attempt(inputs, { env: { TARGET: caller, RUNNER_NAME: `runner ${caller} / deploy`, ...env } });
  return Object.assign(job, { as });
}

function rerun(job) {
  hub.finish();
  hub.rerun({ job });
}

async function refusal(attempt) {
  return (await ends(attempt, 'refused')).messages('error').join();
}

/** Rewrites the checkpoint as a release wrote it that did not record which use it belongs to. */
async function forgetUse(job) {
  const { dir } = new Workspace();
  const place = { key, remote: job.remote, serverUrl: hub.url, workspace: dir, temp: dir, note() {} };
  const graph = { nodes: new Map(), loops: [], checkpointExclude: [] };
  const run = { graph, workflowRun: '55', job: 'graph', graphPath: 'graph.yml', name: 'release' };
  rerun();
  const store = await GitStore.open({ ...place, ...run, attempt: hub.run.attempts.length });
  const [{ use, ...start }, ...rest] = store.events;
  expect(use).toBeDefined();
  const events = [start, ...rest];
  store.startOver();
  store.append(events);
  await store.save({ record: RunRecord.of(events), patterns: [], pinned: [] });
  await store.close();
}

describe('callers of a reusable workflow', () => {
  test('each has its own checkpoint, request and status, side by side', async () => {
    const job = workflow(gated, ['staging / deploy', 'Ship (eu, 2) / deploy']);
    await Promise.all([
      ends(job.as('staging'), 'suspended'),
      ends(job.as('Ship (eu, 2)', {}, unsaid), 'suspended'),
    ]);
    const names = job.requests().map(({ request }) => request.name);
    expect(names.sort()).toEqual(['release-Ship-eu-2', 'release-staging']);

    hub.say('alice', '/approve release-staging/review');
    rerun();
    await ends(job.as('staging'), 'succeeded');
    await ends(job.as('Ship (eu, 2)', {}, unsaid), 'suspended');
    expect(job.trace()).toEqual(['staging']);
    expect(Object.fromEntries(hub.statuses.map(({ context, state }) => [context, state]))).toEqual({
      'graphgate/release-staging': 'success',
      'graphgate/release-Ship-eu-2': 'pending',
    });
  });

  test('one that first runs in a later attempt does its own work, and only its own result is replayed', async () => {
    const job = workflow(ungated);
    await ends(job.as('staging'), 'succeeded');
    rerun();
    await ends(job.as('production'), 'succeeded');
    await ends(job.as('staging'), 'succeeded');
    expect(job.trace()).toEqual(['staging', 'production']);
  });

  test.each(['read', 'none'])(
    'a shared name is refused in a re-run too, with actions: %s',
    async (actions) => {
      hub.tokenHas({ actions });
      const job = workflow(ungated);
      await ends(job.as('staging', { name: 'ship' }), 'succeeded');
      expect(await refusal(job.as('production', { name: 'ship' }))).toContain('"name"');
      rerun('production / deploy');
      expect(await refusal(job.as('production', { name: 'ship' }))).toContain('"name"');
      expect(job.trace()).toEqual(['staging']);
    },
  );

  test('those that cannot be told apart need a name, even without a key', async () => {
    const job = workflow(gated, ['ship / deploy', 'ship / deploy']);
    const env = { ...unsaid, INPUT_JOB_ID: String(hub.run.attempts[0].jobs[1].id) };
    expect(await refusal(job.as('ship', {}, env))).toMatch(/more than one job[^]*"name"/);
    hub.tokenHas({ actions: 'none' });
    expect(await refusal(job.as('ship', { 'checkpoint-key': '' }))).toMatch(/actions: read[^]*"name"/);
    await ends(job.as('ship', { name: 'eu' }), 'suspended');
    hub.say('alice', '/approve eu/review');
    rerun();
    await ends(job.as('ship', { name: 'eu' }), 'succeeded');
  });

  test('a job that can learn nothing about itself resumes, but replays no result', async () => {
    hub.tokenHas({ actions: 'none' });
    const job = workflow(gated);
    await ends(job.as('staging', {}, unsaid), 'suspended');
    hub.say('alice', '/approve review');
    rerun();
    await ends(job.as('staging', {}, unsaid), 'succeeded');
    rerun();
    expect(await refusal(job.as('production', {}, unsaid))).toContain('"name"');
  });

  test('a checkpoint that names no caller goes to the job that posted its request', async () => {
    const job = workflow(gated);
    await ends(job.as('staging', {}, {}), 'suspended');
    await forgetUse(job);
    hub.say('alice', '/approve release/review');
    rerun();
    await ends(job.as('production'), 'suspended');
    await ends(job.as('staging'), 'succeeded');
    expect(job.trace()).toEqual(['staging']);
    expect(job.requests().map(({ request }) => request.name)).toEqual(['release', 'release-production']);
  });

  test.each([
    ['succeeded', ['staging / deploy', 'lint']],
    ['refused', ['staging / deploy', 'production / deploy']],
  ])('one that has no request either ends %s among %j', async (status, jobs) => {
    const job = workflow(ungated, jobs);
    await ends(job.as('staging', {}, {}), 'succeeded');
    await forgetUse(job);
    rerun();
    await ends(job.as('staging'), status);
    expect(job.trace()).toEqual(['staging']);
  });
});

describe('a plain job', () => {
  test('keeps its name, even if it is called like a reusable one', async () => {
    const job = workflow(gated, ['build / deploy']);
    await ends(job.as('build', {}, {}), 'suspended');
    expect(hub.statuses.at(-1).context).toBe('graphgate/release');
  });

  test('never gives a result to another step or leg, or to two uses in one attempt', async () => {
    const job = new DurableJob(hub, ungated);
    const use = (step, leg) =>
      job.attempt({ name: 'ship', matrix: JSON.stringify({ leg }) }, { env: { GITHUB_ACTION: step } });
    await ends(use('first', 'eu'), 'succeeded');
    expect(await refusal(use('first', 'eu'))).toContain('"name"');
    rerun();
    expect(await refusal(use('second', 'eu'))).toContain('"name"');
    expect(await refusal(use('first', 'us'))).toContain('"name"');
    await ends(use('first', 'eu'), 'succeeded');
    expect(await refusal(use('first', 'eu'))).toContain('"name"');
  });
});

test('fail-fast is refused only where a new run could suspend beside other legs', async () => {
  const leg = (strategy) => ({ matrix: '{"region":"eu"}', strategy: JSON.stringify(strategy) });
  const failFast = leg({ 'fail-fast': true, 'job-total': 2 });
  const job = new DurableJob(hub, gated);
  expect(await refusal(job.attempt(failFast))).toContain('\n  fail-fast: false');
  expect(hub.ours()).toEqual([]);
  await ends(job.attempt(leg({ 'fail-fast': false, 'job-total': 2 })), 'suspended');
  hub.say('alice', '/approve release-eu/review');
  await ends(job.rerun(failFast), 'succeeded');
  await ends(new DurableJob(hub, ungated).attempt(failFast), 'succeeded');
});

test('without a key, idempotency keys last over re-runs and differ between uses, with no API call', async () => {
  const workspace = new Workspace({
    inputs: { target: { type: 'string', default: '' } },
    nodes: { deploy: effect('echo "key=$GRAPHGATE_IDEMPOTENCY_KEY" >> "$GITHUB_OUTPUT"') },
  });
  const keyOf = async (inputs, env, { sameRunner } = {}) => {
    if (!sameRunner) fs.rmSync(`${workspace.dir}-temp`, { recursive: true, force: true });
    const attempt = runAction(workspace, inputs, { env: { GITHUB_API_URL: hub.url, ...env } });
    return JSON.parse((await ends(attempt, 'succeeded')).outputs.outputs).deploy.key;
  };
  const first = await keyOf();
  const keys = [first, await keyOf({}, {}, { sameRunner: true })];
  expect(await keyOf({}, { GITHUB_RUN_ATTEMPT: '2' })).toBe(first);
  for (const use of [
    [{}, { GITHUB_RUN_ID: '56' }],
    [{}, { GITHUB_JOB: 'other' }],
    [{ matrix: '{"region":"eu"}' }],
    [{}, called],
    [{}, called],
    [{ inputs: 'target: staging' }, unsaid],
    [{ inputs: 'target: production' }, unsaid],
  ])
    keys.push(await keyOf(...use));
  expect(new Set(keys).size).toBe(keys.length);
  expect(hub.requests).toEqual([]);
});
