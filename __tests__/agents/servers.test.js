import { createModel } from '../../src/runners/agent/providers.js';
import { modelServer } from '../support/model-server.js';
import { spec } from '../support/spec.js';
import { Workspace } from '../support/workspace.js';

const output = { type: 'object', properties: { risk: { enum: ['low', 'high'] } }, required: ['risk'] };
const high = { text: '{"risk":"high"}' };
const tools = { noop: { run: 'true' } };
const calls = [['noop', {}]];
const busy = (after, status = 429) => ({ status, message: 'busy', headers: { 'retry-after': after } });
const raw = (body) => ({ raw: JSON.stringify(body) });
const chat = (message) => raw({ choices: [{ finish_reason: 'stop', message }] });
const toolCalls = [{ id: 'c', function: { name: 'noop', arguments: '{}' } }];
const response = (...items) =>
  raw({ id: 'r', created_at: 1, output: items, usage: { input_tokens: 10, output_tokens: 5 } });
const message = (part, phase) => ({ type: 'message', role: 'assistant', id: 'm', phase, content: [part] });
const says = (text, phase) => message({ type: 'output_text', text, annotations: [] }, phase);
const reasoning = { type: 'reasoning', id: 'rs', encrypted_content: 'sealed', summary: [] };

const cases = {
  corrected: [[{ text: 'Low' }, { text: '{"risk":"some"}' }, high], { output }],
  claude: [[{ text: 'Low' }, high], { output, provider: 'anthropic' }],
  'claude-sonnet-4-5': [high, { provider: 'anthropic' }],
  'claude-opus-4-5': [
    high,
    { provider: 'anthropic', options: { thinking: { type: 'enabled', budget_tokens: 30000 } } },
  ],
  patient: [[busy('0.01'), busy(new Date(0).toUTCString(), 503), high], { max_turns: 1 }],
  endless: [busy('0')],
  late: [busy('120'), {}, { timeout: '1m' }],
  tomorrow: [busy('86400')],
  groq: [[chat({ reasoning: 'hm', tool_calls: toolCalls }), high], { tools }],
  deepseek: [[chat({ reasoning_content: 'hm', tool_calls: toolCalls }), high], { tools }],
  pensive: [chat({ reasoning_content: high.text, content: '' }), { output }],
  'gpt-5': [
    [
      response(reasoning, { type: 'function_call', id: 'f', call_id: 'c', name: 'noop', arguments: '{}' }),
      response(says('{"risk":"low"}', 'commentary'), says(high.text, 'final_answer')),
    ],
    { api: 'responses', tools, output, options: { reasoning: { effort: 'low' } } },
  ],
  refusing: [response(message({ type: 'refusal', refusal: 'No.' })), { api: 'responses' }],
  unfinished: [
    raw({ id: 'r', created_at: 1, status: 'incomplete', output: [says('hal')] }),
    { api: 'responses' },
  ],
  halfSaid: [response({ ...says('hal'), status: 'incomplete' }), { api: 'responses' }],
  failed: [
    raw({ id: 'r', created_at: 1, status: 'failed', output: [], error: { code: 'x', message: 'no GPU' } }),
    { api: 'responses' },
  ],
  dropped: [raw({ choices: [{ message: { content: 'hal' }, error: { code: 502 } }] }), {}],
  twins: [
    [{ calls: [1, 2].map((n) => ['echo', { n }, { id: '' }]) }, high],
    { tools: { echo: { run: 'echo "$GRAPHGATE_ARGS"' } } },
  ],
  set: [
    [{ calls }, { text: '<think>musing</think>one\n::error::two own-key-value' }],
    {
      api_key: 'OWN',
      system: 'Be ${{ env.HOW }}.',
      tools: { noop: { run: 'echo "key=$OWN."' } },
      max_tokens: 100,
      options: { top_k: 3, user: null, max_completion_tokens: 90 },
    },
    { env: { HOW: 'brief' } },
  ],
  keyless: [high, { api_key: 'ABSENT' }],
};

let server, workspace, json, printed;
const sent = (id) => server.to(id).map(({ body }) => body);

beforeAll(async () => {
  const each = (make) => Object.fromEntries(Object.entries(cases).map(([id, one]) => [id, make(id, one)]));
  server = await modelServer(each((_, [answers]) => answers));
  const nodes = each((id, [, settings, node]) => ({
    allow_failure: true,
    agent: server.agent(id, settings),
    ...node,
  }));
  workspace = new Workspace({ nodes });
  ({ json, printed } = await workspace.run([], { ANTHROPIC_API_KEY: 'sk-anthropic', OWN: 'own-key-value' }));
}, 60_000);

test('a reply that breaks the schema goes back with the reason', () => {
  expect([json.outputs.corrected, json.outputs.claude]).toEqual([{ risk: 'high' }, { risk: 'high' }]);
  expect(sent('corrected')[2].messages.slice(2)).toEqual([
    { role: 'assistant', content: 'Low' },
    { role: 'user', content: expect.stringContaining('not one JSON value') },
    { role: 'assistant', content: '{"risk":"some"}' },
    { role: 'user', content: expect.stringContaining('/risk') },
  ]);
});

