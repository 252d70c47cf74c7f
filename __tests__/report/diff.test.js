import fs from 'node:fs';
import { parse } from 'yaml';
import { loadGraph } from '../../src/graph/load.js';
import { diffGraphs } from '../../src/tools/diff/diff.js';
import { Workspace } from '../support/workspace.js';

const spec = fs.readFileSync('examples/graph-spec/graph.yml', 'utf8');
const dag = `state:
  key: { type: string, sensitive: true }
nodes:
  build: { run: make, timeout: 10m }
  review:
    after: build
    timeout: 1h
    approval: { approvers: [ann, bob], minimum: 2, files: [plan], show: plan }
  ship: { after: [review, build], run: ./ship }
`;

function diff(old, now) {
  return diffGraphs(loadGraph('old.yml', old), loadGraph('new.yml', now)).map(
    ({ direction, subject, text }) => `${direction} ${subject}: ${text}`,
  );
}

test.each([
  ['[review, build]', 'build', 'loosens node "ship": side effect is no longer gated by review'],
  ['timeout: 1h', "timeout: 1h\n    when: github.ref == 'x'", 'loosens gate "review": can now be skipped'],
  ['./ship', './ship, join: any', 'loosens node "ship": side effect can now skip review'],
  [/approval: .*/, 'run: x', 'loosens gate "review": removed'],
  ['ann, bob', 'ann, bob, eve', 'loosens gate "review": approvers: added eve'],
  ['approvers: [ann, bob], ', '', 'loosens gate "review": approvers: ann, bob → anyone with write access'],
  ['minimum: 2', 'minimum: 1', 'loosens gate "review": minimum: 2 → 1'],
  ['minimum: 2', 'minimum: 2, allow_self: true', 'loosens gate "review": allow_self'],
  ['minimum: 2', 'minimum: 2, via: [comment, review]', 'loosens gate "review": via: added review'],
  ['1h', '2h', 'loosens gate "review": expiry (timeout): 1h → 2h'],
  [' files: [plan],', '', 'loosens gate "review": pinned files: dropped plan'],
  [', show: plan', '', 'loosens gate "review": show'],
  ['[review, build]', 'review', 'loosens node "ship": after: dropped build'],
  ['    after: build\n', '', 'loosens gate "review": after: dropped build'],
  ['./ship', './ship -f', 'changes node "ship": side effect changed behind review, run'],
  ['./ship', './ship, modifies: plan', 'loosens node "ship": modifies'],
  ['./ship', './ship, idempotent: true', 'loosens node "ship": idempotent'],
  ['./ship', './ship, retry: { max_attempts: 2 }', 'loosens node "ship": retries of a side effect'],
  ['make', 'make, allow_failure: true', 'loosens node "build": allow_failure'],
  ['state:', 'fail_fast: false\nstate:', 'loosens graph: fail_fast: true → false'],
  [
    'make',
    'make, retry: { max_attempts: 1, exit_codes: [75] }',
    'tightens node "build": retry.exit_codes: any → 75',
  ],
  [
    'make',
    'make, retry: { max_attempts: 1, max_delay: 1m }',
    'changes node "build": retry.max_delay: none → 1m',
  ],
  ['make', 'make, secrets: [KEY]', 'loosens node "build": secrets: added KEY'],
  ['make', 'make, env: { at: x }', 'changes node "build": env.at'],
  [', timeout: 10m', '', 'loosens node "build": timeout: 10m → none'],
  ['10m', '5m', 'tightens node "build": timeout: 10m → 5m'],
  [', sensitive: true', '', 'loosens field "key": sensitive'],
  [
    /$/,
    '  mail: { run: x, side_effects: [mail] }',
    'loosens node "mail": side effect (mail) added with no gate',
  ],
])('%s becomes %j', (from, to, first) => {
  expect(diff(dag, dag.replace(from, to))[0]).toContain(first);
});

test.each([
  ['on_expired: abandoned', 'on_expired: publish', 'loosens node "publish": side effect can now skip review'],
  ['max_steps: 40', 'max_steps: 50', 'loosens graph: max_steps: 40 → 50'],
  ['max_iterations: 3', 'max_iterations: 9', 'loosens loop "revise": max_iterations: 3 → 9'],
  ['priority: 1', 'priority: 3', 'changes gate "review": guard 1'],
  ['retry, latency, ', '', 'changes graph: changed under observability'],
])('in a Graph Spec, %s becomes %j', (from, to, first) => {
  expect(diff(spec, spec.replace(from, to))[0]).toContain(first);
});

