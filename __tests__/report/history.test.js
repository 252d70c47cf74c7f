import { explanation } from '../../src/report/history/explain.js';
import { RunHistory, criticalPath } from '../../src/report/history/history.js';
import { timeline } from '../../src/report/summary/timeline.js';
import { Redactor } from '../../src/secrets/redactor.js';

const ready = (node, at) => ({ type: 'node_ready', node, at });
const start = (node, at) => ({ type: 'node_start', node, attempt: 1, at });
const begin = (node, at) => [ready(node, at), start(node, at)];
const end = (node, at, status = 'succeeded') => ({ type: 'node_end', node, status, at });
const pathOf = (...events) => criticalPath(new RunHistory(events.flat())).map(({ label }) => label);

test('the path follows the dependency that completed a quorum', () => {
  const race = [
    ...begin('slow', 0),
    ...begin('fast', 0),
    end('fast', 1),
    ...begin('join', 1),
    end('slow', 5),
  ];
  expect(pathOf(race, end('join', 9))).toEqual(['fast', 'join']);
});

test('the path follows a slot, and not a branch that was stopped', () => {
  expect(pathOf(ready('b', 0), begin('a', 0), end('a', 4), start('b', 4), end('b', 6))).toEqual(['a', 'b']);
  const told = { type: 'node_stop', node: 'lost', status: 'cancelled', at: 2 };
  const stop = [end('won', 2), { type: 'group_stop', at: 2 }, told, end('lost', 3)];
  expect(pathOf(begin('won', 0), begin('lost', 0), stop, begin('j', 3), end('j', 4))).toEqual(['won', 'j']);
});

test('ten seconds stay legible beside three days', () => {
  const later = 10_000 + 3 * 86_400_000;
  const events = [
    [...begin('build', 0), ...begin('lint', 0), end('lint', 5000), end('build', 10_000)],
    [...begin('review', 10_000), { type: 'gate_request', node: 'review', at: 10_000 }],
    [{ type: 'gate_decision', node: 'review', decision: {}, at: later }, end('review', later)],
    [...begin('deploy', later), end('deploy', later + 10_000)],
  ].flat();
  const [{ markdown }] = timeline(events, new Redactor());
  expect(markdown).toMatch(
    /\* build +\|█{18} +\| 10s\n {2}lint +\|░{9} +\| 5s\n\* review \| +·{4} +\| waited 3d/,
  );
  expect(markdown).toContain('Working: 20s. Waiting for people: 3d.');
});

test('a chain of 20,000 gives a short timeline and a short explanation', () => {
  const nodes = Array.from({ length: 20_000 }, (_, at) => `n${at}`);
  const after = nodes.slice(1).map((node, at) => [node, [nodes[at]]]);
  const outline = { after, quorums: [], guards: [], routes: [], loops: [] };
  const events = [
    { type: 'run_start', name: 'long', run_id: 'r', nodes, state: {}, outline, at: 0 },
    ...nodes.flatMap((node, at) => [...begin(node, at), end(node, at + 1)]),
  ];
  expect(timeline(events, new Redactor())[0].markdown).toContain('19960 more rows are left out');
  expect(explanation(events, 'n19999', new Redactor())).toMatch(/… 19994 steps left out\n← n1 (.*\n)+← n0 /);
});
