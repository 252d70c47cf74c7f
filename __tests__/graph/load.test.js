import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import fc from 'fast-check';
import { parse } from 'yaml';
import * as z from 'zod/mini';
import { dagSchema } from '../../src/graph/dag/schema.js';
import { loadGraph, loadGraphFile } from '../../src/graph/load.js';

const sample = `$schema: anything
x-shared: &shared { retry: { max_attempts: 3, delay: 0s }, timeout: 5s }
inputs:
  target: { default: staging, enum: [staging, production] }
state:
  total: { type: number, merge: reduce, reducer: sum, default: 0 }
defaults: { shell: sh, timeout: 1h30m, working_directory: app }
nodes:
  build:
    env: { PYTHON: 3.10 }
    writes: total
    run: |
      make
      make check
  lint: { <<: *shared, timeout: 2s, run: true, when: false }
  both:
  ship:
    after: [build, lint, build]
    join: { quorum: 2 }
    reads: ['workflow:both', total]
    script: { file: ship.js }
outputs:
  total: \${{ state.total }}
`;

function findings(text, file = 'g.yml') {
  const { source, diagnostics } = loadGraph(file, text);
  return diagnostics.map((fault) => source.locate(fault));
}

const brief = (text, file) => findings(text, file).map((f) => `${f.line}:${f.column} ${f.rule}`);
const plain = (graph) => JSON.stringify(graph, (_, value) => (value instanceof Map ? [...value] : value));

test('a graph becomes the model, with defaults applied', () => {
  const { graph, diagnostics } = loadGraph('ci/release.yml', sample);
  expect(diagnostics).toEqual([]);
  expect(graph).toMatchObject({ name: 'release', concurrency: 16 });
  expect(graph.fields.get('total').merge).toBe('sum');
  const { build, lint, both, ship } = Object.fromEntries(graph.nodes);
  expect(build).toMatchObject({
    body: { command: 'make\nmake check\n', shell: 'sh' },
    timeout: 5_400_000,
    workingDirectory: 'app',
    outgoing: [{ to: 'ship' }],
  });
  expect(build.env.get('PYTHON').evaluate(() => undefined)).toBe('3.10');
  expect(lint).toMatchObject({
    body: { command: 'true' },
    timeout: 2000,
    retry: { maxAttempts: 3, delay: 0 },
  });
  expect(lint.when.evaluate(() => undefined)).toBe(false);
  expect(both.body).toBeUndefined();
  expect(ship.incoming.map((edge) => edge.from)).toEqual(['build', 'lint']);
  expect(ship).toMatchObject({ trigger: { need: 2 }, readsNodes: [{ name: 'both' }] });
});

test('a BOM, CRLF and JSON give the same model', () => {
  const clean = plain(loadGraph('g.yml', sample).graph);
  expect(plain(loadGraph('g.yml', `\uFEFF${sample.replaceAll('\n', '\r\n')}`).graph)).toBe(clean);
  const json = JSON.stringify(parse(sample.replace('3.10', '"3.10"'), { merge: true }), null, '\t');
  expect(plain(loadGraph('g.json', json).graph)).toBe(clean);
});

test('names from the prototype are ordinary names', () => {
  const { graph, diagnostics } = loadGraph(
    'g.yml',
    'nodes:\n  __proto__:\n  constructor: { after: __proto__ }',
  );
  expect(diagnostics).toEqual([]);
  expect([...graph.nodes.keys()]).toEqual(['__proto__', 'constructor']);
  expect(brief('nodes: { a: { constructor: 1 } }')).toEqual(['1:15 unknown-key']);
});

