import fs from 'node:fs';
import { runAction } from '../support/action.js';
import { noted, playedWorkflow } from '../support/jobs.js';
import { Workspace } from '../support/workspace.js';

const sweep = 'graphgate-wake-schedule.yml';
const effect = (run = noted) => ({ run, side_effects: ['deploy'] });

/** The build makes what $OUTSIDE/source holds. `login` stands for the first thing that uses the deploy's secrets. */
const release = (nodes = {}, jobs = {}) => ({
  jobs: { build: { files: ['app'] }, review: {}, deploy: {}, ...jobs },
  nodes: {
    build: { job: 'build', run: 'cat "$OUTSIDE/source" > app' },
    review: { job: 'review', after: 'build', approval: {} },
    login: { job: 'deploy', after: 'review', setup: true, run: noted },
    deploy: { job: 'deploy', after: 'login', ...effect('echo "deploy-$(cat app)" >> "$OUTSIDE/trace"') },
    ...nodes,
  },
});

async function start(graph = release(), options) {
  const flow = await playedWorkflow(graph, options);
  setSource(flow, 'v1');
  return flow;
}

const setSource = (flow, text) => fs.writeFileSync(flow.outside.path('source'), text);

const requests = ({ hub }) =>
  hub.ours().flatMap(({ body }) => {
    const marker = JSON.parse(Buffer.from(/^<!-- graphgate:(\S+)/.exec(body)[1], 'base64'));
    return marker.kind === 'request' ? [marker.request] : [];
  });
const states = (flow) => requests(flow).map(({ state }) => state);

/** Plays up to the end of the gate's job, which finds its approval already written. */
async function approved(graph, options) {
  const flow = await start(graph, options);
  flow.hub.say('alice', '/approve review');
  await flow.play({ only: ['build', 'review'] });
  flow.expectStatuses({ build: 'succeeded', review: 'succeeded' });
  return flow;
}

async function expectRefusal(flow, text, overrides) {
  const before = flow.trace();
  const { code, messages, workspace } = await flow.runStep('deploy', undefined, overrides);
  expect(messages('error').join()).toMatch(text);
  expect([code, flow.trace()]).toEqual([1, before]);
  return workspace;
}

/** Returns the overrides for a job whose clock is ahead. */
function daysLater({ outside }, days) {
  const file = outside.path('later.cjs');
  fs.writeFileSync(file, `const { now } = Date; Date.now = () => now() + ${days} * 86400000;`);
  return { env: { NODE_OPTIONS: `--require ${file}` } };
}

const wake = ({ hub }, comment) =>
  runAction(new Workspace(), { command: 'wake', graph: '' }, hub.onComment(comment));

