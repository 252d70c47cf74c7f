import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const library = pathToFileURL(path.join(process.env.TEST_PROGRAMS, 'library', 'index.js'));

/** Runs `body` in a process of its own, which must end by itself, and gives the JSON that it printed. */
function printedBy(body, files = {}) {
  const cwd = fs.mkdtempSync(path.join(process.env.TEST_SCRATCH, 'library-'));
  const main = `import { Workflow, WorkflowController } from '${library}';
    const print = (value) => console.log(JSON.stringify(value));\n${body}`;
  for (const [name, text] of Object.entries({ ...files, 'main.mjs': main }))
    fs.writeFileSync(path.join(cwd, name), text);
  const env = { ...process.env, DEPLOY_TOKEN: 'stand-in-token', OPENAI_API_KEY: 'stand-in-key' };
  const { status, stdout, stderr } = spawnSync(process.execPath, ['main.mjs'], {
    cwd,
    env,
    encoding: 'utf8',
    timeout: 50_000,
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  return JSON.parse(stdout);
}

test('a graph file runs silently, with no signal handlers, and lets the process end', () => {
  const graph = `
inputs: { n: { type: number } }
timeout: 1h
nodes:
  shell:
    env: { N: '\${{ inputs.n }}' }
    run: echo "hello $DEPLOY_TOKEN"; echo "n=$N" >> "$GITHUB_OUTPUT"
  ok: { after: shell, approval: {} }
  script: { after: ok, script: 'return nodes.shell.outputs.n * 2', timeout: 1h }
outputs: { twice: '\${{ nodes.script.outputs }}' }`;
  const body = `
    const [flow, controller, lines] = [Workflow.load('g.yml'), new WorkflowController(), []];
    let handlers = 0;
    controller.onRequest((request) => {
      handlers += process.listenerCount('SIGINT') + process.listenerCount('SIGTERM');
      request.approve();
    });
    const { graphOutputs } = await flow.runWith({ n: 2 }, controller);
    await flow.runWith({ n: 3 }, controller, { log: { write: (line) => lines.push(line) } });
    const refused = await flow.runWith({ m: 1 }, controller).catch((error) => error.code);
    const faults = ['bad.yml', 'gone.yml'].map((file) => {
      try { Workflow.load(file); } catch ({ code, message }) { return code + ' ' + message; }
    });
    print({ graphOutputs, lines, handlers, refused, faults });`;
  expect(printedBy(body, { 'g.yml': graph, 'bad.yml': 'nodes:\n  a: { after: b }' })).toEqual({
    graphOutputs: { twice: 4 },
    lines: ['[shell] hello ***\n'],
    handlers: 0,
    refused: 'invalid-input',
    faults: [
      expect.stringMatching(/^unknown-dependency bad.yml:2:15 /),
      expect.stringMatching(/^invalid-graph cannot open/),
    ],
  });
});

test("a built agent's instruction reads inputs and a function's output", () => {
  const body = `
    import http from 'node:http';
    import { json } from 'node:stream/consumers';
    const server = http.createServer(async (request, response) => {
      const message = { role: 'assistant', content: 'Heard: ' + (await json(request)).messages.at(-1).content };
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ choices: [{ index: 0, message, finish_reason: 'stop' }], usage: { prompt_tokens: 1, completion_tokens: 1 } }));
    });
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    const run = await Workflow.builder()
      .input('verb')
      .function('diff', () => ({ lines: 2 }))
      .agent('judge', {
        model: 'm', base_url: 'http://127.0.0.1:' + server.address().port,
        instruction: '\${{ inputs.verb }} \${{ nodes.diff.outputs.lines }}',
      }).after('diff')
      .build().run({ verb: 'Rate' });
    server.close();
    print(run.outputs.judge);`;
  expect(printedBy(body)).toBe('Heard: Rate 2');
});
