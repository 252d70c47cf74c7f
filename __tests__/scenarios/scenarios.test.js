import fs from 'node:fs';
import path from 'node:path';
import Ajv from 'ajv';
import { parse } from 'yaml';
import { root } from '../../scripts/transpile.js';
import { listSuiteFindings, runScenarioFiles } from '../../src/tools/scenarios/suite.js';
import { spec } from '../support/spec.js';
import { Workspace } from '../support/workspace.js';

const graph = `
inputs: { live: { type: boolean, default: true } }
state: { count: { type: number } }
nodes:
  init: { run: x, setup: true, when: 'false' }
  build: { run: x, writes: count, timeout: 1m, retry: { max_attempts: 2 } }
  each: { after: build, run: x, for_each: [a, b], max_parallel: 1 }
  review: { after: each, approval: { fields: { channel: { default: stable } } }, timeout: 1d }
  deploy: { after: review, run: x, when: state.count > 1 && inputs.live }
  tell: { after: deploy, run: x }
`;

const suiteOf = (subject, file) => runScenarioFiles([new Workspace(subject, { 'graph.test.yml': file }).dir]);
const findingsOf = async (scenario, subject = graph) =>
  listSuiteFindings(await suiteOf(subject, `scenarios:\n  one: ${scenario}\n`));
const deploys = 'stubs: { build: { writes: { count: 2 } } }, decisions: { review: approve }';

test('every example has scenarios, which pass, fit the schema and cover every DAG', async () => {
  const examples = path.join(root, 'examples');
  const graphs = fs.readdirSync(examples).map((name) => path.join(examples, name, 'graph.yml'));
  const suite = await runScenarioFiles(graphs.filter((file) => fs.existsSync(file)));
  expect(listSuiteFindings(suite)).toEqual([]);
  const gaps = suite.coverage.filter(({ missed }) => missed.length > 0);
  expect(gaps.map((one) => path.basename(path.dirname(one.graph)))).toEqual(['graph-spec']);
  const read = (file) => parse(fs.readFileSync(file, 'utf8'));
  const fits = new Ajv({ allowUnionTypes: true }).compile(
    read(path.join(root, 'schemas/scenarios.schema.json')),
  );
  expect(suite.files.filter(({ file }) => !fits(read(file)))).toEqual([]);
});

test.each([
  '{ stubs: { build: { timeout: true } }, expect: { status: failed, nodes: { build: { attempts: 2 } } } }',
  '{ stubs: { each: { items: { 1: { output: 2 }, a: { output: 1 } } } }, expect: { status: suspended, outputs: { each: [1, 2] }, state: { count: 0 } } }',
  "{ stubs: { each: { items: { a: { fail: true } } } }, expect: { status: failed, not_ran: 'each[1]' } }",
  '{ cancel: { at: 2h }, expect: { status: cancelled, ran: review } }',
  '{ cancel: { during: each }, expect: { status: cancelled, not_ran: review } }',
  '{ cancel: { during: review }, resume: true, expect: { status: suspended } }',
  `{ ${deploys}, crash: { after: review }, expect: { route: [build, each, review, deploy, tell] } }`,
  `{ ${deploys}, crash: { after: deploy }, expect: { status: succeeded, nodes: { deploy: { visits: 1 } } } }`,
  `{ ${deploys}, crash: { during: 'each[1]' }, expect: { status: succeeded } }`,
  `{ ${deploys}, crash: { during: deploy }, doubts: { deploy: retry }, expect: { status: succeeded } }`,
  '{ decisions: { review: { approve: {}, after: 5h } }, crash: { at: 1h }, expect: { status: succeeded } }',
])('%s passes', async (scenario) => expect(await findingsOf(scenario)).toEqual([]));

