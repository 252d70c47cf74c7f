import { Workspace } from '../support/workspace.js';

test('scripts see their names, load modules from the workspace and return their output', async () => {
  const nodes = {
    first: { script: 'setInterval(() => {}, 1000); return { n: 2 }' },
    names: {
      after: 'first',
      script: `const exec = require('dep');
        return [nodes.first.outputs.n, state['workflow:first'].n, exec, (await import('./esm.mjs')).named]`,
    },
    esm: { script: { file: 'esm.mjs' } },
    common: { script: { file: 'common.cjs' } },
    silent: { script: 'console.log("hello")' },
  };
  const { json } = await new Workspace(
    { nodes },
    {
      'node_modules/dep/index.js': 'module.exports = "dep"',
      'esm.mjs': 'export const named = 7; export default ({ core }) => core.setOutput("k", "v")',
      'common.cjs':
        'module.exports = (n) => [n.github.rest.issues.get, n.exec.exec, n.context].map((x) => typeof x)',
    },
  ).run();
  expect(json.outputs).toEqual({
    first: { n: 2 },
    names: [2, 2, 'dep', 7],
    esm: { k: 'v' },
    common: ['function', 'function', 'object'],
    silent: {},
  });
});

test('each way of not returning fails the node with its cause', async () => {
  const failures = {
    thrown: ['\nthrow new Error("boom")', /boom\n.*at .*\[script thrown\]:2:7/],
    declared: ['core.setFailed("not good"); return 1', /not good/],
    exited: ['process.exit(0)', /before the script returned/],
    stuck: ['await new Promise(() => {})', /never returned/],
    stray: ['Promise.reject(new Error("unheard")); return 1', /unheard/],
    big: ['return { count: 1n }', /"count" is a BigInt/],
    missing: [{ file: 'no-default.mjs' }, /default export of no-default.mjs/],
  };
  const nodes = Object.fromEntries(
    Object.entries(failures).map(([id, [script]]) => [id, { script, allow_failure: true }]),
  );
  const { statuses, printed } = await new Workspace({ nodes }, { 'no-default.mjs': '' }).run();
  for (const [id, [, message]] of Object.entries(failures)) {
    expect([id, statuses[id]]).toEqual([id, 'failed']);
    expect(printed).toMatch(message);
  }
  expect(printed).not.toMatch(/script-host|node:internal/);
});
