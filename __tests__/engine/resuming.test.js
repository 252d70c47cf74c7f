import { RunTaken } from '../../src/engine/ports.js';
import { simulate, withBodies } from '../support/simulation.js';

const day = 86_400_000;
const fails = { failure: 'exited with code 1' };
const approved = [[0, 'review', 'approved']];
const release = (more = {}) => ({
  nodes: withBodies({
    login: { setup: true },
    build: { after: 'login' },
    review: { after: 'build', approval: {}, timeout: '1d' },
    tag: { after: 'review' },
    publish: { after: 'tag', ...more },
  }),
});
const until = (journal, type, node) =>
  journal.slice(0, journal.findIndex((e) => e.type === type && e.node === node) + 1);

describe('after a suspension', () => {
  const suspended = () =>
    simulate(release(), { suspends: true, results: { login: { env: { TOKEN: 'old', KEPT: 'no' } } } });

  test('only setup nodes run again, and what they export now replaces what they exported then', async () => {
    const { journal } = await suspended();
    const run = await simulate(release(), {
      journal,
      decisions: approved,
      results: { login: { env: { TOKEN: 'new' } } },
    });
    expect(run.started).toEqual(['login:setup', 'tag', 'publish']);
    expect([run.attempts[0].env, run.attempts[2].env]).toEqual([{}, { TOKEN: 'new' }]);
    expect(run.eventsOf('gate_request')).toHaveLength(1);
  });

  test.each([
    [{ results: { login: fails } }, 'failed', /setting up "login" again failed/],
    [{ afterSetup: () => Promise.reject(new Error('"plan" changed')) }, 'failed', /"plan" changed/],
    [{ results: { login: { takes: 500 } }, signalAt: 100 }, 'cancelled', /SIGINT/],
  ])(
    'a resume that stops in its setup saves nothing and spoils nothing: %#',
    async (trouble, status, reason) => {
      const save = () => Promise.reject(new RunTaken('saved'));
      const first = await simulate(release(), {
        journal: (await suspended()).journal,
        decisions: approved,
        save,
        ...trouble,
      });
      expect(first.record).toMatchObject({ status, reason: expect.stringMatching(reason), isOver: false });
      expect(first.statuses).toMatchObject({ login: 'succeeded', review: 'waiting', tag: 'pending' });
      const second = await simulate(release(), { journal: first.journal, decisions: approved });
      expect([second.record.status, second.eventsOf('gate_request').length]).toEqual(['succeeded', 1]);
    },
  );

  test('the expiry stands, and the run is then over', async () => {
    const { record } = await simulate(release(), { journal: (await suspended()).journal, at: 2 * day });
    expect(record).toMatchObject({ status: 'expired', isOver: true });
  });

  test('a stale run ends with nothing run', async () => {
    const ending = { ending: 'superseded', reason: 'the head moved' };
    const run = await simulate(release(), {
      journal: (await suspended()).journal,
      decisions: approved,
      ending,
    });
    expect([run.record.status, run.record.isOver, run.started]).toEqual(['superseded', true, []]);
  });
});

describe('after a failure', () => {
  const failed = () => simulate(release(), { decisions: approved, results: { publish: fails } });

  test('the failed node runs again under the standing approval, with the same key', async () => {
    const first = await failed();
    const run = await simulate(release(), { journal: first.journal });
    expect([run.record.status, run.started]).toEqual(['succeeded', ['login:setup', 'publish']]);
    expect(run.attempts[1].idempotencyKey()).toBe(first.attempts.at(-1).idempotencyKey());
    expect(run.record.node('publish')).toMatchObject({ visits: 2, attempts: 1 });
  });

  test.each([
    ['approved', 'succeeded', ['publish']],
    ['rejected', 'rejected', []],
  ])('a lapsed approval is asked for again, and if %s the run has %s', async (decision, status, started) => {
    const asked = await simulate(release(), {
      journal: (await failed()).journal,
      at: 2 * day,
      suspends: true,
    });
    expect([asked.record.status, asked.statuses.review, asked.started]).toEqual([
      'suspended',
      'waiting',
      ['login:setup'],
    ]);
    const run = await simulate(release(), {
      journal: asked.journal,
      decisions: [[2.5 * day, 'review', decision]],
    });
    expect([run.record.status, run.started.slice(1)]).toEqual([status, started]);
  });

  test.each([
    ['a', 'succeeded'],
    ['b', 'suspended'],
  ])('the approval stands only for the files that were approved: %s', async (plan, status) => {
    const file = { ...release(), checkpoint: { files: 'plan' } };
    const { journal } = await simulate(file, {
      decisions: approved,
      results: { publish: fails },
      hash: () => ({ plan: 'a' }),
    });
    const run = await simulate(file, { journal, suspends: true, hash: () => ({ plan }) });
    expect([run.record.status, run.started.includes('publish')]).toEqual([status, status === 'succeeded']);
  });

  test('a renewal that is cancelled is not taken for an approval', async () => {
    const cancelled = await simulate(release(), {
      journal: (await failed()).journal,
      at: 2 * day,
      signalAt: 2 * day + 99,
    });
    const run = await simulate(release(), { journal: cancelled.journal, suspends: true });
    expect([run.record.status, run.started]).toEqual(['suspended', ['login:setup']]);
  });

  test('a tolerated failure is not run again', async () => {
    const file = { nodes: withBodies({ lint: { allow_failure: true }, test: { after: 'lint' } }) };
    const { journal } = await simulate(file, { results: { lint: fails, test: fails } });
    expect((await simulate(file, { journal })).started).toEqual(['test']);
  });

  test('a run that timed out gets its time again', async () => {
    const file = { timeout: '1s', nodes: withBodies({ a: {} }) };
    const { journal } = await simulate(file, { results: { a: { takes: 5000 } } });
    expect((await simulate(file, { journal })).record.status).toBe('succeeded');
  });
});

