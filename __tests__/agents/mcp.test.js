import path from 'node:path';
import { root } from '../../scripts/transpile.js';
import { listFindings } from '../../src/check/check.js';
import { loadGraph } from '../../src/graph/load.js';
import { Workflow } from '../../src/library/index.js';
import { isRunning } from '../../src/runners/processes.js';
import { parseUsage } from '../../src/runners/usage.js';
import { modelServer } from '../support/model-server.js';
import { eventually, Workspace } from '../support/workspace.js';

const run = `node ${JSON.stringify(path.join(root, '__tests__/support/mcp-server.js'))}`;
const stubborn = `${run} stubborn`;
const survivors = (workspace) => workspace.read('pids').split(' ').map(Number).filter(isRunning);
const calling = (...calls) => [{ calls }, { text: 'done' }];

describe('an MCP server', () => {
  test("offers the listed tools, has only the node's secrets, and ends with the attempt", async () => {
    const server = await modelServer({
      m: calling(
        ['math_add', { a: 1, b: 2 }],
        ['math_add', { a: 'x' }],
        ['env', {}],
        ['refuse', {}],
        ['crash', {}],
      ),
    });
    const mcp = { db: { run: stubborn, tools: ['math.add', 'env', 'refuse'] } };
    const workspace = new Workspace({
      nodes: {
        a: { agent: server.agent('m', { mcp }), secrets: ['LISTED'], env: { PLAIN: 'plain' } },
        b: { after: 'a', secrets: ['UNLISTED'], run: `! ps -o stat= -p "$(tr ' ' , < pids)" | grep -v Z` },
      },
    });
    const secrets = { OPENAI_API_KEY: 'the-model-key', LISTED: 'listed-value', UNLISTED: 'other-value' };
    const { json, stderr } = await workspace.run([], secrets);
    expect(json.status).toBe('succeeded');
    expect(server.requests[0].body.tools.map((tool) => tool.function.name)).toEqual([
      'math_add',
      'env',
      'refuse',
    ]);
    expect(server.requests[1].results).toEqual([
      '3',
      expect.stringMatching(/^The tool failed: .*expected number/s),
      '{"LISTED":"***","PLAIN":"plain"}',
      'The tool failed: no such\u2028row\n',
      expect.stringContaining('there is no such tool'),
    ]);
    expect(stderr).toContain('mcp db: using ***');
  });

  test('that does not start, dies, clashes or lacks a tool fails its node', async () => {
    const server = await modelServer({ m: calling(['crash', {}]) });
    const node = (db, tools) => ({ agent: server.agent('m', { mcp: { db }, tools }) });
    const { json } = await new Workspace({
      fail_fast: false,
      nodes: {
        start: node({ run: 'echo no database >&2; exit 7' }),
        dies: node({ run }),
        clash: node({ run }, { env: { run: 'true' } }),
        lacks: node({ run, tools: 'drop' }),
      },
    }).run();
    expect(Object.values(json.nodes).map(({ reason }) => reason)).toEqual([
      'the MCP server "db" did not start: exited with code 7; its last line was: no database',
      'the MCP server "db" ended before the agent had finished: exited with code 3',
      expect.stringContaining('two tools are named "env"'),
      expect.stringContaining('has no tool "drop"; its tools are: math.add, env'),
    ]);
    expect(server.requests).toHaveLength(1);
  });

  test('may print text that no line feed ends', async () => {
    const server = await modelServer({ m: { text: 'done' } });
    const node = (command) => ({ agent: server.agent('m', { mcp: { db: { run: command } } }) });
    const { json, stderr } = await new Workspace({
      fail_fast: false,
      nodes: { a: node(`printf '50%%\\r'; ${run}`), b: node('printf "no %s" database; exit 1') },
    }).run();
    expect(json.nodes.a.status).toBe('succeeded');
    expect(stderr).toContain('mcp db: no database');
  });

  test('is ended by a stop in the middle of a call, and by a timeout before it answers', async () => {
    const server = await modelServer({ m: calling(['hang', {}]) });
    const agent = (command) => server.agent('m', { mcp: { db: { run: command } } });
    const workspace = new Workspace({ nodes: { a: { agent: agent(stubborn) } } });
    const running = workspace.cli(['run', 'graph.yml']);
    await eventually(() => workspace.has('hanging'));
    running.child.kill('SIGTERM');
    expect((await running).code).not.toBe(0);
    expect(survivors(workspace)).toEqual([]);

    const silent = new Workspace({ nodes: { a: { agent: agent('sleep 600'), timeout: '500ms' } } });
    expect((await silent.run()).json.nodes.a.reason).toContain('timed out');
  });

  test('takes no expression in its command, and is shown by review and diff', async () => {
    const graph = (db) => ({ nodes: { a: { agent: { model: 'm', instruction: 'Go.', mcp: { db } } } } });
    const loaded = loadGraph('graph.json', JSON.stringify(graph({ run: 'serve ${{ github.sha }}' })));
    expect(listFindings(loaded).map(({ rule }) => rule)).toEqual(['expression-in-body']);
    const workspace = new Workspace(graph({ run: 'serve' }), {
      'old.yml': graph({ run: 'serve', tools: 'read' }),
    });
    expect((await workspace.cli(['review', 'graph.yml'])).stdout).toMatch(/db +\| serve +\| all that it has/);
    expect((await workspace.cli(['diff', 'old.yml', 'graph.yml'])).stdout).toMatch(/mcp\.db\.tools.*all/);
  });
});

