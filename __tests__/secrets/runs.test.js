import fs from 'node:fs';
import { runAction } from '../support/action.js';
import { Workspace } from '../support/workspace.js';

const env = { SONAR_PROJECT_KEY: 'storefront', DATABASE_URL: 'postgres://app:canary-url@db/app' };
const graph = (nodes) => ({
  inputs: { pin: { sensitive: true } },
  nodes: {
    build: {
      env: { PIN: '${{ inputs.pin }}' },
      run: `token=canary-$((6 * 7)); echo "API_TOKEN=$token" >> "$GITHUB_ENV"
        echo "$token $PIN $DATABASE_URL" | tee -a "$GITHUB_STEP_SUMMARY"
        printf 'image=acme/storefront:1.2\\npin=%s\\n' "$PIN" >> "$GITHUB_OUTPUT"`,
    },
    ...nodes,
  },
});
const outputs = { image: 'acme/storefront:1.2' };

test("the action hides guesses from readers, and keeps them in its outputs and out of the runner's masks", async () => {
  const result = await runAction(new Workspace(graph()), { inputs: 'pin: canary-pin', log: 'live' }, { env });
  expect(JSON.parse(result.outputs.outputs)).toEqual({ build: outputs });
  expect(result.messages('warning')).toEqual([expect.stringContaining('build.pin')]);
  expect(result.messages('add-mask').filter((mask) => /canary|storefront/.test(mask))).toEqual([
    'canary-pin',
  ]);
  const log = result.printed.replace(/^::add-mask::.*$/gm, '');
  expect(log).toContain('*** *** postgres://app:***@db/app');
  expect(log + result.summary + fs.readFileSync(result.outputs.journal, 'utf8')).not.toContain('canary');
});

test('a guess is still a guess after a resume, and a sensitive input still a secret', async () => {
  const workspace = new Workspace(
    graph({
      review: { after: 'build', approval: { show: '${{ inputs.pin }} ${{ nodes.build.outputs.image }}' } },
      deploy: { after: 'review', env: { PIN: '${{ inputs.pin }}' }, run: 'echo "with $API_TOKEN $PIN"' },
    }),
  );
  const first = await workspace.run(['--suspend', '--input', 'pin=canary-pin'], env);
  const status = await workspace.cli(['status']);
  const second = await workspace.cliJson(['resume', '--approve', 'review']);
  expect(status.stdout).toContain('*** acme/***:1.2');
  expect(second.printed).toContain('with *** ***');
  expect([second.json.outputs.build, second.json.withheld]).toEqual([outputs, ['outputs.build.pin']]);
  expect(second.stderr).toMatch(/left out.*outputs\.build\.pin/);
  expect(first.printed + status.printed + second.printed).not.toContain('canary');
});

test('what a call writes to a sensitive field is hidden, and inside the call too if it is passed on whole', async () => {
  const give = (name, text) =>
    `value=${text}-$((6 * 7)); echo "got $value"; echo "${name}=$value" >> "$GITHUB_OUTPUT"`;
  const called = {
    'login.yml': {
      state: { kept: {} },
      nodes: { deep: { graph: 'deep.yml' }, keep: { run: give('kept', 'canary-b'), writes: 'kept' } },
      outputs: {
        a: '${{ nodes.deep.outputs.value }}',
        b: '${{ state.kept }}',
        c: 'canary-${{ nodes.deep.outputs.place }}',
      },
    },
    'deep.yml': {
      nodes: { get: { run: give('Raw', 'canary-a') }, find: { run: give('place', 'plain') } },
      outputs: { value: '${{ nodes.get.outputs.raw }}', place: '${{ nodes.find.outputs.place }}' },
    },
  };
  const sensitive = { sensitive: true };
  const nodes = {
    login: { graph: 'login.yml', writes: ['a', 'b', 'c'] },
    review: { after: 'login', approval: { show: '${{ state.c }}' } },
    use: {
      after: 'review',
      env: { ALL: '${{ state.a }} ${{ state.b }} ${{ state.c }}' },
      run: 'echo "with $ALL"',
    },
  };
  const workspace = new Workspace({ state: { a: sensitive, b: sensitive, c: sensitive }, nodes }, called);
  const first = await workspace.run(['--suspend']);
  const status = await workspace.cli(['status']);
  const second = await workspace.cliJson(['resume', '--approve', 'review']);
  expect(first.printed).toContain('got plain-42');
  expect(second.printed).toContain('with *** *** ***');
  expect(first.printed + status.printed + second.printed).not.toContain('canary');
});
