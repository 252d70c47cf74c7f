import { DurableJob, effect, ends, graphOf } from '../action/attempts.js';
import { manifest, runAction } from '../support/action.js';
import { fakeGitHub } from '../support/github/index.js';
import { Workspace } from '../support/workspace.js';

test('a comment wakes the job once wake has its permission, and the job resumes', async () => {
  const hub = await fakeGitHub();
  const job = new DurableJob(
    hub,
    graphOf({ review: { approval: {} }, deploy: { after: 'review', ...effect() } }),
  );
  await ends(job.attempt(), 'suspended');
  hub.finish();
  const start = hub.onComment(hub.say('alice', '/approve review'));
  const wake = () => runAction(new Workspace(), { command: 'wake', graph: '' }, start);

  hub.tokenHas({ actions: 'read' });
  const { messages } = await ends(wake(), 'failed');
  expect(messages('error')).toEqual([expect.stringContaining('permissions:\n  actions: write')]);

  hub.tokenHas({ actions: 'write' });
  const { summary, outputs } = await ends(wake(), 'succeeded');
  expect(summary).toContain('of run 55');
  expect(Object.keys(outputs).sort()).toEqual(Object.keys(manifest.outputs).sort());
  await ends(job.attempt(), 'succeeded');
  expect([hub.reruns.length, job.trace(), job.states()]).toEqual([1, ['deploy'], ['approved']]);
});