test("a tool that is a function gets checked arguments and the run's state", async () => {
  const server = await modelServer({
    m: calling(['price', { n: 2 }], ['price', { n: 'x' }], ['broken', {}], ['odd', {}]),
  });
  const tools = {
    price: {
      parameters: { type: 'object', properties: { n: { type: 'number' } } },
      run: async ({ n }, { state }) => ({ cents: n * state.get('each') }),
    },
    broken: { run: () => Promise.reject(new Error('out of stock')) },
    odd: { run: () => Promise.reject({ code: 402 }) },
  };
  await Workflow.builder().agent('a', server.agent('m', { tools })).build().run({ each: 7 });
  expect(server.requests[1].results).toEqual([
    '{"cents":14}',
    expect.stringContaining('break its schema'),
    'The tool failed: out of stock\n',
    'The tool failed: threw {"code":402}\n',
  ]);
});

test('the model gets only the message of an error, whatever made it', async () => {
  const server = await modelServer({ m: calling(['get', {}]) });
  const error = Object.assign(Object.create(Error.prototype), { message: 'HTTP 404', headers: { key: 'k' } });
  const tools = { get: { run: () => Promise.reject(error) } };
  await Workflow.builder().agent('a', server.agent('m', { tools })).build().run();
  expect(server.requests[1].results).toEqual(['The tool failed: HTTP 404\n']);
});

test('a tool that has done its work is not said to have failed', async () => {
  const server = await modelServer({ m: calling(['big', {}], ['loop', {}], ['shell', {}]) });
  const loop = {};
  loop.self = loop;
  const tools = {
    big: { run: () => ({ id: 1n }) },
    loop: { run: () => loop },
    shell: { run: 'echo paid | tee -a "$GITHUB_OUTPUT" "$GITHUB_ENV"' },
  };
  await Workflow.builder().agent('a', server.agent('m', { tools })).build().run();
  expect(server.requests[1].results).toEqual(['{"id":"1"}', expect.stringContaining('succeeded'), 'paid\n']);
});

test('an agent with side effects is in doubt if it fails after a tool has run, and not before', async () => {
  const lost = { status: 500, message: 'lost' };
  const server = await modelServer({
    after: [{ calls: [['pay', {}]] }, lost, { calls: [['pay', {}]] }, { text: 'done' }],
    before: [{ calls: [['unknown', {}]] }, lost, { text: 'done' }],
  });
  const tools = { pay: { run: 'echo paid >> ledger' } };
  const node = (model) => ({ side_effects: ['charge'], agent: server.agent(model, { tools }) });
  const workspace = new Workspace({ fail_fast: false, nodes: { a: node('after'), b: node('before') } });
  await workspace.run();
  const { nodes } = JSON.parse((await workspace.cli(['resume', '--json'])).stdout);
  expect([nodes.a.status, nodes.b.status]).toEqual(['in_doubt', 'succeeded']);
  expect(workspace.read('ledger')).toBe('paid\n');
});

describe('reported tokens', () => {
  test("of an agent's tool stop its next tool and its next call", async () => {
    const spend = ['spend', {}];
    const server = await modelServer({ two: calling(spend, spend), one: calling(spend) });
    const tools = { spend: { run: `echo '{"input_tokens":500}' >> "$GRAPHGATE_USAGE"` } };
    const node = (model) => ({ agent: server.agent(model, { tools, max_tokens: 100 }) });
    const { json } = await new Workspace({
      fail_fast: false,
      nodes: { a: node('two'), b: node('one') },
    }).run();
    const reason = 'ran out of tokens: it spent 515, and max_tokens is 100';
    expect([json.nodes.a.reason, json.nodes.b.reason]).toEqual([reason, reason]);
  });

  test("that are not valid fail the tool's agent", async () => {
    const server = await modelServer({ m: calling(['spend', {}]) });
    const tools = { spend: { run: `echo '{"prompt_tokens":500}' >> "$GRAPHGATE_USAGE"` } };
    const { json } = await new Workspace({ nodes: { a: { agent: server.agent('m', { tools }) } } }).run();
    expect(json.nodes.a).toMatchObject({
      status: 'failed',
      reason: expect.stringContaining('GRAPHGATE_USAGE'),
    });
    expect(server.requests).toHaveLength(1);
  });

  test('of commands and scripts spend a loop, on failure too, and end retries', async () => {
    const { json } = await new Workspace({
      loops: { work: { nodes: ['a', 'b'], exit_when: "nodes.b.status == 'succeeded'", max_tokens: 40 } },
      nodes: {
        a: { script: 'reportUsage({ input_tokens: 3 }); reportUsage({ output_tokens: 2 })' },
        b: {
          after: 'a',
          run: `echo '{"input_tokens":15,"output_tokens":5}' >> "$GRAPHGATE_USAGE"; exit 1`,
          retry: { max_attempts: 5, delay: '0s' },
        },
      },
    }).run();
    expect([json.status, json.nodes.b.attempts]).toEqual(['exhausted', 2]);
    expect(json.usage).toEqual({ input_tokens: 33, output_tokens: 12 });
  });

  test('of a function spend a loop', async () => {
    let passes = 0;
    const workflow = Workflow.builder()
      .function('a', (_, { reportUsage }) => reportUsage({ input_tokens: 10 * ++passes }))
      .loop('work', { nodes: ['a'], exit_when: () => false, max_tokens: 50 })
      .build();
    await expect(workflow.run()).rejects.toMatchObject({ code: 'exhausted' });
    expect(passes).toBe(3);
  });

  test('are added up across objects of any layout, beside one that is not valid', () => {
    const pretty = JSON.stringify(
      { input_tokens: 1, cache_read_input_tokens: 10, more: { note: '}' } },
      null,
      2,
    );
    expect(parseUsage(`${pretty}\n{"output_tokens":-1}{"output_tokens":4}\n`)).toEqual({
      usage: { input_tokens: 11, output_tokens: 4 },
      problem: expect.stringContaining('report 2 in $GRAPHGATE_USAGE'),
    });
  });
});
