import { listFindings } from '../../src/check/check.js';
import { loadGraph } from '../../src/graph/load.js';
import { createModel } from '../../src/runners/agent/providers.js';
import { loadSpec } from '../support/spec.js';

const agent = (settings) => ({ model: 'm', instruction: 'Go.', ...settings });
const load = (node) => loadGraph('graph.json', JSON.stringify({ nodes: { a: node, b: {} } }));
const rulesOf = (loaded) => listFindings(loaded).map(({ rule }) => rule);

test.each([
  ['missing-key', { model: undefined }],
  ['bad-value', { provider: 'other' }],
  ['bad-value', { base_url: 'localhost:11434' }],
  ['bad-value', { max_turns: 0 }],
  ['bad-schema', { output: { type: 'text' } }],
  ['bad-schema', { output: 'object' }],
  ['bad-schema', { output: { $async: true } }],
  ['bad-schema', { tools: { t: { run: 'true', parameters: { type: 'string' } } } }],
  ['bad-identifier', { tools: { 'a b': { run: 'true' } } }],
  ['expression-in-body', { tools: { t: { run: 'echo ${{ github.sha }}' } } }],
  ['unknown-input', { model: '${{ inputs.model }}' }],
  ['unsettled-read', { instruction: '${{ nodes.b.outputs }}' }],
  ['secret-in-expression', { instruction: '${{ env.OPENAI_API_KEY }}' }],
])('%s: %j', (rule, settings) => {
  expect(rulesOf(load({ agent: agent(settings) }))).toEqual([rule]);
});

test.each([
  ['two-bodies', { run: 'true' }],
  ['two-bodies', { approval: {} }],
  ['unsafe-setup', { setup: true }],
])('%s: an agent beside %j', (rule, keys) => {
  expect(rulesOf(load({ agent: agent(), ...keys }))).toEqual([rule]);
});

test('schemas of both drafts pass, with formats', () => {
  for (const $schema of [undefined, 'http://json-schema.org/draft-07/schema#']) {
    const output = { $schema, type: ['string', 'null'], format: 'uri' };
    expect(rulesOf(load({ agent: agent({ output }) }))).toEqual([]);
  }
});

test("a spec's instruction sees only the node's reads", () => {
  const nodes = { a: { agent: agent({ instruction: '${{ topic }}' }) } };
  const loaded = loadSpec({ nodes, state: { topic: { initial: true } }, edges: ['a > done'] });
  expect(rulesOf(loaded)).toContain('expression-field-undeclared');
});

test("the provider's own host needs a key, and an empty base_url does not stand for it", () => {
  const { body } = load({ agent: agent() }).graph.nodes.get('a');
  expect(() => createModel(body, { model: 'm' })).toThrow('OPENAI_API_KEY is not set');
  expect(() => createModel(body, { model: 'm', baseUrl: '' }, 'key')).toThrow('"base_url" must');
});
