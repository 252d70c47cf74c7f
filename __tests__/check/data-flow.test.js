import { listFindings } from '../../src/check/check.js';
import { loadSpec } from '../support/spec.js';

const found = (parts) =>
  listFindings(loadSpec(parts)).map(({ severity, message }) => `${severity}: ${message}`);
const guarded = (from, to, field = 'x') => ({ from, to, when: `${field}.ok`, reads: [field] });
const otherwise = (from, to) => ({ from, to, default: true });

describe('a read', () => {
  test('on a failure route is reported once, with the path', () => {
    const nodes = {
      intake: {},
      draft: { writes: ['notes'], on_failure: 'publish' },
      publish: { reads: ['notes'] },
      archive: { reads: ['notes'] },
    };
    expect(found({ nodes, edges: ['intake > draft > publish > archive > done'] })).toEqual([
      'error: "publish" reads "notes", which has no value on intake → draft (fails) → publish',
    ]);
  });

  const afterFailure = (more = {}) => ({
    state: { go: { initial: true } },
    nodes: {
      draft: { writes: ['notes', 'title'], on_failure: 'pick' },
      index: { writes: ['tags'] },
      pick: { reads: ['go'] },
      post: { reads: ['notes', 'title'] },
      mail: { reads: ['notes', 'tags'] },
      ...more,
    },
    edges: [
      'draft > index > pick',
      guarded('pick', 'post', 'go'),
      otherwise('pick', 'mail'),
      'post > done',
      'mail > done',
    ],
  });

  test('of several fields, by several nodes, is one finding if one failure route is to blame', () => {
    expect(listFindings(loadSpec(afterFailure()))).toMatchObject([
      {
        message:
          '"post" reads "notes", which has no value on draft (fails) → pick → post; likewise "title", "tags"',
        related: [{ message: '"mail" reads "notes" too' }, { message: '"mail" reads "tags" too' }],
      },
    ]);
  });

  test('that would be unset without the failure is a mistake of its own', () => {
    const parts = afterFailure({ index: {}, post: { reads: ['notes'], writes: ['tags'] } });
    expect(found(parts)).toEqual([
      expect.stringMatching(/"notes".*\(fails\)/),
      expect.stringMatching(/"tags"/),
    ]);
  });

  const fanOut = (join, writers, more = {}) => ({
    state: { x: { type: 'array', merge: 'append' } },
    nodes: {
      fork: {},
      ...Object.fromEntries(
        ['a', 'b', 'c'].map((id) => [id, { writes: writers.includes(id) ? ['x'] : [], ...more[id] }]),
      ),
      meet: { join, reads: ['x'] },
    },
    edges: ['fork > a > meet > done', 'fork > b > meet', 'fork > c > meet'],
    parallel_groups: [{ source: 'fork', branches: ['a', 'b', 'c'], join: 'meet' }],
  });

  test.each([
    [{ strategy: 'all' }, 'a', 0],
    [{ strategy: 'quorum', quorum: 2 }, 'ab', 0],
    [{ strategy: 'quorum', quorum: 2 }, 'a', 1],
    [{ strategy: 'any' }, 'abc', 0],
    [{ strategy: 'any' }, 'ab', 1],
  ])('at a join %j of what %s write gives %d findings', (join, writers, count) => {
    expect(found(fanOut(join, writers))).toHaveLength(count);
  });

  test('of several fields that a join does not wait for is one finding', () => {
    const parts = fanOut({ strategy: 'any' }, 'a', { b: { writes: ['y'] }, c: { writes: ['z'] } });
    parts.nodes.meet.reads = ['x', 'y', 'z'];
    expect(listFindings(loadSpec(parts))).toMatchObject([
      {
        message: '"meet" reads "x", which has no value on fork → b → meet; likewise "y", "z"',
        fix: expect.stringContaining('"meet" does not wait'),
      },
    ]);
  });

  test('after a join is blamed on the failure within a branch, not on its sibling', () => {
    const parts = fanOut({ strategy: 'all' }, '', { a: { writes: ['x', 'y'], on_failure: 'mend' } });
    Object.assign(parts.nodes, { mend: {}, meet: { ...parts.nodes.meet, reads: ['x', 'y'] } });
    parts.edges.push('mend > meet');
    expect(found(parts)).toEqual([
      'error: "meet" reads "x", which has no value on fork → a (fails) → mend → meet; likewise "y"',
    ]);
  });

  test('is not blamed on a node or a join that has no part in it', () => {
    const parts = fanOut({ strategy: 'any' }, '');
    parts.nodes.done = { kind: 'terminal', writes: ['x'] };
    expect(listFindings(loadSpec(parts))).toMatchObject([
      { fix: 'write it on that path, or make it initial' },
    ]);
    const nodes = { a: {}, b: { reads: ['x'], writes: ['x'] } };
    expect(listFindings(loadSpec({ nodes, edges: ['a > b > done'] }))).toMatchObject([
      { fix: expect.stringContaining('"b" writes it only when it ends') },
    ]);
  });

  test("of a sibling's field is a warning if it has a value anyway", () => {
    const parts = fanOut({ strategy: 'all' }, 'a', { b: { reads: ['x'] } });
    expect(found(parts)).toEqual([expect.stringMatching(/^error: "b" reads "x".* on fork → b$/)]);
    parts.state.x.initial = true;
    expect(found(parts)).toEqual([expect.stringMatching(/^warning: "b" reads "x" while "a"/)]);
  });

  test.each([
    [{}, {}, 0],
    [{ timeout: '10m' }, {}, 1],
    [{}, { on_failure: 'mend' }, 1],
  ])(
    'after exhaustion counts on a write only if the loop cannot end without it: %j %j',
    (loop, probe, count) => {
      const parts = {
        nodes: { probe: { writes: ['x'], ...probe }, mend: {}, explain: { reads: ['x'] } },
        edges: [guarded('probe', 'done'), otherwise('probe', 'mend'), 'mend > probe', 'explain > failed'],
        loops: [
          {
            nodes: ['probe', 'mend'],
            exit_when: 'x.ok',
            reads: ['x'],
            evaluate_after: 'probe',
            on_exhausted: 'explain',
            ...loop,
          },
        ],
      };
      expect(found(parts)).toHaveLength(count);
    },
  );
});

