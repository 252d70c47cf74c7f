import { listFindings } from '../../src/check/check.js';
import { ask } from '../../src/engine/values/scope.js';
import { parseGuard, parseTemplate } from '../../src/graph/expression/compile.js';
import { loadGraph } from '../../src/graph/load.js';
import { Workflow } from '../../src/library/index.js';
import { simulate } from '../support/simulation.js';
import { play } from '../support/spec-scenes.js';
import { spec } from '../support/spec.js';

const check = (graph) => listFindings(loadGraph('graph.json', JSON.stringify(graph, null, 1)));
const rulesOf = (graph) => check(graph).map(({ rule }) => rule);
const [MIXED, TEXT, NEVER] = ['boolean-compared-with-text', 'string-guard', 'impossible-guard'];

describe('during the run', () => {
  const env = {
    yes: 'TRUE',
    no: 'False',
    on: true,
    off: false,
    word: 'main',
    flags: [true],
    words: ['true'],
    cost: '100.50',
    limit: '99.50',
    id: '1234567890123456789',
    next: '1234567890123456790',
    free: '0.00',
    padded: '0100',
  };
  const holds = (text) => ask(parseGuard(text, [], []), () => env, '"a"').holds;

  test.each([
    ['env.no', "env.no == 'true'", false],
    ['env.no && true', "env.no == 'true'", false],
    ["env.off || (env['no'])", "env['no'] == 'true'", false],
    ['!!env.no', "env.no == 'true'", false],
    ["(env.no && 'a' || 'b') == 'a'", "env.no == 'true'", false],
    ['case(env.no, 1, 0)', "env.no == 'true'", false],
    ["env.on != 'True'", 'env.on != true', false],
    ["'false' == env.off", 'false == env.off', true],
    ['env.yes == true', "env.yes == 'true'", true],
    ['env.on == env.yes', 'toJSON(env.on) == env.yes', true],
    ["contains(env.flags, 'true')", 'contains(env.flags, true)', true],
    ['contains(env.words, env.on)', 'contains(env.words, toJSON(env.on))', true],
    ['env.free', 'env.free != 0', false],
    ['env.cost > env.limit', 'fromJSON(env.cost) > fromJSON(env.limit)', true],
    ["env.cost <= '20'", 'fromJSON(env.cost) <= 20', false],
    ["env.cost >= '100.500'", 'fromJSON(env.cost) >= 100.500', true],
    ["env.yes == true || env.no == 'true'", "env.yes == 'true'", true],
    ["env.yes == true || env.yes == 'false'", "env.yes == 'true'", true],
    ["env.on != 'true' || env.on != true", 'env.on != true', false],
    ["env.no || env.no == 'true'", "env.no == 'true'", false],
  ])('%s is refused, and its rewrite works', (text, rewrite, answer) => {
    expect(() => holds(text)).toThrow(`. Write ${rewrite}`);
    expect(holds(rewrite)).toBe(answer);
  });

  test.each(['env.padded > env.limit', 'env.id > env.limit'])('%s is not sent to fromJSON', (text) => {
    expect(() => holds(text)).toThrow('Write the comparison in a script');
  });

  test.each([
    ["X == true || X == 'true'", true],
    ["('true' == X) || false || X == true", true],
    ["X && X != 'false'", true],
    ["X != true && X != 'true'", false],
    ["!X || X == 'false'", false],
  ])('%s suits both forms', (text, whenTrue) => {
    const answers = ['on', 'yes', 'off', 'no'].map((name) => holds(text.replaceAll('X', `env.${name}`)));
    expect(answers).toEqual([whenTrue, whenTrue, !whenTrue, !whenTrue]);
  });

  test('a template is refused for its comparisons, and not for its truth values', () => {
    const fill = (text) => parseTemplate([`=\${{ ${text} }}`], [], []).evaluate(() => env)[0];
    expect(() => fill("env.on != 'true'")).toThrow('Write env.on != true');
    expect(() => fill('env.cost > env.limit')).toThrow('Write fromJSON(env.cost) >');
    expect(fill("env.yes == true || env.yes == 'true'")).toBe('=true');
    expect(fill("env.no && format('--x {0}', env.no) || ''")).toBe('=--x False');
  });

  test('a negation gets the negated rewrite', () => {
    expect(() => holds('!env.no')).toThrow("env.no != 'true' for !env.no");
  });

  test.each([
    ['env.yes && env.word', true],
    ['env.off && env.no', false],
    ["(env.no || 'true') == 'true'", false],
    ["(env.on && 'false' || 'true') == 'false'", true],
    ["fromJSON(env.missing || 'false')", false],
    ["env.no != ''", true],
    ["env.missing == 'true'", false],
    ["format('{0}', env.on) == 'true' && format('{0}', env.yes) == 'true'", true],
    [`contains(fromJSON('[true, "true"]'), env.off)`, false],
    ["contains('true story', env.on)", true],
    ['env.cost > 99.5 && env.next > env.id && env.word > env.cost', true],
    ["env.limit < '10'", false],
  ])('%s is %s', (text, answer) => expect(holds(text)).toBe(answer));

  test('an exit_when fails the run instead of going round', async () => {
    const loops = { l: { nodes: ['a'], exit_when: 'nodes.a.outputs.done == true', max_iterations: 3 } };
    const results = { a: { output: { done: 'true' } } };
    const run = await simulate({ nodes: { a: { run: 'x' } }, loops }, { results });
    expect(run.record).toMatchObject({ status: 'failed', reason: expect.stringContaining("done == 'true'") });
    expect(run.started).toEqual(['a']);
  });
});