test('Retry-After is honoured without using a turn, if the node has the time', () => {
  expect(json.outputs.patient).toBe(high.text);
  expect(json.nodes.endless.reason).toMatch(/429.*after 5 waits/);
  expect(json.nodes.late.reason).toMatch(/120s.*node's timeout/);
  expect(json.nodes.tomorrow.reason).toMatch(/86400s.*without a timeout/);
  expect(['patient', 'endless', 'late', 'tomorrow'].map((id) => sent(id).length)).toEqual([3, 6, 1, 1]);
});

test('reasoning goes back in the field that it came in, and is never the answer', () => {
  const replayed = (id) =>
    Object.entries(sent(id)[1].messages[1]).filter(([name]) => name.startsWith('reason'));
  expect([replayed('groq'), replayed('deepseek')]).toEqual([
    [['reasoning', 'hm']],
    [['reasoning_content', 'hm']],
  ]);
  expect(json.nodes.pensive.reason).toContain('only thinking');
});

test('the Responses API stores nothing, and gets its encrypted reasoning back', () => {
  expect(json.outputs['gpt-5']).toEqual({ risk: 'high' });
  const always = {
    store: false,
    include: ['reasoning.encrypted_content'],
    reasoning: { effort: 'low' },
    tools: [{ strict: false }],
  };
  expect(sent('gpt-5')).toMatchObject([always, always]);
  expect(sent('gpt-5')[1].input.slice(2)).toMatchObject([
    reasoning,
    { type: 'function_call' },
    { type: 'function_call_output' },
  ]);
  expect(json.nodes.refusing.reason).toBe('the model refused: No.');
});

test('a response that is not completed is no answer, even if it gives no reason', () => {
  expect(json.nodes.unfinished.reason).toBe('the reply was cut short (incomplete)');
  expect(json.nodes.halfSaid.reason).toBe('the reply was cut short (incomplete)');
  expect(json.nodes.dropped.reason).toBe('the reply was cut short: {"code":502}');
  expect(json.nodes.failed.reason).toMatch(/no GPU$/);
});

test('calls that share an id each run with their own arguments', () => {
  expect(server.to('twins')[1].results).toEqual(['{"n":1}\n', '{"n":2}\n']);
});

test("the Responses API is the default on OpenAI's own host only", () => {
  // Creating a model sends nothing.
  const apiOf = (baseUrl, api) =>
    createModel({ provider: 'openai', api }, { model: 'm', baseUrl }, 'key', {}).provider;
  expect([apiOf(), apiOf(undefined, 'chat'), apiOf(server.url)]).toEqual([
    'openai.responses',
    'google.chat',
    'google.chat',
  ]);
});

test('Anthropic is asked for no more than it sends without streaming, besides a budget for thinking', () => {
  expect([sent('claude-sonnet-4-5')[0].max_tokens, sent('claude-opus-4-5')[0].max_tokens]).toEqual([
    21333, 51333,
  ]);
});

test('system, api_key and options reach the request', () => {
  const [first, second] = server.to('set');
  expect(first.headers.authorization).toBe('Bearer own-key-value');
  expect(first.body).toMatchObject({ top_k: 3, user: null, max_completion_tokens: 90 });
  expect(first.body.messages[0]).toEqual({ role: 'system', content: 'Be brief.' });
  expect([second.body.max_completion_tokens, second.body.max_tokens, second.results]).toEqual([
    85,
    undefined,
    ['key=.\n'],
  ]);
  expect([json.nodes.keyless.reason, sent('keyless')]).toEqual([
    expect.stringContaining('ABSENT is not set'),
    [],
  ]);
});

test('the log shows the answer', () => {
  expect(printed).toMatch(/\[set\] +answer: one\n\[set\] +answer: ::error::two \*\*\*\n/);
  expect(printed).not.toMatch(/musing|own-key-value/);
});

test('`logs` shows the whole conversation', async () => {
  const { stdout } = await workspace.cli(['logs', 'set']);
  expect(stdout).toMatch(
    /^system: Be brief.\nuser: Go.\nturn 1.*call of noop: {}.*result of noop: key=.*turn 2.*model: <think>musing.*answer: one/s,
  );
  expect(stdout).not.toContain('own-key-value');
});

test('bad settings are refused, in a Graph Spec too', async () => {
  const agent = server.agent('m', {
    provider: 'anthropic',
    api: 'chat',
    api_key: '${{ secrets.KEY }}',
    options: { stream: true, seed: '${{ 1 }}' },
  });
  const { code, stdout, stderr } = await new Workspace(
    spec({ nodes: { a: { agent } }, edges: ['a > done'] }),
  ).cli(['validate', 'graph.yml']);
  expect(code).not.toBe(0);
  for (const part of [
    'only for the provider openai',
    'name of a secret',
    'cannot set "stream"',
    'cannot hold ${{',
  ]) {
    expect(stdout + stderr).toContain(part);
  }
});
