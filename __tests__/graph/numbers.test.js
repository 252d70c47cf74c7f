import { parseKeepingDigits } from '../../src/base/json.js';
import { changedInputs, resolveFields, resolveInputs } from '../../src/graph/declarations.js';
import { loadGraph } from '../../src/graph/load.js';
import { parseOutput } from '../../src/runners/agent/reply.js';
import { answerToolCall } from '../../src/runners/agent/tools.js';
import { Redactor } from '../../src/secrets/redactor.js';

const ID = '1234567890123456789';

const load = (inputs) => loadGraph('g.yml', `inputs: { ${inputs} }\nnodes: { a: { run: 'true' } }`);

function graphWith(inputs) {
  const { graph, diagnostics } = load(inputs);
  expect(diagnostics).toEqual([]);
  return graph;
}

describe('an input', () => {
  test.each([
    ['default: 3.9', 3.9],
    ['default: 3.10', '3.10'],
    ['default: 012345678901', '012345678901'],
    ['default: 0x1F', '0x1F'],
    ['default: 12e3', '12e3'],
    [`default: { ids: [1, ${ID}] }`, { ids: [1, ID] }],
    ['default: 3.9, enum: [3.9, 3.10]', '3.9'],
    ['type: string, default: 3.10', '3.10'],
    ['type: number, default: 3.10, enum: [3.10, 4.0]', 3.1],
    ['type: number, default: 0x1F', 31],
  ])('with %s starts as %j', (declaration, value) => {
    expect(resolveInputs(graphWith(`v: { ${declaration} }`), {})).toEqual({ v: value });
  });

  test('keeps its digits in a JSON file too', () => {
    const { graph } = loadGraph('g.json', `{"inputs": {"v": {"default": [3.10, ${ID}, 2]}}, "nodes": {}}`);
    expect(graph.inputs.get('v').default).toEqual(['3.10', ID, 2]);
  });

  test.each([
    ['default: 3.9', '3.10', '3.10'],
    ['default: 3.9', '3.11', 3.11],
    ['type: number', '3.10', 3.1],
    ['type: number', '007', 7],
    ['type: array', `[1.0, 2, ${ID}]`, ['1.0', 2, ID]],
  ])('with %s reads %s as %j', (declaration, given, value) => {
    expect(resolveInputs(graphWith(`v: { ${declaration} }`), { v: given })).toEqual({ v: value });
  });

  test('that is declared a number refuses to lose digits', () => {
    expect(() => resolveInputs(graphWith('v: { type: number }'), { v: ID })).toThrow(/more digits than/);
    expect(load(`v: { type: number, default: ${ID} }`).diagnostics[0].message).toMatch(/more digits than/);
  });
});

test("a gate's fields keep what was typed", () => {
  const fields = '{ version: { default: 1.9 }, share: { type: number } }';
  const { graph } = loadGraph('g.yml', `nodes: { g: { approval: { fields: ${fields} } } }`);
  const { values } = resolveFields(graph.nodes.get('g').gate.policy.fields, {
    version: '1.10',
    share: '0.50',
  });
  expect(values).toEqual({ version: '1.10', share: 0.5 });
});

test.each([
  ['v: { default: 3.10 }', {}, 3.1, []],
  ['v: { default: 3.10, enum: [3.9, 3.10] }', { v: 3.1 }, 3.1, []],
  ['v: { default: 3.10, enum: [3.9, 3.10] }', { v: '3.9' }, 3.9, []],
  ['v: { type: array }', { v: `[${ID}]` }, [Number(ID)], []],
  ['v: { type: number }', { v: ID }, Number(ID), []],
  ['v: { default: staging }', {}, 'null', []],
  ['v: {}', {}, '', []],
  ['v: { default: 3.10 }', { v: '3.1' }, '3.10', ['v']],
  ['v: { default: staging }', {}, 'production', ['v']],
  ['v: { type: array }', { v: '[1]' }, [1, 2], ['v']],
])('with %s and %j given, a journal that holds %j differs in %j', (inputs, given, recorded, changed) => {
  expect(changedInputs(graphWith(inputs), given, { v: recorded })).toEqual(changed);
});

describe('JSON that a program wrote', () => {
  test.each(['1.0', '1e-07', '1.0E-7', '1e+16', '-0.0', '0.10000000000000001', '1000000000000000000'])(
    'has the number %s',
    (numeral) => expect(parseKeepingDigits(`[${numeral}]`)).toEqual([Number(numeral)]),
  );

  test.each(['3.10', ID, '9007199254740993', '1e999', '1e-999', '0.1234567890123456789'])(
    'keeps %s as text',
    (numeral) => expect(parseKeepingDigits(`[${numeral}]`)).toEqual([numeral]),
  );

  test('has its strings left alone', () => {
    const text = String.raw`{"a\"3.10": "\\", "b": "x 1.50", "c": 1.50}`;
    expect(parseKeepingDigits(text)).toEqual({ 'a"3.10': '\\', b: 'x 1.50', c: '1.50' });
  });
});

describe("an agent's reply", () => {
  const properties =
    '{ a/b: { type: number, maximum: 1.0 }, id: { type: integer }, bounded: { maximum: 1.0 } }';
  const agent = `{ model: m, instruction: i, output: { type: object, properties: ${properties} } }`;
  const { output } = loadGraph('g.yml', `nodes: { a: { agent: ${agent} } }`).graph.nodes.get('a').body;
  const read = (text) => parseOutput(text, output, { quote: (words) => words });

  test('has numbers where its schema declares them', () => {
    expect(read(`{"a/b": 0.50, "version": 3.10, "ids": [${ID}]}`).value).toEqual({
      'a/b': 0.5,
      version: '3.10',
      ids: [ID],
    });
  });

  test('is refused if a declared integer would lose digits', () => {
    expect(read(`{"id": ${ID}}`).failure).toContain('/id has more digits than a number can hold');
  });

  test('cannot pass a bound by its spelling', () => {
    expect(read('{"bounded": 2.50}').failure).toContain('must be <= 1');
  });
});

test('a tool does not run with an id that was rounded on its way', async () => {
  const agent = `{ model: m, instruction: i, tools: { close: { run: 'true' } } }`;
  const { body } = loadGraph('g.yml', `nodes: { a: { agent: ${agent} } }`).graph.nodes.get('a');
  const asIs = (text) => text;
  const launched = [];
  const context = {
    body,
    redactor: new Redactor(),
    transcript: { say: asIs, quote: asIs, excerpt: asIs },
    launch: (_body, args) => (launched.push(args), { result: Promise.resolve({}) }),
    onToolStart() {},
  };
  const call = (id) => answerToolCall({ toolCallId: '1', toolName: 'close', input: { ids: [id] } }, context);
  expect((await call(Number(ID))).output.value).toMatch('give it as a string');
  await call(ID);
  expect(launched).toEqual([`{"ids":["${ID}"]}`]);
});
