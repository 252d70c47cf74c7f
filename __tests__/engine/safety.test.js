// Rules that matter only when two things coincide, which generated graphs seldom bring about.
import { simulate, withBodies } from '../support/simulation.js';

const fails = { failure: 'exited with code 1' };
const gate = { approval: {} };
const effect = { side_effects: ['cloud'] };
const plain = { side_effects: [] };
const onePass = (...nodes) => ({ once: { nodes, exit_when: 'loop.iteration == 1', max_iterations: 2 } });
const timeOf = (run, type, node) => run.eventsOf(type).find((event) => event.node === node).at;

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
