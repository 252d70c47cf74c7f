// Safety rules that apply only when two things coincide, which generated graphs seldom bring about.
import { simulate, withBodies } from '../support/simulation.js';
import { spec } from '../support/spec.js';

const fails = { failure: 'exited with code 1' };
const gate = { approval: {} };
const effect = { side_effects: ['cloud'] };
const plain = { side_effects: [] };
const onePass = (...nodes) => ({ once: { nodes, exit_when: 'loop.iteration == 1', max_iterations: 2 } });
const timeOf = (run, type, node) => run.eventsOf(type).find((event) => event.node === node).at;
const upToStart = (journal, node) =>
  journal.slice(0, journal.findIndex((event) => event.type === 'node_start' && event.node === node) + 1);

describe('a rejection', () => {
  test('outranks an earlier failure in the same pass, so the run cannot be resumed', async () => {
    const file = {
      nodes: withBodies({ check: plain, review: gate, deploy: { after: ['check', 'review'], ...effect } }),
      loops: onePass('check', 'review'),
    };
    const run = await simulate(file, { results: { check: fails }, decisions: [[50, 'review', 'rejected']] });
    expect(run.statuses).toMatchObject({ check: 'failed', review: 'rejected' });
    expect(run.record).toMatchObject({ status: 'rejected', isOver: true });
  });

  test('stands when the run then fails for another reason and is resumed', async () => {
    const file = {
      nodes: withBodies({
        review: gate,
        check: plain,
        lint: plain,
        deploy: { after: ['check', 'review'], ...effect },
      }),
      loops: onePass('check', 'review'),
    };
    const first = await simulate(file, {
      results: { check: { takes: 500 }, lint: { takes: 100, ...fails } },
      decisions: [[50, 'review', 'rejected']],
    });
    expect([first.record.status, first.statuses.review]).toEqual(['failed', 'rejected']);

    const second = await simulate(file, { journal: first.journal, decisions: [[200, 'review', 'approved']] });
    expect(second.eventsOf('gate_request')).toHaveLength(1);
    expect(second.record.status).toBe('rejected');
    expect(second.started).not.toContain('deploy');
  });
});

describe('a checkpoint', () => {
  const slowSaves = { save: () => {}, delays: { save: 100 } };

  test('holds back work that becomes ready while it is being packed', async () => {
    const nodes = withBodies({ review: gate, build: plain, pack: { after: 'build', ...plain } });
    const run = await simulate({ nodes }, { ...slowSaves, decisions: [[500, 'review', 'approved']] });
    expect([timeOf(run, 'node_end', 'build'), timeOf(run, 'node_start', 'pack')]).toEqual([10, 100]);
  });

  test('records a side effect before the work behind it starts', async () => {
    const nodes = withBodies({ deploy: effect, smoke: { after: 'deploy', ...plain } });
    const run = await simulate({ nodes }, slowSaves);
    expect(timeOf(run, 'node_start', 'smoke')).toBe(timeOf(run, 'node_end', 'deploy') + 100);
  });
});

test('an approval is kept when the run fails while its files are being checked', async () => {
  const file = {
    nodes: withBodies({
      review: { approval: { files: ['plan'] } },
      lint: plain,
      deploy: { after: ['review', 'lint'], ...effect },
    }),
  };
  const slowHashes = { hash: () => ({ plan: 'same' }), delays: { hash: 100 } };
  const first = await simulate(file, {
    ...slowHashes,
    results: { lint: { takes: 250, ...fails } },
    decisions: [[200, 'review', 'approved']],
  });
  expect([first.record.status, first.statuses.review]).toEqual(['failed', 'succeeded']);

  const second = await simulate(file, { ...slowHashes, journal: first.journal });
  expect([second.record.status, second.started]).toEqual(['succeeded', ['lint', 'deploy']]);
  expect(second.eventsOf('gate_request')).toHaveLength(1);
});

