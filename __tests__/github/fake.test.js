// The fake GitHub itself, which the other tests rely on.
import { runAction } from '../support/action.js';
import { fakeGitHub, HEAD } from '../support/github/index.js';
import { Workspace } from '../support/workspace.js';

let hub;
beforeEach(async () => (hub = await fakeGitHub()));

test('the fake notices an unknown route, parameter or field, and a wrong type', async () => {
  const post = (body) => ({ method: 'POST', body: JSON.stringify(body) });
  const comments = `${hub.url}/repos/acme/app/issues/7/comments`;
  await fetch(`${hub.url}/nowhere`);
  await fetch(`${comments}?colour=red`);
  await fetch(comments, post({ body: 'hi', colour: 'red' }));
  await fetch(comments, post({ body: 1 }));
  const expected = [/unknown route/, /additional properties/, /no field colour/, /must be string/];
  expect(hub.violations.splice(0)).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test("the fake gives the action its runner's variables and event", async () => {
  const facts =
    '${{ github.event_name }} ${{ github.event.pull_request.head.sha || github.event.comment.body }}';
  const workspace = new Workspace({ nodes: { tell: { env: { FACTS: facts }, run: 'echo "<$FACTS>"' } } });
  const jobs = [hub.onPullRequest(), hub.onComment(hub.say('alice', 'hello')), hub.onPush()];
  const results = await Promise.all(jobs.map((job) => runAction(workspace, {}, job)));
  expect(results.map(({ stdout }) => stdout.match(/<(.*)>/)?.[1])).toEqual([
    `pull_request ${HEAD}`,
    'issue_comment hello',
    'push ',
  ]);
});