describe('before the run', () => {
  const agent = (output) => ({ agent: { model: 'm', instruction: 'i', output } });
  const properties = { ok: { type: 'boolean' }, level: { enum: ['low', 'high'] }, more: { type: 'object' } };
  const guarded = (when) => ({
    inputs: {
      dry: { default: true },
      word: { default: 'false' },
      name: {},
      target: { enum: ['staging', 'production'] },
    },
    state: { done: { default: false } },
    env: { DRY: '${{ inputs.dry }}' },
    nodes: {
      shell: { run: 'x' },
      tolerated: { run: 'x', allow_failure: true },
      closed: agent({ type: 'object', properties, additionalProperties: false }),
      open: agent({ type: 'object', properties }),
      prose: agent(),
      gate: { approval: { fields: { force: { default: false } } } },
      z: { after: ['shell', 'tolerated', 'closed', 'open', 'prose', 'gate'], when },
    },
  });

  test.each([
    ["INPUTS.Dry != 'TRUE'", MIXED],
    ['inputs.name == true', MIXED],
    ['env.CI == true', MIXED],
    ["state.done == 'false'", MIXED],
    ["startsWith(github.ref, 'v') == 'true'", MIXED],
    ["nodes.open.outputs.ok == 'true'", MIXED],
    ["nodes.gate.outputs.fields.force == 'true'", MIXED],
    [`contains(fromJSON('["true"]'), inputs.dry)`, MIXED],
    ['!inputs.word', TEXT],
    ['inputs.dry || inputs.word', TEXT],
    ['!env.DRY', TEXT],
    ["inputs.target != 'prod'", NEVER],
    ["inputs.dry == 'yes'", NEVER],
    [`contains(fromJSON('["staging", "prod"]'), inputs.target)`, NEVER],
    ["nodes.open.outputs.level == 'medium'", NEVER],
    ["state['workflow:closed'].okay", NEVER],
    ['nodes.prose.outputs.ok', NEVER],
    ["inputs.dry && 'Failed' == nodes.shell.status", NEVER],
    ["nodes.gate.status == 'rejected'", NEVER],
  ])('%s gets %s', (when, rule) => expect(rulesOf(guarded(when))).toEqual([rule]));

  test.each([
    'inputs.dry == true && inputs.name',
    "inputs.word == 'true' && inputs.target == 'PRODUCTION'",
    "nodes.shell.outputs.changed == 'true' || nodes.shell.outputs.ok == true",
    `contains(fromJSON('[true, "true"]'), inputs.dry)`,
    "nodes.tolerated.status == 'failed'",
    "nodes.shell.status != 'failed' && !(nodes.shell.status == 'failed')",
    'nodes.open.outputs.other || nodes.closed.outputs.OK || nodes.closed.outputs.more.any',
    'nodes.closed.outputs.level != null',
    "inputs.dry == true || inputs.dry == 'true'",
    "inputs.word && inputs.word != 'false'",
  ])('%s is accepted', (when) => expect(rulesOf(guarded(when))).toEqual([]));

  test.each([
    [{ env: { A: "--push=${{ inputs.dry != 'true' }}" } }, [MIXED]],
    [{ for_each: ['a', { push: "${{ inputs.dry != 'true' }}" }] }, [MIXED]],
    [{ env: { K: 'a' }, compensate: { run: 'y', when: "env.K == 'a'" } }, []],
    [{ compensate: { run: 'y', when: "inputs.dry != 'true'" } }, [MIXED]],
    [{ env: { A: "${{ inputs.dry == true || inputs.dry == 'true' }}" } }, []],
  ])('a node with %j gets %j', (keys, rules) => {
    expect(rulesOf({ inputs: { dry: { default: true } }, nodes: { a: { run: 'x', ...keys } } })).toEqual(
      rules,
    );
  });

  test('a failure is seen by a finally node, and by the exit_when of its loop but not by what it blocks', () => {
    const when = "nodes.a.status == 'failed'";
    const loop = (...nodes) => ({ l: { nodes, exit_when: when, max_iterations: 2 } });
    const a = { run: 'x' };
    expect(rulesOf({ nodes: { a, z: { run: 'x', when } }, finally: ['z'] })).toEqual([]);
    expect(rulesOf({ nodes: { a, z: { when } }, loops: loop('a', 'z') })).toEqual([]);
    expect(rulesOf({ nodes: { a, z: { after: 'a', when } }, loops: loop('a', 'z') })).toEqual([NEVER]);
  });
});

