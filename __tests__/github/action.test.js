import { runAction } from '../support/action.js';
import { fakeGitHub, HEAD } from '../support/github/index.js';
import { eventually, traced, Workspace } from '../support/workspace.js';

const graph = {
  name: 'release',
  nodes: { review: { approval: { files: ['plan'] } }, deploy: { after: 'review', run: traced } },
};
let hub;
beforeEach(async () => (hub = await fakeGitHub()));

async function waiting(env) {
  const workspace = new Workspace(graph, { plan: 'one' });
  const job = runAction(workspace, { 'poll-interval': '20ms' }, hub.onPullRequest({ env }));
  await hub.until(() => hub.ours().length > 0);
  return { workspace, job };
}

test('an approval opens the gate, and shows in the outputs and the commit status', async () => {
  const { workspace, job } = await waiting({ INPUT_MATRIX: '{"region":"eu west","node":20}' });
  hub.say('alice', '/approve release-eu-west-20/review fine');
  const { code, outputs } = await job;
  expect([code, outputs.waiting, workspace.trace()]).toEqual([0, '[]', ['deploy']]);
  expect(JSON.parse(outputs.approvals)).toMatchObject({ review: { by: ['alice'], reason: 'fine' } });
  expect(hub.statuses[0].state).toBe('pending');
  expect(hub.statuses.at(-1)).toMatchObject({
    sha: HEAD,
    state: 'success',
    context: 'graphgate/release-eu-west-20',
  });
});

test('matrix jobs that cannot post each take their own approval, and any rejection', async () => {
  hub.readOnlyToken();
  const [eu, us] = ['eu', 'us'].map((region) => {
    const start = hub.onPullRequest({ env: { INPUT_MATRIX: JSON.stringify({ region }) } });
    return runAction(new Workspace(graph, { plan: '' }), { 'poll-interval': '20ms' }, start);
  });
  const bothPrint = (text) => eventually(() => [eu, us].every((job) => job.printed().includes(text)));
  await bothPrint('To decide');
  expect(eu.printed().match(/^ *\/approve .*/gm)).toEqual(['  /approve release-eu/review']);
  hub.say('alice', '/approve review');
  await bothPrint('does not name this run');
  hub.say('bob', '/approve release-eu/review');
  expect(JSON.parse((await eu).outputs.approvals).review).toMatchObject({ status: 'approved', by: ['bob'] });
  hub.say('carol', '/reject review');
  expect((await us).outputs.status).toBe('rejected');
});

test("a run that cannot post takes only a command with its name, even if that is the graph's", async () => {
  hub.readOnlyToken();
  const job = runAction(new Workspace(graph, { plan: '' }), { 'poll-interval': '20ms' }, hub.onPullRequest());
  await eventually(() => job.printed().includes('  /approve release/review'));
  hub.say('alice', '/approve review');
  await eventually(() => job.printed().includes('does not name this run'));
  hub.say('bob', '/approve release/review');
  expect(JSON.parse((await job).outputs.approvals).review.by).toEqual(['bob']);
});

test('the request says when a pinned file kept the gate shut', async () => {
  const { workspace, job } = await waiting();
  workspace.write('plan', 'two');
  hub.say('alice', '/approve review');
  expect([(await job).outputs.status, workspace.trace()]).toEqual(['failed', []]);
  expect(hub.ours()[0].body).toMatch(/but not opened: .*plan/);
  expect(hub.statuses.at(-1).state).toBe('failure');
});

test('cancelling withdraws the request', async () => {
  const { job } = await waiting();
  job.child.kill('SIGINT');
  expect((await job).outputs.status).toBe('cancelled');
  expect(hub.ours()[0].body).toContain('withdrawn');
  expect(hub.statuses.at(-1).state).toBe('error');
});

test('a graph without gates makes no call', async () => {
  const workspace = new Workspace({ name: 'plain', nodes: { build: { run: traced } } });
  const { outputs } = await runAction(workspace, {}, hub.onPullRequest());
  expect([outputs.status, outputs.approvals, hub.requests]).toEqual(['succeeded', '{}', []]);
});

test.each([{ 'poll-interval': '0s' }, { name: 'two words' }])('%j is refused', async (inputs) => {
  const { outputs, messages } = await runAction(new Workspace(graph), inputs, hub.onPullRequest());
  expect(outputs.status).toBe('refused');
  expect(messages('error')).toEqual([expect.stringContaining(`"${Object.keys(inputs)[0]}"`)]);
});