describe('a suspension', () => {
  const file = { nodes: withBodies({ review: gate, deploy: { after: 'review', ...effect } }) };

  // The request is saved by 100 ms, the suspension by 201 ms, and parking is over at 301 ms.
  test.each([
    ['is cancelled by an answer during its checkpoint', 150, 'succeeded', 0],
    ['is cancelled by an answer during parking', 250, 'succeeded', 1],
    ['stands if the answer comes later', 350, 'suspended', 1],
  ])('%s', async (_, answeredAt, status, timesParked) => {
    let parked = 0;
    const run = await simulate(file, {
      suspends: true,
      save: () => {},
      park: () => void parked++,
      delays: { save: 100, park: 100 },
      decisions: [[answeredAt, 'review', 'approved']],
    });
    expect([run.eventsOf('run_suspend').length, parked]).toEqual([1, timesParked]);
    expect([run.record.status, run.started]).toEqual([status, status === 'succeeded' ? ['deploy'] : []]);
  });
});

test('when the journal cannot be written, plain work is stopped and a side effect is left to finish', async () => {
  const nodes = withBodies({ deploy: effect, build: plain, lint: plain });
  let clock;
  const run = simulate(
    { nodes },
    {
      results: { deploy: { takes: 100 }, build: { takes: 500 } },
      controller: (given) => void (clock = given),
      onEvents(events) {
        if (events.some(({ type }) => type === 'node_end')) throw new Error('the disk is full');
      },
    },
  );
  await expect(run).rejects.toThrow('the disk is full');
  expect(clock.now()).toBe(100);
});

describe('a side effect that was cut off', () => {
  const file = { nodes: withBodies({ deploy: effect }) };
  const cutOff = async () => upToStart((await simulate(file)).journal, 'deploy');

  test('keeps its question over a suspension, so that an answer to it still counts', async () => {
    const first = await simulate(file, { journal: await cutOff(), suspends: true });
    expect(first.record.reason).toBe(
      'waiting to be told whether "deploy", which was cut off, had its effect',
    );
    const second = await simulate(file, { journal: first.journal, resolve: () => 'assume-done' });
    expect([second.record.status, second.eventsOf('node_doubt').length]).toEqual(['succeeded', 1]);
  });

  test('has its question withdrawn when the run is cancelled', async () => {
    let question;
    const resolve = (_, signal) => new Promise(() => (question = signal));
    const run = await simulate(file, {
      journal: await cutOff(),
      controller: () => ({ resolve }),
      signalAt: 50,
    });
    expect([run.record.status, question.aborted]).toEqual(['cancelled', true]);
  });
});

describe('a resume', () => {
  const file = {
    nodes: withBodies({
      plan: { setup: true, retry: { max_attempts: 2, delay: '1s' } },
      review: { after: 'plan', approval: { show: '${{ nodes.plan.outputs.target }}' } },
      deploy: { after: 'review', idempotent: true, ...effect },
    }),
  };
  const planFor = (target) => ({ plan: { output: { target } } });
  async function cutOff() {
    const run = await simulate(file, {
      results: planFor('staging'),
      decisions: [[50, 'review', 'approved']],
    });
    return upToStart(run.journal, 'deploy');
  }

  test('does not restart an effect on an approval of a text that has since changed', async () => {
    const run = await simulate(file, { journal: await cutOff(), results: planFor('prod'), suspends: true });
    expect([run.record.status, run.started]).toEqual(['suspended', ['plan:setup']]);
    expect(run.eventsOf('gate_request').map(({ show }) => show)).toEqual(['staging', 'prod']);
  });

  test('does not ask a rejected gate again because its text has changed', async () => {
    const withBuild = { fail_fast: false, nodes: { ...file.nodes, ...withBodies({ build: plain }) } };
    const first = await simulate(withBuild, {
      results: { ...planFor('staging'), build: { takes: 500 } },
      decisions: [[50, 'review', 'rejected']],
    });
    const journal = first.journal.filter(({ at }) => at < 500);
    const second = await simulate(withBuild, { journal, results: planFor('prod'), suspends: true });
    expect(second.eventsOf('gate_request').map(({ show }) => show)).toEqual(['staging']);
    expect([second.record.status, second.started]).toEqual(['rejected', ['plan:setup', 'build']]);
  });

  test('keeps the output of a setup node that fails when it is repeated', async () => {
    const plan = { ...fails, output: { target: 'prod' } };
    const run = await simulate(file, { journal: await cutOff(), results: { plan } });
    expect([run.record.status, run.record.node('plan').output]).toEqual(['failed', { target: 'staging' }]);
  });

  test('can be cancelled while a setup node waits to be retried', async () => {
    const run = await simulate(file, { journal: await cutOff(), results: { plan: fails }, signalAt: 500 });
    expect([run.record.status, run.started, run.events.at(-1).at]).toEqual([
      'cancelled',
      ['plan:setup'],
      500,
    ]);
  });
});