describe('in a Graph Spec', () => {
  const parts = ({ when = 'ok', exit_when = 'ok', expect = 'ok', progress = 'ok' }, type = 'boolean') => ({
    nodes: { work: { run: 'x', writes: ['ok'] } },
    state: { ok: { type } },
    edges: [
      { from: 'work', to: 'done', when, reads: ['ok'] },
      { from: 'work', to: 'work', default: true },
    ],
    loops: [{ nodes: ['work'], evaluate_after: 'work', reads: ['ok'], exit_when, progress }],
    evaluation: { checks: [{ scope: 'graph', target: 'test', metric: 'finished', expect }] },
  });

  test.each([
    [{ when: 'ok == "true"' }, [MIXED]],
    [{ exit_when: 'ok == "true"' }, [MIXED]],
    [{ expect: 'ok != "False"' }, [MIXED]],
    [{ progress: 'ok == "true"' }, [MIXED]],
    [{ when: 'ok && nodes.work.status == "failed"' }, [NEVER]],
  ])('%j gets %j', (given, rules) => expect(rulesOf(spec(parts(given)))).toEqual(rules));

  test('an expect that meets the text false fails the run', async () => {
    const given = parts({ when: 'ok != ""', exit_when: 'ok != ""', expect: 'ok && true' }, 'string');
    const run = await play(given, { results: { work: { output: { ok: 'false' } } } });
    expect(run.record).toMatchObject({ status: 'failed', reason: expect.stringContaining("ok == 'true'") });
  });
});

describe('in the library', () => {
  test('build refuses what the declared types give away', () => {
    const builder = Workflow.builder()
      .input('dry', { default: true })
      .function('publish', () => 1)
      .when("inputs.dry != 'true'");
    expect(() => builder.build()).toThrow('write inputs.dry != true');
  });

  test("a run fails on a function's boolean compared with text", async () => {
    let published = false;
    const workflow = Workflow.builder()
      .function('plan', () => ({ dry: true }))
      .function('publish', () => (published = true))
      .after('plan')
      .when("nodes.plan.outputs.dry != 'true'")
      .build();
    await expect(workflow.run({})).rejects.toThrow('Write nodes.plan.outputs.dry != true');
    expect(published).toBe(false);
  });
});
