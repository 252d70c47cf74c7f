import { nearestName } from '../../src/base/text.js';
import { resolveInputs } from '../../src/graph/declarations.js';
import { loadGraph } from '../../src/graph/load.js';
import { parseDelay, parseDuration } from '../../src/graph/shape/values.js';

test('durations chain, and only a delay may be zero', () => {
  expect(['1h30m', '1.5s', '5ms', '2d'].map(parseDuration)).toEqual([5_400_000, 1500, 5, 172_800_000]);
  for (const bad of ['', '5', '-1s', '0s', '1w', 's']) expect(parseDuration(bad)).toBeUndefined();
  expect(parseDelay('0s')).toBe(0);
});

test('only a near name is suggested, and guessing is bounded', () => {
  expect(nearestName('biuld', ['test', 'build'])).toBe('build');
  expect(nearestName('deploy', ['test', 'build'])).toBeUndefined();
  const names = new Set(Array.from({ length: 20_000 }, (_, index) => `node${index}`));
  const guesses = [...names].map((name) => nearestName(`${name}x`, names));
  expect(guesses[0]).toBe('node0');
  expect(guesses.at(-1)).toBeUndefined();
});

describe('inputs', () => {
  const { graph } = loadGraph(
    'g.yml',
    `nodes: { a: }
inputs:
  target: { default: staging, enum: [staging, production] }
  count: { type: number }
  tags: { default: [] }
  constructor:`,
  );

  test('text is typed and defaults are filled in', () => {
    const values = resolveInputs(graph, { count: '3', tags: '["a"]', constructor: '007' });
    expect(values).toEqual({ target: 'staging', count: 3, tags: ['a'], constructor: '007' });
  });

  test('one refusal names every problem', () => {
    expect(() => resolveInputs(graph, { tagz: '[]', target: 'prod', count: 'many' })).toThrow(
      /"tagz".*"tags".*staging, production.*"count" must be a number.*"constructor" is required/s,
    );
  });
});
