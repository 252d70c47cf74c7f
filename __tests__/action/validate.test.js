import { jobToken, runAction } from '../support/action.js';
import { Workspace } from '../support/workspace.js';

test('validate annotates, summarises and runs nothing', async () => {
  const typos = Array.from({ length: 12 }, (_, index) => `  n${index}: { after: "<b>|${index}" }\n`);
  const workspace = new Workspace('nodes:\n  a: { run: touch ran, env: { A: a, B: "${{ env.A }}" } }\n', {
    'more/bad.yml': `nodes:\n${typos.join('')}`,
  });
  const [bad, lenient, strict, unmatched, empty] = await Promise.all(
    [
      { graph: 'graph.yml\r\n \n  more/*.yml\n' },
      {},
      { strict: true },
      { graph: '*.json' },
      { graph: '' },
    ].map((inputs) => runAction(workspace, { command: 'validate', token: '', ...inputs })),
  );
  expect(
    [bad, lenient, strict, unmatched, empty].map(({ code, outputs }) => `${code} ${outputs.status}`),
  ).toEqual(['1 failed', '0 succeeded', '1 failed', '1 refused', '1 refused']);
  expect(workspace.has('ran')).toBe(false);
  expect(bad.commands.map(({ name }) => name)).toEqual([...typos.map(() => 'error'), 'warning']);
  expect(bad.commands[0].properties).toMatchObject({ file: 'more/bad.yml', line: '2' });
  expect(bad.summary.match(/unknown-dependency/g)).toHaveLength(12);
  expect(bad.summary.match(/```mermaid/g)).toHaveLength(2);
  expect(bad.summary).not.toContain('<b>');
  expect(strict.messages('error')).toEqual([expect.stringContaining('"strict"')]);
  expect(lenient.outputs).toMatchObject({ outputs: '{}', approvals: '{}', waiting: '[]' });
});

test('validate shows no secret that a faulty graph holds', async () => {
  const workspace = new Workspace(`nodes:\n  a: { after: ${jobToken}, run: "true" }\n`);
  const { summary, messages } = await runAction(workspace, { command: 'validate' });
  expect(summary).toMatch(/unknown-dependency.*\\\*\\\*\\\*/);
  expect([summary, ...messages('error')].join()).not.toContain('for-tests');
});