test.each([
  ['', '1:1 empty-file'],
  ['---\n# nothing\n', '1:1 empty-file'],
  ['n\0o\0', '1:1 bad-encoding'],
  ['nodes: { a: }\n---\nnodes: { b: }', '2:1 syntax-error'],
  ['nodes:\n  a:\n\trun: x', '3:1 syntax-error'],
  ['nodes:\n  a:\n    when: ! inputs.dry', '3:13 syntax-error'],
  ['nodes: &a { b: *a }', '1:16 syntax-error'],
  ['- a', '1:1 wrong-type'],
  ['name: x', '1:1 missing-key'],
  ['nodes: {}', '1:8 bad-value'],
  ['nodes:\n  a:\n  a:', '3:3 duplicate-id'],
  ['{"nodes": {\n"a": {},\n"a": {}}}', '3:1 duplicate-id'],
  ['nodes:\n  a:\n  A:', '3:3 duplicate-id'],
  ['nodes:\n  a: { run: x, run: y }', '2:16 duplicate-key'],
  ['nodes:\n  1a:', '2:3 bad-identifier'],
  ['nodes:\n  a: { env: { A=B: c } }', '2:15 bad-identifier'],
  ['nodes:\n  a:\n    run:', '3:5 wrong-type'],
  ['nodes:\n  a: { run: x, script: y }', '2:16 two-bodies'],
  ['nodes:\n  a: { timeout: 30 }', '2:17 bad-duration'],
  ['nodes:\n  a: { timeout: 0s }', '2:17 bad-duration'],
  ['nodes:\n  a: { shell: zsh }', '2:15 bad-value'],
  ['nodes:\n  a: { retry: { max_attempts: 1.5 } }', '2:31 bad-value'],
  ['nodes:\n  a:\n  b: { after: [a, a], join: { quorum: 2 } }', '3:39 quorum-too-large'],
  ['nodes: { a: }\ninputs:\n  n: { type: number, default: x }', '3:31 wrong-type'],
  ['nodes: { a: }\ninputs:\n  n: { default: x, enum: [y] }', '3:17 bad-value'],
  ['nodes: { a: }\nstate:\n  n: { type: string, merge: append }', '3:29 unusable-merge'],
  ['nodes: { a: }\nstate:\n  n: { merge: reduce }', '3:15 reducer-missing'],
])('%j gives %s', (text, expected) => {
  expect(brief(text)).toEqual([expected]);
});

test('broken JSON is called JSON, and flow YAML is still YAML', () => {
  expect(findings('{"nodes": {\n"a": {},}}', 'g.json')).toMatchObject([
    { line: 2, message: expect.stringContaining('JSON') },
  ]);
  expect(findings('{"nodes": {a: {}}}')).toEqual([]);
});

test('faults come together, with fixes, and the nodes are kept', () => {
  const text =
    'nodes:\n  build: { working-directory: x, if: true }\n  deploy: { after: [biuld], join: anyy }\n  z: { needs: build }';
  expect(findings(text).map(({ fix }) => fix)).toEqual(
    ['working_directory', 'when', 'any', 'after', 'build'].map((name) => `did you mean "${name}"?`),
  );
  expect(findings(text).at(-1)).toMatchObject({
    message: '"deploy" comes after "biuld", which is not a node',
    line: 3,
    column: 21,
    length: 5,
  });
  expect(loadGraph('g.yml', text).graph.nodes.get('z').incoming).toHaveLength(1);
});

test('places narrow to text, follow aliases and fall back to an ancestor', () => {
  const { source } = loadGraph('g.yml', sample);
  const locate = (place) => source.locate({ rule: 'r', severity: 'error', message: '', place });
  expect(locate({ path: ['nodes', 'build', 'run'], text: 'check' })).toMatchObject({ line: 14, column: 12 });
  expect(locate({ path: ['nodes', 'lint', 'retry', 'delay'] })).toMatchObject({ line: 2, length: 2 });
  expect(locate({ path: ['nodes', 'ship', 'retry', 'delay'] })).toMatchObject({ line: 17, column: 3 });
});

test('a long line is cut around the fault', () => {
  const [finding] = findings(`{"description": "${'x'.repeat(5000)}", "nodes": {"a": {"oops": 1}}}`);
  expect(finding.column).toBeGreaterThan(5000);
  expect(finding.sourceLine.length).toBeLessThan(210);
  expect(finding.sourceLine.substr(finding.sourceColumn - 1, finding.length)).toBe('"oops"');
});

