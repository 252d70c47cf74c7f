import fs from 'node:fs';
import { jobToken, journalOf, manifest, runAction } from '../support/action.js';
import { eventually, heldUntil, traced, Workspace } from '../support/workspace.js';

test('a run sets every declared output, and two uses in one job keep their journals apart', async () => {
  const workspace = new Workspace({
    inputs: { version: { type: 'string' } },
    nodes: {
      build: {
        env: { TEXT: '${{ inputs.version }} ${{ github.repository }} ${{ github.event.number }}' },
        run: 'echo "text=$TEXT" >> "$GITHUB_OUTPUT"; echo "**Built**" >> "$GITHUB_STEP_SUMMARY"',
      },
    },
  });
  const event = { number: 7, padding: 'x'.repeat(200_000) };
  const first = await runAction(workspace, { inputs: 'version: 1.10' }, { event });
  const second = await runAction(workspace, { inputs: '{"version": "2"}' });

  expect([first.code, first.outputs.status]).toEqual([0, 'succeeded']);
  expect(Object.keys(first.outputs).sort()).toEqual(Object.keys(manifest.outputs).sort());
  expect(JSON.parse(first.outputs.outputs)).toEqual({ build: { text: '1.10 acme/app 7' } });
  expect(first.summary).toMatch(/succeeded[^]*```mermaid[^]*build[^]*\*\*Built\*\*/);
  expect(first.outputs['run-id']).not.toBe(second.outputs['run-id']);
  for (const result of [first, second]) {
    expect(journalOf(result)[0]).toMatchObject({ type: 'run_start', run_id: result.outputs['run-id'] });
    expect(journalOf(result).at(-1)).toMatchObject({ type: 'run_end', status: 'succeeded' });
  }
});

test("the graph's own outputs take the place of the nodes', less what is too big", async () => {
  const workspace = new Workspace({
    nodes: { make: { script: 'return { big: "x".repeat(600000), small: 1 }' } },
    outputs: { bulk: '${{ nodes.make.outputs.big }}', count: '${{ nodes.make.outputs.small }}' },
  });
  const result = await runAction(workspace);
  expect(result.code).toBe(0);
  expect(JSON.parse(result.outputs.outputs)).toEqual({ count: 1 });
  expect(result.messages('warning')).toEqual([expect.stringContaining('bulk')]);
});

test('a failed node fails the step and is annotated, and an allowed failure only warns', async () => {
  const workspace = new Workspace({
    nodes: {
      flaky: { run: 'exit 2', allow_failure: true },
      bad: { after: 'flaky', run: 'echo "disk is $((99 + 1))% full"; exit 1' },
      deploy: { after: 'bad', run: traced },
    },
  });
  const result = await runAction(workspace);
  expect([result.code, result.outputs.status]).toEqual([1, 'failed']);
  expect(result.messages('error')).toEqual([expect.stringContaining('"bad" failed')]);
  expect(result.messages('warning')).toEqual([expect.stringContaining('"flaky" failed')]);
  expect(result.summary).toContain('disk is 100% full');
  expect(workspace.trace()).toEqual([]);
});

test('secrets are registered with the runner and shown nowhere, even one masked late', async () => {
  const workspace = new Workspace({
    nodes: {
      early: {
        run: 'echo "late=learnt-late" >> "$GITHUB_OUTPUT"; env | grep -c ^INPUT_ > inherited || true',
      },
      use: {
        after: 'early',
        secrets: ['GITHUB_TOKEN', 'DEPLOY'],
        run: `echo "::add-mask::learnt-late"
          echo "both=$GITHUB_TOKEN $DEPLOY" | tee -a "$GITHUB_OUTPUT" "$GITHUB_STEP_SUMMARY"`,
      },
    },
  });
  const result = await runAction(workspace, {}, { env: { DEPLOY: 'a|b*c<hidden' } });
  expect(JSON.parse(result.outputs.outputs)).toEqual({ early: {}, use: {} });
  expect(result.messages('warning')).toEqual([expect.stringMatching(/secret.*early\.late.*use\.both/)]);
  expect(result.messages('add-mask')).toEqual(
    expect.arrayContaining([jobToken, 'a|b*c<hidden', 'learnt-late']),
  );
  const log = result.printed.replace(/^::add-mask::.*$/gm, '');
  const journal = fs.readFileSync(result.outputs.journal, 'utf8');
  expect(log + result.summary + journal).not.toMatch(/job-token|hidden|learnt-late/);
  expect(workspace.read('inherited')).toBe('0\n');
});

test('a secret that colours had split is not joined in the summary', async () => {
  const run = `echo ::add-mask::hunter2secret; printf 'hunter\\033[31m2secret\\n'; exit 1`;
  const { summary } = await runAction(new Workspace({ nodes: { search: { run } } }));
  expect(summary).toContain('***');
  expect(summary).not.toContain('hunter2secret');
});

test('findings are annotated where they stand, and nothing runs', async () => {
  const workspace = new Workspace(`nodes:\n  build: { run: '${traced}' }\n  deploy:\n    after: biuld\n`);
  const result = await runAction(workspace, { graph: './graph.yml' });
  expect(result.code).toBe(1);
  expect(result.outputs).toMatchObject({ status: 'refused', outputs: '{}' });
  expect(result.commands.find(({ name }) => name === 'error')).toMatchObject({
    properties: { file: 'graph.yml', line: '4', col: '12', title: 'unknown-dependency' },
    message: expect.stringContaining('"build"'),
  });
  expect(result.summary).toMatch(/refused[^]*graph\.yml:4:12/);
  expect(journalOf(result)).toEqual([]);
  expect(workspace.trace()).toEqual([]);
});

test.each([
  [{ graph: '' }, /needs "graph"/],
  [{ graph: 'absent.yml' }, /absent\.yml/],
  [{ command: 'walk' }, /"command" must be run/],
  [{ concurrency: '0' }, /"concurrency" must be a whole number/],
  [{ inputs: 'who: me' }, /unknown input "who"/],
  [{ strict: 'x\n::set-env name=A::b\r::add-path::c ##[add-path]d' }, /"strict" must be false or true/],
])('%j is refused with one message', async (inputs, message) => {
  const workspace = new Workspace({ nodes: { a: { run: traced } } });
  const result = await runAction(workspace, inputs);
  expect([result.code, result.outputs.status]).toEqual([1, 'refused']);
  expect(result.commands.map(({ name }) => name)).toEqual(['add-mask', 'error']);
  expect(result.messages('error')[0]).toMatch(message);
  expect(result.printed).not.toMatch(/##\[|\n\s+at /);
  expect(workspace.trace()).toEqual([]);
});

test('a cancelled job still gets its outputs and summary', async () => {
  const workspace = new Workspace({ nodes: { slow: { run: `${traced}; ${heldUntil('never')}` } } });
  const running = runAction(workspace);
  await eventually(() => workspace.has('trace'));
  running.child.kill('SIGINT');
  const result = await running;
  expect([result.code, result.outputs.status]).toEqual([1, 'cancelled']);
  expect(result.messages('error')).toHaveLength(1);
  expect(result.summary).toMatch(/slow \| \S+ cancelled/);
});

test('an unexpected error fails the step, though every node succeeded', async () => {
  const workspace = new Workspace({ nodes: { a: { run: 'true' } } });
  const result = await runAction(workspace, {}, { env: { GITHUB_STEP_SUMMARY: workspace.dir } });
  expect([result.code, result.outputs.status]).toEqual([1, 'failed']);
  expect(result.messages('error')).toEqual([expect.stringContaining('unexpected error')]);
});

test.each([
  ['none', {}],
  ['v18.20.4', { 'bin/node': '#!/bin/sh\necho v18.20.4\n' }],
])('action.yml says so when the Node that it finds is %s', async (found, files) => {
  const workspace = new Workspace(undefined, files);
  for (const name of Object.keys(files)) fs.chmodSync(workspace.path(name), 0o755);
  const argv = ['/bin/bash', '--norc', '-eo', 'pipefail', '-c', manifest.runs.steps[0].run];
  const result = await runAction(workspace, {}, { argv, env: { PATH: workspace.path('bin') } });
  expect([result.code, result.outputs.status]).toEqual([1, 'refused']);
  expect(result.messages('error')[0]).toContain(`Node 20 or later on PATH, and found ${found}.`);
});