test('a revoked approval stops all work, even with fail_fast: false', async () => {
  const nodes = withBodies({ review: gate, deploy: { after: 'review', ...effect }, build: plain });
  const decision = { status: 'rejected', by: ['bob'], reason: null, fields: {}, at: '' };
  const run = await simulate(
    { fail_fast: false, nodes },
    {
      results: { build: { takes: 500 } },
      decisions: [[50, 'review', 'approved']],
      controller: () => ({ confirm: async () => ({ revoked: 'review', decision, used: ['no'] }) }),
    },
  );
  expect([run.record.status, run.started, run.statuses.build]).toEqual(['rejected', ['build'], 'cancelled']);
});

test('a handler runs once, even if cleanup that fails afterwards names it too', async () => {
  const nodes = withBodies({ build: { on_failure: 'page' }, tidy: { on_failure: 'page' }, page: effect });
  const run = await simulate({ nodes, finally: 'tidy' }, { results: { build: fails, tidy: fails } });
  expect(run.started).toEqual(['build', 'page', 'tidy']);
  expect(run.eventsOf('edge_selected').filter(({ to }) => to === 'page')).toHaveLength(1);
});

test('an item that is waiting for a slot does not start once another has failed in its pass', async () => {
  const nodes = withBodies({ build: plain, deploy: { for_each: ['eu', 'us'], ...plain } });
  const run = await simulate(
    { concurrency: 2, nodes, loops: onePass('build', 'deploy') },
    { results: { build: { takes: 500 }, deploy: fails } },
  );
  expect([run.record.status, run.started]).toEqual(['failed', ['build', 'deploy[0]']]);
});

test('a loop that has spent its tokens does not retry an agent', async () => {
  const ask = {
    agent: { provider: 'openai', model: 'm', instruction: 'Fix it.' },
    retry: { max_attempts: 3 },
  };
  const loops = { fix: { nodes: ['ask'], exit_when: "nodes.ask.status == 'succeeded'", max_tokens: 100 } };
  const usage = { input_tokens: 60, output_tokens: 40 };
  const run = await simulate({ nodes: { ask }, loops }, { results: { ask: { ...fails, usage } } });
  expect([run.record.status, run.started]).toEqual(['exhausted', ['ask']]);
});

test('a run that succeeded has nothing to resume, and a re-run may report its result again', async () => {
  const run = await simulate({ nodes: withBodies({ deploy: effect }) });
  expect(run.events.at(-1)).toMatchObject({ type: 'run_end', status: 'succeeded', resumable: false });
  expect(run.record.isOver).toBe(false);
});

test('a run pins modified files before it suspends, so that a later change to them is found', async () => {
  const file = {
    nodes: withBodies({
      review: { approval: { files: ['plan'] } },
      signoff: gate,
      stamp: { after: 'review', modifies: ['plan'], ...plain },
      deploy: { after: ['stamp', 'signoff'], ...effect },
    }),
  };
  const first = await simulate(file, {
    hash: (_, __, events) => ({
      plan: events.some(({ type, node }) => type === 'node_end' && node === 'stamp') ? 'stamped' : 'new',
    }),
    delays: { hash: 100 },
    decisions: [[0, 'review', 'approved']],
    controller: (clock) => ({ suspension: () => new Promise((done) => clock.at(clock.now() + 50, done)) }),
  });
  expect([first.record.status, first.started]).toEqual(['suspended', ['stamp']]);

  const second = await simulate(file, {
    journal: first.journal,
    hash: () => ({ plan: 'swapped' }),
    decisions: [[1000, 'signoff', 'approved']],
  });
  expect([second.record.status, second.started]).toEqual(['failed', []]);
  expect(second.record.reason).toContain('"plan" changed');
});