describe('a side effect that was cut off', () => {
  const slow = { decisions: approved, results: { publish: { takes: 5000 } } };

  test.each([
    ['a timeout', { timeout: '1s' }, {}],
    ['a signal', {}, { signalAt: 1000 }],
  ])('by %s is in doubt until a person decides', async (_, keys, options) => {
    const { journal } = await simulate(release(keys), { ...slow, ...options });
    const doubted = await simulate(release(keys), { journal, suspends: true });
    expect([doubted.record.status, doubted.statuses.publish, doubted.record.unsure()]).toEqual([
      'suspended',
      'in_doubt',
      ['publish'],
    ]);
    for (const [action, started] of [
      ['retry', ['publish']],
      ['assume-done', []],
    ]) {
      const run = await simulate(release(keys), { journal: doubted.journal, resolve: () => action });
      expect([run.record.status, run.started.slice(1), run.record.unsure()]).toEqual([
        'succeeded',
        started,
        [],
      ]);
    }
  });

  test.each([
    ['a signal', { signalAt: 2000 }],
    ['a failed save', { save: () => Promise.reject(new Error('no')) }],
  ])('stays in doubt through %s', async (_, trouble) => {
    const journal = until((await simulate(release(), slow)).journal, 'node_start', 'publish');
    const disturbed = await simulate(release(), { journal, ...trouble });
    const run = await simulate(release(), { journal: disturbed.journal, suspends: true });
    expect([run.statuses.publish, run.started]).toEqual(['in_doubt', ['login:setup']]);
  });

  test('keeps a rejected run from being over until it is resolved', async () => {
    const file = {
      nodes: withBodies({ pay: { side_effects: 'money', timeout: '1s' }, review: { approval: {} } }),
    };
    const first = await simulate(file, {
      decisions: [[50, 'review', 'rejected']],
      results: { pay: { takes: 5000 } },
    });
    expect(first.record).toMatchObject({ status: 'rejected', isOver: false });
    const run = await simulate(file, { journal: first.journal, resolve: () => 'assume-done' });
    expect([run.record.status, run.record.isOver, run.statuses.pay]).toEqual(['rejected', true, 'succeeded']);
  });

  test('is not run again for a stale run, even if it is idempotent', async () => {
    const file = release({ idempotent: true });
    const journal = until((await simulate(file, slow)).journal, 'node_start', 'publish');
    const run = await simulate(file, { journal, ending: { ending: 'superseded', reason: 'the head moved' } });
    expect([run.record.status, run.started]).toEqual(['superseded', []]);
  });
});

describe('checkpoints', () => {
  test('come before a request, around each side effect, and at the end', async () => {
    const saved = [];
    await simulate(release(), {
      decisions: approved,
      save: (events) => saved.push(`${events.at(-1).type} ${events.at(-1).node}`),
    });
    expect(saved).toEqual([
      'gate_request review',
      'node_start tag',
      'node_start publish',
      'node_end publish',
      'run_end undefined',
    ]);
  });

  test.each(['gate_request', 'node_start'])(
    'one that fails after %s stops what it was to record',
    async (type) => {
      const save = (events) => events.at(-1).type === type && Promise.reject(new Error('the remote is gone'));
      const run = await simulate(release(), { decisions: approved, save });
      expect(run.record).toMatchObject({
        status: 'failed',
        reason: expect.stringContaining('the remote is gone'),
      });
      expect([run.started, run.record.unsure()]).toEqual([['login', 'build'], []]);
    },
  );

  test('one that fails at a suspension leaves the run waiting in place', async () => {
    const save = (events) =>
      events.at(-1).type === 'run_suspend' && Promise.reject(new Error('the remote is gone'));
    const run = await simulate(release(), {
      decisions: [[10_000, 'review', 'approved']],
      suspends: true,
      save,
    });
    expect([run.record.status, run.started]).toEqual(['succeeded', ['login', 'build', 'tag', 'publish']]);
    expect(run.warnings).toHaveLength(4);
  });

  test('a process that has lost the run starts nothing more', async () => {
    const started = [];
    const results = ({ label }) => (started.push(label), {});
    const save = (events) => events.at(-1).node === 'tag' && Promise.reject(new RunTaken('taken'));
    await expect(simulate(release(), { decisions: approved, results, save })).rejects.toThrow('taken');
    expect(started).toEqual(['login', 'build']);
  });
});