test('a write-once field may have two writers only on different routes', () => {
  const state = { x: { initial: true }, version: { merge: 'reject-conflict' } };
  const nodes = { pick: { reads: ['x'] }, a: { writes: ['version'] }, b: { writes: ['version'] } };
  const edges = (last) => [guarded('pick', 'a'), otherwise('pick', 'b'), 'b > done', last];
  expect(found({ state, nodes, edges: edges('a > done') })).toEqual([]);
  expect(found({ state, nodes, edges: edges('a > b') })).toEqual([
    expect.stringMatching(/^error: .*twice on a → b$/),
  ]);
});

test('a field that is not persistent may be read after a gate only if it is written again', () => {
  const parts = (writes) => ({
    state: { kept: { initial: true }, image: { persist: false } },
    nodes: {
      build: { writes: ['image'] },
      review: { approval: { decision_state: 'verdict', resume_state: ['kept'] } },
      again: { writes },
      deploy: { reads: ['image'] },
    },
    edges: [
      'build > review',
      guarded('review', 'again', 'verdict'),
      otherwise('review', 'failed'),
      'again > deploy > done',
    ],
  });
  expect(found(parts(['image']))).toEqual([]);
  expect(found(parts([]))).toEqual([expect.stringMatching(/^warning: .* on review → again → deploy$/)]);
});

describe('a field that is not persistent', () => {
  const rulesFor = (resumed, read) =>
    listFindings(
      loadSpec({
        state: { kept: { initial: true }, x: { initial: true, persist: false } },
        nodes: {
          review: { reads: ['x'], approval: { decision_state: 'verdict', resume_state: [resumed] } },
          deploy: { reads: read },
        },
        edges: [guarded('review', 'deploy'), otherwise('review', 'failed'), 'deploy > done'],
      }),
    ).map(({ rule }) => rule);

  test("is lost to the gate's own guards", () => {
    expect(rulesFor('kept', [])).toEqual(['volatile-read-after-pause']);
  });

  test('is reported once when the gate resumes with it', () => {
    expect(rulesFor('x', ['x'])).toEqual(['state-not-persistent']);
  });
});

test('a write-once field may be written after a loop that only failures exhaust', () => {
  const parts = {
    state: { x: { merge: 'reject-conflict' } },
    nodes: { fetch: { writes: ['x'], on_failure: 'fetch' }, cached: { writes: ['x'] } },
    edges: ['fetch > done', 'cached > done'],
    loops: [
      { nodes: ['fetch'], exit_when: 'x.ok', reads: ['x'], evaluate_after: 'fetch', on_exhausted: 'cached' },
    ],
  };
  expect(found(parts)).toEqual([]);
});