const ends = 'expect: { status: suspended }';
test.each([
  [`{ stub: {}, ${ends} }`, 'unknown-key', 'did you mean "stubs"'],
  [`{ stubs: { biuld: {} }, ${ends} }`, 'unknown-node', 'did you mean "build"'],
  [`{ stubs: { __proto__: {} }, ${ends} }`, 'unknown-node', '__proto__'],
  [`{ stubs: { review: {} }, ${ends} }`, 'bad-stub', 'is a gate'],
  [`{ stubs: { build: { writes: { cont: 1 } } }, ${ends} }`, 'unknown-field', 'did you mean "count"'],
  [`{ inputs: { lve: true }, ${ends} }`, 'unknown-input', 'did you mean "live"'],
  [`{ inputs: { live: 3 }, ${ends} }`, 'bad-input', 'must be a boolean'],
  [`{ decisions: { build: approve }, ${ends} }`, 'unknown-gate', '"build"'],
  [`{ decisions: { review: { approve: { chanel: x } } }, ${ends} }`, 'bad-decision', 'unknown field'],
  [`{ decisions: { review: { by: me } }, ${ends} }`, 'bad-decision', 'needs one of'],
  ['{ expect: { ran: [] } }', 'expects-nothing', 'expects nothing'],
  ['{ expect: { not_ran: deploy } }', 'expectation-failed', 'the run ended suspended'],
  [
    '{ stubs: { build: { fail: true } }, expect: { not_ran: deploy } }',
    'expectation-failed',
    'add "status: failed"',
  ],
  ["{ expect: { status: suspended, not_ran: 'each[2]' } }", 'expects-nothing', '"each" had 2 items'],
  ["{ expect: { status: suspended, not_ran: 'each[01]' } }", 'unknown-node', 'each[01]'],
  [
    "{ stubs: { build: { fail: true } }, expect: { status: failed, not_ran: 'each[0]' } }",
    'expects-nothing',
    'never came to its list',
  ],
  ["{ expect: { status: suspended, not_ran: 'init:setup' } }", 'expects-nothing', 'only a resume'],
  ['{ expect: { not_ran: deplyo } }', 'unknown-node', 'did you mean "deploy"'],
  [`{ stubs: { deploy: {} }, ${ends} }`, 'never-used', 'stubs.deploy'],
  [`{ stubs: { build: { attempts: [{}, {}] } }, ${ends} }`, 'never-used', 'attempts[1]'],
  [`{ stubs: { each: { items: { c: {} } } }, ${ends} }`, 'never-used', 'items.c'],
  [`{ crash: { during: deploy }, ${ends} }`, 'never-used', 'crash'],
  [`{ resume: true, ${ends} }`, 'never-used', 'resume'],
  [`{ doubts: { deploy: retry }, ${ends} }`, 'never-used', 'doubts.deploy'],
  ['{ decisions: { review: [approve, reject] }, expect: { ran: review } }', 'never-used', 'review[1]'],
  [
    '{ decisions: { review: { reject: no, after: 2d } }, expect: { status: expired } }',
    'never-used',
    'expired',
  ],
  [`{ stubs: { each: { timeout: true } }, ${ends} }`, 'endless-run', 'no timeout stops it'],
  ['{ expect: { status: succeeded } }', 'expectation-failed', 'actual:   "suspended"'],
  ['{ expect: { status: suspended, route: [build, each] } }', 'expectation-failed', 'they part at step 3'],
  ['{ expect: { status: suspended, state: { count: 1 } } }', 'expectation-failed', 'actual:   0'],
  ['{ expect: { status: suspended, outputs: { deploy: {} } } }', 'expectation-failed', 'actual:   nothing'],
  [`{ ${deploys}, expect: { not_ran: deploy } }`, 'expectation-failed', 'is true, with state.count = 2'],
  [
    '{ decisions: { review: approve }, expect: { ran: tell } }',
    'expectation-failed',
    'is false, with state.count = 0',
  ],
])('%s is reported as %s', async (scenario, rule, words) => {
  const findings = await findingsOf(scenario);
  expect(findings).toMatchObject([{ rule, line: 2, file: expect.stringContaining('graph.test.yml') }]);
  expect(`${findings[0].message}\n${findings[0].fix}`).toContain(words);
});

test('a loop that only a budget would end is cut short', async () => {
  const endless = `nodes: { a: { run: x } }\nloops: { l: { nodes: a, exit_when: nodes.a.outputs.ok, timeout: 9d } }`;
  expect(await findingsOf('{ expect: { status: exhausted } }', endless)).toMatchObject([
    { rule: 'endless-run' },
  ]);
});

test('a design is played with placeholders and its own reducer, and gaps in coverage do not fail it', async () => {
  const design = spec({
    state: { score: { type: 'number' }, notes: { type: 'object', merge: 'reduce', reducer: 'best_of' } },
    nodes: { judge: { writes: ['score', 'notes'] }, polish: { writes: ['notes'] } },
    edges: [
      { from: 'judge', to: 'done', when: 'score > 5', reads: ['score'], priority: 1 },
      { from: 'judge', to: 'polish', default: true },
      'polish > done',
    ],
  });
  const low = {
    stubs: { judge: { writes: { notes: { a: 1 } } }, polish: { writes: { notes: { b: 2 } } } },
    expect: {
      status: 'succeeded',
      route: ['judge', 'polish', 'done'],
      state: { score: 0, notes: { a: 1, b: 2 } },
    },
  };
  const suite = await suiteOf(design, { scenarios: { low } });
  expect([listSuiteFindings(suite), suite.failed]).toEqual([[], false]);
  expect(suite.coverage[0].missed.map(({ what }) => what).sort()).toEqual([
    'the "on_cancel" of the graph',
    'the "on_failure" of judge',
    'the "on_failure" of polish',
    'the "on_unhandled_error" of the graph',
    'the guard of judge → done (score > 5) is true',
  ]);
});

test.each([
  ['', 'empty-file'],
  ['scenarios: {}', 'no-scenarios'],
  ['scenarios: [', 'syntax-error'],
])('the file %j fails', async (text, rule) => {
  const suite = await suiteOf(graph, text);
  expect([suite.failed, listSuiteFindings(suite)[0].rule]).toEqual([true, rule]);
});
