// The steps in CONTRIBUTING.md, with the real workflows' inputs and permissions, against the fake GitHub.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { root } from '../../scripts/transpile.js';
import { DurableJob, ends, key } from '../action/attempts.js';
import { runAction } from '../support/action.js';
import { fakeGitHub } from '../support/github/index.js';
import { Workspace } from '../support/workspace.js';

const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');

function jobOf(workflow) {
  const [{ permissions, steps }] = Object.values(parse(read(`.github/workflows/${workflow}`)).jobs);
  return {
    permissions: { 'pull-requests': 'none', statuses: 'none', ...permissions },
    inputs: steps.find(({ uses }) => uses === './').with,
  };
}

test('the live check suspends, is woken by whoever started it, and resumes', async () => {
  const [check, wake] = [jobOf('live-check.yml'), jobOf('live-check-wake.yml')];
  const hub = await fakeGitHub();
  const start = hub.onPush();
  hub.run.event = start.env.GITHUB_EVENT_NAME = 'workflow_dispatch';
  const job = new DurableJob(hub, read(check.inputs.graph), start);
  const attempt = () => {
    hub.tokenHas(check.permissions);
    return job.attempt({ ...check.inputs, graph: 'graph.yml', 'checkpoint-key': key });
  };

  await ends(attempt(), 'suspended');
  hub.finish();
  const [{ thread }] = hub.ours();
  const comment = hub.onComment(hub.say(hub.run.actor, '/approve review', { thread }));
  hub.tokenHas(wake.permissions);
  await ends(runAction(new Workspace(), { ...wake.inputs, graph: '' }, comment), 'succeeded');
  expect(hub.reruns).toHaveLength(1);

  const { stdout } = await ends(attempt(), 'succeeded');
  expect(stdout).toContain('Attempt 2 has the file that attempt 1 built.');
  expect(hub.threads.get(thread).state).toBe('closed');
});