describe('a job behind a gate', () => {
  test('refuses after a push, a withdrawal or a rejection, with a token that only reads', async () => {
    const flow = await approved();
    const { hub } = flow;
    const { head } = hub.threads.get(7);
    hub.readOnlyToken();

    hub.push('ab'.repeat(20));
    const workspace = await expectRefusal(flow, /head moved/);
    expect(fs.existsSync(workspace.path('app'))).toBe(false);
    hub.push(head);
    const withdrawal = hub.say('alice', '/approve review cancel');
    await expectRefusal(flow, /approval was withdrawn/);
    hub.deleteComment(withdrawal);
    hub.say('alice', '/reject review not today');
    await expectRefusal(flow, /"review" was rejected by alice/);
    hub.deleteComment(hub.comments.at(-1));
    await flow.play({ only: ['deploy'] });
    expect(flow.trace()).toEqual(['login', 'deploy-v1']);
  });

  test('refuses a build that its receipt does not name', async () => {
    const { build } = release().nodes;
    const install = { setup: true, run: noted };
    const flow = await approved(release({ install, build: { ...build, after: 'install' } }));
    // The gate's job has not run it.
    expect(flow.trace()).toEqual(['install']);
    setSource(flow, 'v2');
    await flow.runJob('build');
    await expectRefusal(flow, /"build" has handed on other files than those approved at "review"/);
  });

  test('is stopped before its effect by a rejection that comes while it runs', async () => {
    const login = `${noted}; until [ -e "$OUTSIDE/go" ]; do sleep 0.05; done`;
    const flow = await approved(
      release({ login: { job: 'deploy', after: 'review', setup: true, run: login } }),
    );
    const playing = flow.play();
    while (flow.trace().length === 0 && !flow.needs.deploy) await new Promise((done) => setTimeout(done, 20));
    flow.hub.say('alice', '/reject review');
    fs.writeFileSync(flow.outside.path('go'), '');
    await playing;
    flow.expectStatuses({ build: 'succeeded', review: 'succeeded', deploy: 'rejected', result: 'rejected' });
    expect([flow.trace(), states(flow)]).toEqual([['login'], ['rejected']]);
  });

  test('refuses an expired approval, and a re-run of the gate asks again', async () => {
    const flow = await approved();
    const overrides = daysLater(flow, 10);
    await expectRefusal(flow, /the approval of "review" expired/, overrides);
    await flow.rerun('review', { only: ['review'], overrides: { review: overrides } });
    expect([flow.needs.review.outputs.approved, states(flow)]).toEqual(['false', ['withdrawn', 'suspended']]);
  });

  test('asks nobody once the approval before it has expired, but goes on if it had asked in time', async () => {
    const nodes = {
      review: { job: 'review', approval: {}, timeout: '1d' },
      live: { job: 'live', after: 'review', approval: {} },
      deploy: { job: 'deploy', after: 'live', ...effect() },
    };
    const flow = await start({ jobs: { review: {}, live: {}, deploy: {} }, nodes });
    flow.hub.say('alice', '/approve review');
    await flow.play({ only: ['review'] });
    const late = daysLater(flow, 2);
    const { outputs, messages } = await flow.runStep('live', undefined, late);
    expect([outputs.status, states(flow)]).toEqual(['refused', ['approved']]);
    expect(messages('error').join()).toMatch(/approval of "review" expired.*Re-run the job "review"/);

    await flow.rerun('live', { only: ['live'] });
    flow.hub.say('alice', '/approve live');
    await flow.rerun('live', { only: ['live', 'deploy'], overrides: { live: late, deploy: late } });
    expect(flow.trace()).toEqual(['deploy']);
  });

  test('goes on after the expiry of a gate that a later one of the same job has followed', async () => {
    const nodes = {
      review: { job: 'gates', approval: {}, timeout: '1d' },
      live: { job: 'gates', after: 'review', approval: {} },
      deploy: { job: 'deploy', after: 'live', ...effect() },
    };
    const flow = await start({ jobs: { gates: {}, deploy: {} }, nodes });
    flow.hub.say('alice', '/approve review');
    await flow.play({ only: ['gates'] });
    flow.hub.say('alice', '/approve live');
    const late = daysLater(flow, 2);
    await flow.rerun('gates', { only: ['gates', 'deploy'], overrides: { gates: late, deploy: late } });
    flow.expectStatuses({ gates: 'succeeded', deploy: 'succeeded' });
    expect(flow.trace()).toEqual(['deploy']);
  });

  test('refuses after the expiry of its gate, although a later one that guards other work is approved', async () => {
    const nodes = {
      review: { job: 'gates', approval: {}, timeout: '1d' },
      live: { job: 'gates', after: 'review', approval: {} },
      deploy: { job: 'deploy', after: 'review', ...effect() },
    };
    const flow = await start({ jobs: { gates: {}, deploy: {} }, nodes });
    flow.hub.say('alice', '/approve review');
    await flow.play({ only: ['gates'] });
    flow.hub.say('alice', '/approve live');
    const late = daysLater(flow, 2);
    await flow.rerun('gates', { only: ['gates', 'deploy'], overrides: { gates: late, deploy: late } });
    flow.expectStatuses({ gates: 'succeeded', deploy: 'refused' });
    await flow.rerun('gates', { only: ['gates'], overrides: { gates: late } });
    flow.expectStatuses({ gates: 'suspended' });
    expect(flow.trace()).toEqual([]);
  });

  test('is not restarted on the old approval, and is not resumed on a stale one', async () => {
    const flow = await approved(release({ deploy: { job: 'deploy', after: 'login', ...effect('false') } }));
    await flow.play();
    await wake(flow, flow.hub.say('alice', '/restart'));
    expect([flow.hub.reruns, flow.hub.ours().at(-1).body]).toEqual([[], expect.stringMatching(/new run/)]);
    flow.hub.push('ab'.repeat(20));
    await flow.rerun('deploy', { only: [] });
    await expectRefusal(flow, /head moved/);
  });

  test('tells the last job that it refused for a rejection', async () => {
    const { deploy } = release().nodes;
    const nodes = { review: { job: 'review', approval: {} }, deploy: { ...deploy, after: 'review' } };
    const flow = await start({ jobs: { review: {}, deploy: {} }, nodes });
    flow.hub.say('alice', '/approve review');
    await flow.play({ only: ['review'] });
    flow.hub.say('alice', '/reject review not today');
    await flow.play();
    flow.expectStatuses({ review: 'succeeded', deploy: 'refused', result: 'rejected' });
    expect(flow.steps.result.messages('error').join()).toMatch(/"review" was rejected by alice/);
    expect([flow.trace(), states(flow)]).toEqual([[], ['rejected']]);
  });
});

test('files that conflict keep a gate from asking, and "finally" still runs', async () => {
  const flow = await start({
    jobs: { build: { files: ['app'], shards: ['one', 'two'] }, review: {} },
    nodes: {
      build: { job: 'build', run: 'echo "$RUNNER_NAME" > app' },
      review: { job: 'review', after: 'build', approval: {} },
      tidy: { run: noted },
    },
    finally: 'tidy',
  });
  await flow.play();
  expect(flow.statuses()).toMatchObject({ review: 'refused', result: 'failed' });
  expect(flow.steps.review.messages('error').join()).toMatch(/different contents for "app"/);
  expect([requests(flow), flow.trace()]).toEqual([[], ['tidy']]);
});