describe('limits', () => {
  const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');
  const nested = (depth) => '['.repeat(depth) + ']'.repeat(depth);

  test('20,000 nodes may share an anchor', () => {
    const { graph, diagnostics } = loadGraph(
      'g.yml',
      `x-a: &a { run: x }\nnodes:\n${lines(20_000, (n) => `  n${n}: *a`)}`,
    );
    expect(diagnostics).toEqual([]);
    expect(graph.nodes.size).toBe(20_000);
  });

  test('64 levels are allowed', () => {
    expect(findings(`nodes: { a: }\nx-a: ${nested(63)}`)).toEqual([]);
  });

  test.each([
    ['nodes', `nodes:\n${lines(20_001, (n) => `  n${n}:`)}`, /20,000/],
    ['65 levels', `x-a: ${nested(64)}`, /64/],
    ['deep YAML', `x-a: ${nested(100_000)}`, /64/],
    ['deep block YAML', `${'- '.repeat(100_000)}a`, /64/],
    ['deep JSON', `{"x-a": ${nested(100_000)}}`, /64/],
    ['depth through aliases', `a0: &a0 []\n${lines(70, (n) => `a${n + 1}: &a${n + 1} [*a${n}]`)}`, /64/],
    ['an alias bomb', `a0: &a0 x\n${lines(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`, /aliases/],
  ])('%s', (_, text, message) => {
    expect(findings(text)).toMatchObject([
      { rule: 'limit-exceeded', message: expect.stringMatching(message) },
    ]);
  });
});

test('files that cannot be read as a graph say why', () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'graphgate-'));
  const file = path.join(folder, 'g.yml');
  try {
    expect(() => loadGraphFile(file)).toThrow(/g\.yml: no such file/);
    expect(() => loadGraphFile(folder)).toThrow(/folder/);
    fs.writeFileSync(file, 'name: café', 'latin1');
    expect(loadGraphFile(file).diagnostics[0].message).toMatch(/UTF-8/);
    fs.writeFileSync(file, '\uFEFFname: x', 'utf16le');
    expect(loadGraphFile(file).diagnostics[0].message).toMatch(/UTF-16/);
    fs.truncateSync(file, 17 * 1024 * 1024);
    expect(() => loadGraphFile(file)).toThrow(/16 MiB/);
  } finally {
    fs.rmSync(folder, { recursive: true });
  }
});

test('the shape gives a JSON Schema with a description on every key', () => {
  const keys = [];
  JSON.stringify(z.toJSONSchema(dagSchema), (name, value) => {
    if (name === 'properties') keys.push(...Object.entries(value));
    return value;
  });
  expect(keys.map(([name]) => name)).toContain('quorum');
  expect(keys.filter(([, schema]) => !schema.description)).toEqual([]);
});

test('no mutation of a file makes loading or locating throw', () => {
  const piece = fc.constantFrom(
    ...'{}[]:,-?*&!|>"\'#%\n\t ',
    '',
    '<<: ',
    '*shared',
    '${{',
    'null',
    '---\n',
    '!!set ',
    '!!omap ',
    '1e999',
  );
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(12), piece), { minLength: 1, maxLength: 3 });
  const original = fc.constantFrom(
    ['g.yml', sample],
    ['g.json', JSON.stringify(parse(sample, { merge: true }))],
  );
  const property = fc.property(original, edits, ([file, clean], changes) => {
    let text = clean;
    for (const [position, length, insert] of changes) {
      const at = position % text.length;
      text = text.slice(0, at) + insert + text.slice(at + length);
    }
    const { source, graph, diagnostics } = loadGraph(file, text);
    expect(graph !== undefined || diagnostics.length > 0).toBe(true);
    for (const fault of diagnostics) expect(source.locate(fault).column).toBeGreaterThan(0);
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});
