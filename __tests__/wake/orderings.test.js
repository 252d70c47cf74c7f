import { fakeGitHub } from '../support/github/index.js';
import { onSchedule, states, waitingJob, wake } from './scenes.js';

const steps = ['save', 'mark', 'last look', 'exit'];
const insertions = (list, item) => [...list, null].map((_, index) => list.toSpliced(index, 0, item));
const orderings = insertions(steps, 'comment').flatMap((list) => insertions(list, 'wake'));
/** Only a wake that finds the request marked and the job still going can have anything to wait for. */
const mayWait = (order) =>
  ['mark', 'wake', 'exit'].join() === order.filter((step) => /mark|wake|exit/.test(step)).join();
const cases = [
  ...orderings.map((order) => [order.join(', '), 'keeps trying']),
  ...orderings.filter(mayWait).map((order) => [order.join(', '), 'gives up']),
];

const fromJob = (pattern) => (request) =>
  request.headers.authorization.includes('job-token') && pattern.test(request.line);

/**
 * Each step returns once it has had its effect, with the job held before the next.
 * A save touches only git, so here it is the engine's call of `park`, which follows it.
 */
function steppedJob(hub, job) {
  let marking, looking, parking;
  const outcome = {
    async save() {
      marking = hub.hold(fromJob(/^PATCH/));
      parking = job.park();
      await marking.arrived;
    },
    async mark() {
      looking = hub.hold(fromJob(/^GET \/issues\/7\/comments/));
      marking.release();
      await looking.arrived;
    },
    async 'last look'() {
      looking.release();
      outcome.parked = await parking;
    },
    async exit() {
      if (!outcome.parked) outcome.answer = await job.answer;
      await job.close(outcome.parked ? 'suspended' : 'succeeded');
      hub.finish({ conclusion: outcome.parked ? 'failure' : 'success' });
    },
  };
  return outcome;
}

/** Each call runs one more round of the wake, if it has not ended. */
function steppedWake(start, keepsTrying) {
  let paused, carryOn, ended;
  const pause = async () => keepsTrying && new Promise((resolve) => ((carryOn = resolve), paused()));
  return async () => {
    const pausing = new Promise((resolve) => (paused = resolve));
    carryOn?.(true);
    await Promise.race([pausing, (ended ??= wake(start, pause))]);
  };
}

test.each(cases)('%s; the wake %s', async (text, how) => {
  const order = text.split(', ');
  const hub = await fakeGitHub();
  const start = hub.onPullRequest();
  const first = waitingJob(start);
  await first.idle();
  const job = steppedJob(hub, first);
  const trigger = hub.onComment(hub.say('bob', 'A comment on the same thread'));
  let round;
  for (const step of order) {
    if (step === 'comment') hub.say('alice', '/approve review');
    else if (step === 'wake') round = steppedWake(trigger, how === 'keeps trying');
    else await job[step]();
    await round?.();
  }

  const comesBefore = (a, b) => order.indexOf(a) < order.indexOf(b);
  expect(job.parked).toBe(comesBefore('last look', 'comment'));
  const wakeSufficed =
    comesBefore('comment', 'wake') && (how === 'keeps trying' || comesBefore('exit', 'wake'));
  expect(hub.reruns).toHaveLength(job.parked && wakeSufficed ? 1 : 0);
  await wake(onSchedule(hub));

  let { answer } = job;
  if (hub.reruns.length > 0) {
    const resumed = waitingJob({ ...start, env: hub.onPullRequest().env });
    answer = await resumed.answer;
    await resumed.close('succeeded');
    hub.finish({ conclusion: 'success' });
  }
  await wake(onSchedule(hub));
  expect(answer.decision).toMatchObject({ status: 'approved', by: ['alice'] });
  expect([hub.reruns.length, states(hub)]).toEqual([job.parked ? 1 : 0, ['approved']]);
});
