// Checkpoints that releases have written, which every later release must open.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { key } from '../../action/attempts.js';
import { git, job, start, suspend } from './runners.js';

/** Gives what opens the next attempt. A bundle with a branch `main` holds the job's checkout too. */
function jobOf(fixture, graph, identity) {
  const { runner, remote, root } = job();
  const bundle = fileURLToPath(new URL(`../../fixtures/${fixture}`, import.meta.url));
  git(remote, ['fetch', bundle, 'refs/graphgate/*:refs/graphgate/*']);
  const hasCheckout = git(root, ['ls-remote', bundle, 'main']) !== '';
  return (attempt) => {
    if (!hasCheckout) return runner(attempt, { graph });
    git(root, ['clone', '--branch=main', bundle, `checkout-${attempt}`]);
    return runner(attempt, { graph, ...identity, workspace: path.join(root, `checkout-${attempt}`) });
  };
}

/** Resumes twice, so that the second time reads what this release has made of the checkpoint. */
async function expectToResume(runner, setups, script, expected) {
  for (const attempt of [2, 3]) {
    const next = await runner(attempt);
    await next.store.claim();
    await next.restore(...setups);
    expect(next.sh(script)).toBe(expected);
    await next.work('true');
    await next.save([]);
  }
}

test('format 1 with files', async () => {
  const runner = jobOf('checkpoint-v1.bundle');
  expect((await runner(2)).store.events).toEqual([start, suspend]);
  await expectToResume(runner, [], 'cat out/latest; out/apply; ls', 'the plan\napplied\nout');
});

test('format 1 with commits', () =>
  expectToResume(
    jobOf('checkpoint-v1-commits.bundle'),
    [],
    'git log --format=%s; git describe; git status --porcelain',
    'bump\nfirst\nv2\nA  staged',
  ));

test("format 1 with a setup node's clone", () =>
  expectToResume(
    jobOf('checkpoint-v1-setup.bundle', { nodes: { clone: { setup: true, run: 'true' } } }),
    ['git clone -q . ops; echo fresh > login'],
    'cat login; cd ops; git tag; git status --porcelain',
    'fresh\nv2\nD  tracked\n?? new',
  ));

test("format 1 with a node's edits that a later setup node rewrote", () => {
  const rewrite = 'sed -i s/x/y/ a; touch loose; echo fresh > login';
  const nodes = { n0: { run: 'echo 2 > a; echo 1 > loose' }, n1: { after: 'n0', setup: true, run: rewrite } };
  const identity = { key, workflowRun: '55', job: 'graph', name: 'release' };
  const runner = jobOf('checkpoint-v1-rewrite.bundle', { nodes }, identity);
  return expectToResume(runner, [rewrite], 'cat a loose login', '2\n1\nfresh');
});

test('format 2', () =>
  expectToResume(
    jobOf('checkpoint-v2.bundle'),
    ['mkdir deps; echo lib > deps/lib; touch deps/.env', 'cp version deps/seen'],
    'ls -A deps; cat deps/lib deps/seen "$RUNNER_TEMP/plan"; stat -c %a tracked; git describe; git status -s',
    'lib\nseen\nlib\npatched\n2\nplan\n755\nv2\n M tracked\n?? deps/',
  ));