describe('a re-run', () => {
  test('keeps the request for an identical rebuild, and replaces it for another', async () => {
    const flow = await start();
    const only = ['build', 'review'];
    await flow.play({ only });
    await flow.rerun('all', { only });
    expect(states(flow)).toEqual(['suspended']);
    expect(flow.hub.ours()[0].body).toMatch(/Pinned from earlier jobs.*[0-9a-f]{64}/);

    setSource(flow, 'v2');
    await flow.rerun('all', { only: ['build'] });
    flow.hub.say('alice', '/approve review', { ago: -1000 });
    await flow.play({ only });
    expect([flow.needs.review.outputs.approved, states(flow)]).toEqual(['false', ['withdrawn', 'suspended']]);
  });

  test('of all jobs repeats no effect, until other files have been approved', async () => {
    const flow = await approved();
    await flow.play({ only: ['deploy'] });
    await flow.rerun('all');
    flow.expectStatuses({
      build: 'succeeded',
      review: 'succeeded',
      deploy: 'succeeded',
      result: 'succeeded',
    });
    expect([flow.trace(), states(flow)]).toEqual([['login', 'deploy-v1'], ['approved']]);

    setSource(flow, 'v2');
    await flow.rerun('all', { only: ['build', 'review'] });
    expect(flow.needs.review.outputs.approved).toBe('false');
    flow.hub.say('alice', '/approve review', { ago: -1000 });
    await flow.rerun('review', { only: ['review', 'deploy'] });
    expect(flow.trace()).toEqual(['login', 'deploy-v1', 'login', 'deploy-v2']);
  });

  test('does not repeat an effect that has no gate for other files', async () => {
    const { build } = release().nodes;
    const deploy = { job: 'deploy', after: 'build', ...effect() };
    const flow = await start({ jobs: { build: { files: ['app'] }, deploy: {} }, nodes: { build, deploy } });
    await flow.play({ only: ['build', 'deploy'] });
    setSource(flow, 'v2');
    await flow.rerun('all', { only: ['build'] });
    await expectRefusal(flow, /already run "deploy"/);
  });
});

describe('the last job', () => {
  test('starts a wake for decisions that came while jobs ran, so that each gate job is re-run in turn', async () => {
    const gates = { a: { job: 'a', approval: {} }, b: { job: 'b', approval: {} } };
    const deploy = { job: 'deploy', after: ['a', 'b'], ...effect() };
    const flow = await start({ jobs: { a: {}, b: {}, deploy: {} }, nodes: { ...gates, deploy } });
    const { hub } = flow;
    hub.workflows.set(sweep, 'active');
    await flow.play();
    expect(hub.dispatches).toEqual([]);

    const comment = hub.say('alice', '/approve a\n/approve b');
    await flow.rerun('a');
    expect(hub.dispatches).toEqual([{ workflow: sweep, ref: 'main' }]);
    await wake(flow, comment);
    expect(hub.run.attempts.at(-1).jobs.filter(({ conclusion }) => !conclusion)[0].name).toBe('b');
    await flow.rerun('b');
    expect([flow.statuses().result, flow.trace(), hub.dispatches.length]).toEqual([
      'succeeded',
      ['deploy'],
      1,
    ]);
  });

  test("closes a push's issue, which stays open for a rejection until then", async () => {
    const flow = await start(release(), { event: 'push' });
    await flow.play({ only: ['build', 'review'] });
    const [issue] = flow.hub.issues;
    flow.hub.say('alice', '/approve review', { thread: issue.number });
    await flow.rerun('review', { only: ['review'] });
    expect([issue.state, requests(flow)[0].revocable]).toEqual(['open', true]);

    const rejection = flow.hub.say('alice', '/reject review', { thread: issue.number });
    await expectRefusal(flow, /rejected by alice/);
    flow.hub.deleteComment(rejection);
    await flow.play();
    expect([issue.state, requests(flow)[0].revocable, flow.trace()]).toEqual([
      'closed',
      false,
      ['login', 'deploy-v1'],
    ]);
  });
});

test('a skipped gate lets through what it does on one machine', async () => {
  const nodes = {
    review: { job: 'review', when: 'false', approval: {} },
    guarded: { job: 'guarded', after: 'review', ...effect() },
    check: { job: 'open', run: 'true' },
    open: { job: 'open', after: ['check', 'review'], may_skip: ['review'], ...effect() },
  };
  const flow = await start({ jobs: { review: {}, guarded: {}, open: {} }, nodes });
  await flow.play();
  flow.expectStatuses({ review: 'succeeded', guarded: 'skipped', open: 'succeeded', result: 'succeeded' });
  expect(flow.trace()).toEqual(['open']);
});