describe('a dependency that is swapped for another', () => {
  const checks = 'nodes:\n  build: { run: a }\n  test: { after: build, run: b }\n  lint: { run: c }\n';
  const graph = (after, kind) => `${checks}  last: { after: ${after}, ${kind} }`;
  const effect = 'run: d, side_effects: [site]';
  const unhooked = 'now comes after lint instead of test, so it can start without waiting for test';
  test.each([
    ['test', 'lint', effect, `loosens node "last": ${unhooked}`],
    ['test', 'lint', 'approval: {}', `loosens gate "last": ${unhooked}`],
    ['test', 'lint', 'run: d', `changes node "last": ${unhooked}`],
    [
      'build',
      'test',
      effect,
      'changes node "last": now comes after test instead of build, which it still waits for',
    ],
  ])('%s for %s, with %s', (from, to, kind, line) => {
    expect(diff(graph(from, kind), graph(to, kind))).toEqual([line]);
  });
});

test('dropping the last mention of a secret opens it to every node', () => {
  const old = dag.replace('./ship', './ship, secrets: [KEY, GITHUB_TOKEN]');
  expect(diff(old, dag)).toEqual([
    expect.stringContaining('loosens secret "KEY": no node names it now'),
    'tightens node "ship": secrets: dropped GITHUB_TOKEN, KEY',
  ]);
  expect(diff(old.replace('make', 'make, secrets: [KEY]'), old).join()).not.toContain('loosens');
});

test('a rename is one line, and formatting is none', () => {
  expect(diff(dag, dag.replaceAll('review', 'sign'))).toEqual(['changes gate "sign": renamed from "review"']);
  const reworded = dag
    .replace('ann, bob', 'Bob, ann')
    .replace('1h', '60m')
    .replace('after: build', 'after: [build] # why');
  expect(diff(dag, reworded)).toEqual([]);
  const reordered = parse(spec);
  for (const list of ['nodes', 'edges', 'state']) reordered[list].reverse();
  expect(diff(spec, JSON.stringify(reordered))).toEqual([]);
});

test('gates are matched by id, however the order of the nodes has changed', () => {
  const stages = (gates) =>
    gates.flatMap((gate, n) => [
      [gate, { ...(n > 0 && { after: `e${n - 1}` }), approval: { message: gate } }],
      [`e${n}`, { after: gate, run: `step ${n}` }],
    ]);
  const graph = (gates) => JSON.stringify({ nodes: Object.fromEntries(stages(gates)) });
  const lines = diff(graph(['a', 'b', 'c', 'd']), graph(['c', 'a', 'x', 'd']));
  expect(lines.filter((line) => line.includes('gated by'))).toEqual([
    'loosens node "e0": side effect is no longer gated by a',
    'loosens node "e1": side effect is no longer gated by b',
    'loosens node "e2": side effect is no longer gated by b',
    'loosens node "e3": side effect is no longer gated by b',
    'tightens node "e0": side effect is now gated by c',
    'tightens node "e1": side effect is now gated by c',
    'tightens node "e2": side effect is now gated by x',
    'tightens node "e3": side effect is now gated by x',
  ]);
});

test('leaving more out of checkpoints loosens', () => {
  const excluding = `checkpoint: { exclude: [~/.kube/config] }\n${dag}`;
  expect(diff(dag, excluding)).toEqual(['loosens graph: checkpoint_exclude: added ~/.kube/config']);
  expect(diff(excluding, dag)).toEqual(['tightens graph: checkpoint_exclude: dropped ~/.kube/config']);
  expect(diff(spec, spec.replace('checkpoint_exclude: [', '$&tmp, '))).toEqual([
    'loosens graph: checkpoint_exclude: added tmp',
  ]);
});

test('what an error hides is not reported as no change', () => {
  expect(diff(dag, dag.replace('make', 'make, secret: [KEY]')).join()).toContain(
    'the new version has errors',
  );
});

test('the exit code is 0 unless a file cannot be used', async () => {
  const workspace = new Workspace(dag, { 'new.yml': dag.replace('1h', '2h'), 'torn.yml': 'nodes: [' });
  const results = await Promise.all(
    ['graph.yml', 'new.yml', 'torn.yml'].map((file) => workspace.cli(['diff', 'graph.yml', file])),
  );
  expect(results.map(({ code }) => code)).toEqual([0, 0, 2]);
  expect(results[0].stdout).toBe('No change.\n');
  expect(results[1].stdout).toContain('1 change, 1 marked as loosening.');
});

test('a condition on a compensation loosens it', () => {
  const undone = (keys) => `nodes: { a: { run: x, compensate: { run: y${keys} } } }`;
  expect(diff(undone(''), undone(', when: failure.node'))).toEqual([
    'loosens node "a": compensate.when: none → "failure.node"',
  ]);
});
