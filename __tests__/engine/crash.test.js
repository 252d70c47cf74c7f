import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { loadGraph } from '../../src/graph/load.js';
import { cutEverywhere } from '../support/crashes.js';
import { errorsOf } from '../support/simulation.js';

const rarely = fc.nat(5).map((n) => n === 0);
const sketches = fc.record({
  nodes: fc.array(
    fc.record({
      kind: fc.constantFrom(
        'plain',
        'plain',
        'flaky',
        'slow',
        'tolerated',
        'setup',
        'effect',
        'effect',
        'idempotent',
        'gate',
        'join',
      ),
      after: fc.array(fc.nat(), { maxLength: 3 }),
      any: rarely,
      off: rarely,
      takes: fc.integer({ min: 1, max: 40 }),
    }),
    { minLength: 3, maxLength: 9, size: 'max' },
  ),
  concurrency: fc.integer({ min: 1, max: 4 }),
  /** Picks the one node that ends the run badly, if any does. */
  culprit: fc.nat(24),
});

const retry = { max_attempts: 2, delay: '7ms' };
const keysOf = {
  plain: { run: 'true', side_effects: [], writes: 'trail' },
  flaky: { run: 'true', side_effects: [], retry },
  slow: { run: 'true', side_effects: [], retry, timeout: '50ms' },
  tolerated: { run: 'true', side_effects: [], allow_failure: true },
  setup: { run: 'true', setup: true },
  effect: { run: 'true', side_effects: ['effect'] },
  idempotent: { run: 'true', side_effects: ['effect'], idempotent: true, retry },
  gate: { approval: {} },
  join: {},
};

function fileOf({ nodes, concurrency }) {
  const entries = nodes.map(({ kind, after, any, off }, index) => [
    `n${index}`,
    {
      ...keysOf[kind],
      ...(index > 0 &&
        after.length > 0 && { after: after.map((pick) => `n${pick % index}`), join: any ? 'any' : 'all' }),
      ...(off && { when: '1 == 2' }),
    },
  ]);
  return {
    concurrency,
    state: { trail: { type: 'array', merge: 'append' } },
    nodes: Object.fromEntries(entries),
  };
}

/** A body's output depends on all that it is given, except where an any-join makes that a race. */
function optionsOf({ nodes, culprit }) {
  const hasRaces = nodes.some(({ any }) => any);
  const results = ({ node, number, env, state, idempotencyKey }) => {
    const index = Number(node.id.slice(1));
    const { kind, takes } = nodes[index];
    if (kind === 'slow' && number === 1) return { takes: 1000 };
    const fails = kind === 'tolerated' || (number === 1 && ['flaky', 'idempotent'].includes(kind));
    if (fails || index === culprit) return { takes, failure: 'no' };
    if (kind === 'effect') return { takes };
    const given = JSON.stringify([idempotencyKey, hasRaces || [env, { ...state, trail: null }]]);
    const seen = createHash('sha1').update(given).digest('hex');
    return { takes, output: { seen, trail: [node.id] }, env: { [`FROM_${node.id}`]: 'x' } };
  };
  const decisions = nodes.flatMap(({ kind, takes }, index) =>
    kind === 'gate' ? [[takes * 3, `n${index}`, index === culprit ? 'rejected' : 'approved']] : [],
  );
  return { results, decisions };
}

test('a run that is cut after any event and resumed repeats no effect, loses no decision and ends the same', async () => {
  let cuts = 0;
  const endings = new Set();
  const property = fc.asyncProperty(sketches, async (sketch) => {
    const loaded = loadGraph('graph.json', JSON.stringify(fileOf(sketch)));
    fc.pre(errorsOf(loaded).length === 0);
    const outcome = await cutEverywhere(loaded.graph, optionsOf(sketch));
    cuts += outcome.cuts;
    endings.add(outcome.uncut.record.status);
  });
  await fc.assert(property, { seed: 4, numRuns: 600 });
  expect(cuts).toBeGreaterThan(10_000);
  expect([...endings].sort()).toEqual(['failed', 'rejected', 'succeeded']);
});
