import { execSync } from 'node:child_process';
import { spec } from '../support/spec.js';
import { Workspace, traced } from '../support/workspace.js';

test('a design is refused, naming each node without a body', async () => {
  const nodes = { a: { run: traced }, b: {}, c: { kind: 'side_effect', side_effects: ['x'] } };
  const workspace = new Workspace(spec({ nodes, edges: ['a > b > c > done'] }));
  const { code, stderr } = await workspace.run();
  expect([code, workspace.trace()]).toEqual([2, []]);
  expect(stderr).toMatch(/design.*"b" and "c" have no body/);
});

test('a field that is not persistent is used, never stored, and unset after a resume', async () => {
  const volatile = { type: 'string', persist: false };
  const workspace = new Workspace(
    spec({
      state: {
        kept: { type: 'string', initial: true },
        given: { ...volatile, initial: true, sensitive: true },
        made: volatile,
      },
      nodes: {
        make: {
          reads: ['given'],
          writes: ['made'],
          env: { G: '${{ given }}' },
          run: 'echo "made=$G-too" >> "$GITHUB_OUTPUT"',
        },
        use: { reads: ['made'], run: 'cat "$GRAPHGATE_STATE" >> trace; echo >> trace' },
        review: { approval: { decision_state: 'verdict', resume_state: ['kept'] } },
        later: { reads: ['kept', 'made', 'given'], run: 'cat "$GRAPHGATE_STATE" >> trace' },
      },
      edges: [
        { from: 'make', to: 'use', when: "made != ''", reads: ['made'] },
        { from: 'make', to: 'failed', default: true },
        'use > review',
        { from: 'review', to: 'later', when: 'verdict.status == "approved"', reads: ['verdict'] },
        { from: 'review', to: 'failed', default: true },
        'later > done',
      ],
    }),
  );
  const first = await workspace.run(['--suspend', '--input', 'kept=yes', '--input', 'given=canary']);
  expect([first.code, first.json.state.given]).toEqual([3, '***']);
  expect(execSync('find .graphgate -type f -exec cat {} +', { cwd: workspace.dir }).toString()).not.toMatch(
    /canary/,
  );
  const { code } = await workspace.cli(['resume', '--approve', 'review']);
  expect([code, workspace.trace()]).toEqual([0, ['{"made":"canary-too"}', '{"kept":"yes"}']]);
});
