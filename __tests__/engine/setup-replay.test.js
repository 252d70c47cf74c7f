import { checkSetupRunsAlone } from '../support/crashes.js';
import { simulate, withBodies } from '../support/simulation.js';
import { broken, play } from '../support/spec-scenes.js';

const setup = { setup: true };
const plain = { side_effects: [] };
const fileOf = (nodes, rest) => ({ nodes: withBodies(nodes), ...rest });
const carry = (file, options) => simulate(file, { carriesFiles: true, suspends: true, ...options });
const startsOf = (run) => Object.fromEntries(run.eventsOf('node_start').map(({ node, at }) => [node, at]));
const repeatsOf = (run) => run.attempts.filter(({ label }) => label.endsWith(':setup'));

describe('scheduling', () => {
  const file = fileOf(
    {
      slow: plain,
      quick: plain,
      next: { ...plain, after: 'quick' },
      a: { ...setup, after: 'quick' },
      b: { ...setup, after: 'quick' },
    },
    { concurrency: 4 },
  );
  const results = { slow: { takes: 50 } };

  test('ready setup nodes wait for running bodies, run together, and hold the others back', async () => {
    expect(startsOf(await carry(file, { results }))).toEqual({ slow: 0, quick: 0, a: 50, b: 50, next: 60 });
  });

  test('nothing is held back when checkpoints carry no files', async () => {
    expect(startsOf(await simulate(file, { results }))).toEqual({
      slow: 0,
      quick: 0,
      a: 10,
      b: 10,
      next: 10,
    });
  });

  test('a setup node in backoff holds back bodies but not gates', async () => {
    const nodes = {
      work: plain,
      review: { approval: {} },
      tool: { ...setup, retry: { max_attempts: 2, delay: '100ms' } },
    };
    const run = await carry(fileOf(nodes, { concurrency: 1 }), {
      results: { tool: ({ number }) => (number === 1 ? broken : {}) },
    });
    expect([run.record.status, startsOf(run)]).toEqual(['suspended', { review: 0, tool: 110, work: 120 }]);
    expect(run.attempts.map(({ setupNumber }) => setupNumber)).toEqual([0, 1, undefined]);
  });

  test('a setup node waits for a side effect that is having its look', async () => {
    const nodes = {
      review: { approval: {} },
      deploy: { after: 'review' },
      build: plain,
      tool: { ...setup, after: 'build' },
    };
    const controller = (clock) => ({ confirm: () => new Promise((done) => clock.at(30, done)) });
    const run = await carry(fileOf(nodes, { concurrency: 4 }), {
      decisions: [[1, 'review', 'approved']],
      controller,
    });
    checkSetupRunsAlone(run);
    expect(startsOf(run)).toMatchObject({ deploy: 30, tool: 40 });
  });
});

describe('replay', () => {
  const looped = fileOf(
    {
      login: setup,
      tool: {
        ...setup,
        after: 'login',
        env: { SEEN: '${{ state.count }} ${{ nodes.login.outputs.token }}' },
      },
      bump: { ...plain, after: 'tool', writes: 'count' },
      review: { approval: {}, after: 'bump' },
    },
    {
      state: { count: { type: 'number', default: 0 } },
      loops: {
        twice: { nodes: ['login', 'tool', 'bump'], exit_when: 'loop.iteration == 2', max_iterations: 2 },
      },
    },
  );
  const resultsOn = (machine) => ({
    login: ({ iteration }) => ({
      output: { token: machine + iteration },
      env: { TOKEN: machine + iteration },
    }),
    bump: ({ iteration }) => ({ output: { count: iteration } }),
  });

  test('each pass runs again on the values that it first saw, with fresh results of setup nodes', async () => {
    const { journal } = await carry(looped, { results: resultsOn('old') });
    const run = await carry(looped, { journal, results: resultsOn('new') });
    expect(run.attempts.map(({ setupNumber, env }) => [setupNumber, env])).toEqual([
      [0, {}],
      [1, { TOKEN: 'new1', SEEN: '0 new1' }],
      [2, {}],
      [3, { TOKEN: 'new2', SEEN: '1 new2' }],
    ]);
    expect([run.record.node('login').output, run.state]).toEqual([{ token: 'new2' }, { count: 2 }]);
  });

  test('a journal whose repeats have no number still replays', async () => {
    const { journal } = await simulate(looped, { results: resultsOn('old'), suspends: true });
    const local = await simulate(looped, { journal, results: resultsOn('new'), suspends: true });
    expect(local.started).toEqual(['login:setup', 'tool:setup']);
    const older = local.journal.map((event) => ({ ...event, repeats: undefined }));
    const run = await carry(looped, {
      journal: older,
      results: resultsOn('last'),
      decisions: [[0, 'review', 'approved']],
    });
    expect([run.record.status, repeatsOf(run).length]).toEqual(['succeeded', 4]);
  });

  test('a tolerated failure may happen again, and a new failure stops the resume', async () => {
    const file = fileOf({ cache: { ...setup, allow_failure: true }, review: { approval: {} } });
    const resume = async (results) =>
      carry(file, { journal: (await carry(file, { results })).journal, results: { cache: broken } });
    const again = await resume({ cache: broken });
    expect([again.started, again.record.status]).toEqual([['cache:setup'], 'suspended']);
    expect((await resume({})).record.reason).toMatch(/setting up "cache" again failed/);
  });

  test('the setup of an ending that was taken back is not replayed, then or later', async () => {
    const nodes = { tool: setup, build: plain, review: { approval: {}, after: 'build' }, tidy: setup };
    const file = fileOf(nodes, { finally: 'tidy' });
    const first = await carry(file, { results: { build: broken } });
    expect(first.attempts.map(({ windDownNumber }) => windDownNumber !== undefined)).toEqual([
      false,
      false,
      true,
    ]);
    const second = await carry(file, { journal: first.journal });
    const third = await carry(file, { journal: second.journal });
    expect([second.started, third.started]).toEqual([['tool:setup', 'build'], ['tool:setup']]);
  });

  test('a spec replays the setup on a recovery route only if it went on from there', async () => {
    const tool = { ...setup, run: 'true' };
    const parts = {
      nodes: { one: { on_failure: 'spare' }, spare: tool, two: { on_failure: 'tell' }, tell: tool },
      edges: ['one > two > done', 'spare > two', 'tell > failed'],
    };
    const { journal } = await play(parts, { carriesFiles: true, results: { one: broken, two: broken } });
    expect((await play(parts, { carriesFiles: true, journal })).started).toEqual(['spare:setup', 'two']);
  });
});