test('a compensation whose condition has no value fails, and leaves nothing to resume', async () => {
  const compensate = { run: 'true', when: 'fromJSON(nodes.deploy.outputs.undo)' };
  const nodes = withBodies({ deploy: { compensate, ...effect }, smoke: { after: 'deploy', ...plain } });
  const run = await simulate({ nodes }, { results: { deploy: { output: { undo: '{' } }, smoke: fails } });
  expect(run.eventsOf('node_end').at(-1)).toMatchObject({ role: 'compensation', status: 'failed' });
  expect(run.events.at(-1)).toMatchObject({ type: 'run_end', status: 'failed', resumable: false });
});

test('a resume asks nothing about items that were killed, if their failure was tolerated', async () => {
  const file = {
    nodes: withBodies({
      notify: { for_each: ['eu', 'us'], fail_fast: true, allow_failure: true, ...effect },
      smoke: { after: 'notify', ...plain },
    }),
  };
  const killed = { failure: 'exited with code 137', exitCode: 137 };
  const first = await simulate(file, { results: { notify: killed, smoke: fails } });
  expect(first.started).toEqual(['notify[0]', 'notify[1]', 'smoke']);

  const second = await simulate(file, { journal: first.journal, suspends: true });
  expect([second.record.status, second.started]).toEqual(['succeeded', ['smoke']]);
});

test('a gate that was approved is not reported as blocked when its renewal is never asked', async () => {
  const file = { nodes: withBodies({ review: gate, deploy: { after: 'review', ...effect } }) };
  const first = await simulate(file, { results: { deploy: fails }, decisions: [[50, 'review', 'approved']] });
  const second = await simulate(file, {
    journal: first.journal,
    at: first.eventsOf('gate_request')[0].expires_at,
    ending: { ending: 'superseded', reason: 'there is a newer commit' },
  });
  expect([second.record.status, second.started]).toEqual(['superseded', []]);
  expect(second.statuses).toEqual({ review: 'succeeded', deploy: 'blocked' });
});

test('an expired approval is asked for again after a crash in the middle of a cancellation', async () => {
  const nodes = withBodies({ review: gate, build: plain, deploy: { after: ['review', 'build'], ...effect } });
  const first = await simulate(
    { nodes },
    { results: { build: { takes: 500 } }, decisions: [[50, 'review', 'approved']], signalAt: 100 },
  );
  const journal = first.journal.slice(0, first.journal.findIndex(({ type }) => type === 'error') + 1);
  const at = first.eventsOf('gate_request')[0].expires_at;
  const second = await simulate({ nodes }, { journal, at, suspends: true });
  expect([second.record.status, second.eventsOf('gate_request').length]).toEqual(['suspended', 2]);
  expect(second.started).not.toContain('deploy');
});

test('a gate that control has just come back to asks only once, though its text has changed', async () => {
  const show = '${{ nodes.plan.outputs.target }}';
  const file = spec({
    nodes: {
      plan: { run: 'true', setup: true, writes: ['target'] },
      review: { approval: { decision_state: 'decision', resume_state: ['target'], show } },
      deploy: { run: 'true', writes: ['live'], ...effect },
    },
    state: { target: { type: 'string' }, live: { type: 'boolean' } },
    edges: [
      'plan > review',
      { from: 'review', to: 'deploy', when: "decision.status == 'approved'", reads: ['decision'] },
      { from: 'review', to: 'failed', default: true },
      { from: 'deploy', to: 'done', when: 'live == true', reads: ['live'] },
      { from: 'deploy', to: 'review', default: true },
    ],
    loops: [
      { nodes: ['review', 'deploy'], evaluate_after: 'deploy', reads: ['live'], exit_when: 'live == true' },
    ],
  });
  const first = await simulate(file, {
    results: { plan: { output: { target: 'staging' } }, deploy: { output: { live: false } } },
    decisions: [[50, 'review', 'approved']],
    controller: (clock) => ({ suspension: () => new Promise((done) => clock.at(clock.now() + 100, done)) }),
  });
  const cut = first.journal.findLastIndex(({ type, node }) => type === 'node_ready' && node === 'review');
  const second = await simulate(file, {
    journal: first.journal.slice(0, cut),
    results: { plan: { output: { target: 'prod' } }, deploy: { output: { live: true } } },
    decisions: [[200, 'review', 'approved']],
  });
  expect(second.eventsOf('gate_request').map(({ show }) => show)).toEqual(['staging', 'prod']);
  expect([second.record.status, second.started]).toEqual(['succeeded', ['plan:setup', 'deploy']]);
});
