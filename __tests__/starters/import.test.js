import { loadGraph } from '../../src/graph/load.js';
import { importJob } from '../../src/tools/import/job.js';
import { Workspace, eventually } from '../support/workspace.js';

function imported(job, workflow = {}) {
  const here = new Workspace(undefined, { 'ci.yml': { ...workflow, jobs: { build: job } }, 'app/keep': '' });
  const { text, notes } = importJob(here.path('ci.yml'), 'build');
  here.write('graph.yml', text);
  return Object.assign(here, { notes: notes.join('\n') });
}

const say = (word, rest = {}) => ({ run: `echo "${word}" >> trace`, ...rest });

test('order, skips, env, shells, folders and outputs carry over', async () => {
  const here = imported(
    {
      env: { B: 'job', C: 'job' },
      outputs: { version: '${{ steps.v.outputs.version }}' },
      'timeout-minutes': 5,
      steps: [
        say('never', { if: false }),
        { id: 'v', run: 'false | true; echo version=7 >> "$GITHUB_OUTPUT"; echo D=set >> "$GITHUB_ENV"' },
        say('never', { if: "${{ steps.v.outputs.version == '8' }}" }),
        { id: 'piped', shell: 'bash', run: 'false | true', 'continue-on-error': true },
        { id: 'slow', run: 'sleep 60', 'timeout-minutes': 0.002, 'continue-on-error': true },
        say('$A $B ${{ env.C }} $D', { env: { C: 'step' } }),
        say('${{ steps.piped.outcome }} ${{ steps.piped.conclusion }} ${{ steps.slow.outcome }}'),
        { run: 'basename "$PWD" >> ../trace', 'working-directory': '${{ vars.DIR }}' },
      ],
    },
    { env: { A: 'workflow', B: 'workflow' } },
  );
  const { json } = await here.run(['--input', 'vars_DIR=app']);
  expect([json.status, json.graph_outputs]).toEqual(['succeeded', { version: '7' }]);
  expect(here.trace()).toEqual(['workflow job step set', 'failure success failure', 'app']);
});

test.each([
  ['at the end', 'true', []],
  ['after an export', 'echo D=set >> "$GITHUB_ENV"', []],
  ['in the middle', 'true', [say('never')]],
])('status functions %s see a failure, which fails the run', async (_, first, rest) => {
  const here = imported({
    env: first === 'true' ? { D: 'set' } : {},
    steps: [
      { run: first },
      { id: 'bad', run: 'exit 3' },
      say('never', { id: 'next' }),
      say('failure $D', { if: "failure() && steps.bad.outcome == 'failure'" }),
      say('never', { if: 'cancelled()' }),
      say('${{ job.status }} ${{ steps.next.outcome }}', { if: 'always()' }),
      say('not cancelled', { if: '${{ !cancelled() }}' }),
      ...rest,
    ],
  });
  expect([(await here.run()).json.status, here.trace()]).toEqual([
    'failed',
    ['failure set', 'failure skipped', 'not cancelled'],
  ]);
});

test('the last steps see a cancellation', async () => {
  const here = imported({
    steps: [
      { run: 'touch started; sleep 60' },
      say('never', { if: 'failure()' }),
      say('cancelled', { if: 'cancelled()' }),
    ],
  });
  const running = here.run();
  await eventually(() => here.has('started'));
  running.child.kill('SIGTERM');
  expect([(await running).json.status, here.trace()]).toEqual(['cancelled', ['cancelled']]);
});

test('a value stays text in every kind of quoting', async () => {
  const value = `it's "$(touch hit)" \\n`;
  const steps = [
    { run: `# don't\necho "@" >> trace; echo '@' >> trace; echo $'@' >> trace; echo "$(echo '@')" >> trace` },
    {
      run: `cat >> trace <<END\n'@'\nEND\ncat >> trace <<'END'\n$HOME \\ @\nEND\necho $((1 << 2)) '@' >> trace`,
    },
    { shell: 'node {0}', run: `process.getBuiltinModule('fs').appendFileSync('trace', '@\\n')` },
  ].map((step) => ({ ...step, run: step.run.replaceAll('@', '${{ inputs.text }}') }));
  const here = imported({ steps });
  await here.run(['--input', `text=${value}`]);
  expect(here.trace()).toEqual([
    value,
    value,
    value,
    value,
    `'${value}'`,
    `$HOME \\ ${value}`,
    `4 ${value}`,
    value,
  ]);
});

test('secrets reach only the steps that read them', async () => {
  const here = imported({
    steps: [
      say('$AUTH ${{ github.token }}', { env: { AUTH: 'Bearer ${{ secrets.API }}' } }),
      say('[$API$GITHUB_TOKEN]'),
    ],
  });
  await here.run([], { API: 'api-value', GITHUB_TOKEN: 'token-value' });
  expect(here.trace()).toEqual(['Bearer api-value token-value', '[]']);
  expect(here.notes).toContain('API: ${{ secrets.API }}');
});

test('a secret is not confused with a variable of its name', async () => {
  const here = imported({ env: { API: 'plain' }, steps: [say('$API ${{ secrets.API }}')] });
  await here.run([], { SECRET_API: 'api-value' });
  expect([here.trace(), here.notes]).toEqual([['plain api-value'], expect.stringContaining('SECRET_API')]);
});

test('what cannot be carried over is named, and is never guessed', async () => {
  const here = imported({
    services: { db: {} },
    strategy: { matrix: { fast: [true, false] } },
    steps: [
      { id: 'cache', uses: 'actions/cache@v4' },
      say("${{ hashFiles('a') }}", { if: 'matrix.fast && !steps.cache.outputs.hit' }),
      { shell: 'perl {0}', run: 'print "${{ github.sha }}"' },
    ],
  });
  for (const word of ['services', 'actions/cache@v4', 'hashFiles', 'perl', 'steps.cache.outputs.hit']) {
    expect(here.notes).toContain(word);
    expect(here.read('graph.yml')).toMatch(new RegExp(`^#.*${word}`, 'm'));
  }
  const inputs = ['matrix_fast=true', 'steps_cache_outputs_hit=', 'hashFiles_a=abc'];
  const { json } = await here.run(inputs.flatMap((input) => ['--input', input]));
  expect([json.status, here.trace()]).toEqual(['failed', ['abc']]);
});

test('a value that the job can do without is not refused when it is unset', () => {
  const here = imported({
    strategy: { matrix: { os: ['linux', 'mac'], include: [{ os: 'mac', flags: '-x' }] } },
    steps: [say('${{ matrix.os }} ${{ matrix.flags }} ${{ needs.plan.outputs.tag }}')],
  });
  const { inputs } = loadGraph('graph.yml', here.read('graph.yml')).graph;
  expect([...inputs.values()].map((input) => [input.name, input.default])).toEqual([
    ['matrix_os', undefined],
    ['matrix_flags', ''],
    ['needs_plan_outputs_tag', undefined],
  ]);
  expect(here.notes).toContain("needs_plan_outputs_tag: ${{ toJSON(needs.plan.outputs.tag || '') }}");
});

test('an unquoted value becomes the text that GitHub makes of it, and a change is named', async () => {
  const here = new Workspace(undefined, {
    'ci.yml': `env: { SHORT: 1.10, QUOTED: '1.10', SAME: 20 }
jobs:
  other: { env: { ELSEWHERE: 2.0 } }
  build:
    timeout-minutes: 5.0
    steps:
      - run: echo $SHORT $QUOTED $SAME $LONG $SMALL $ZERO $FLAG $HUGE $KEPT >> trace
        env: { LONG: 1234567890123456789, SMALL: 0.00001, ZERO: 010, FLAG: True, HUGE: -.inf, KEPT: '.nan' }`,
  });
  const { text, notes } = importJob(here.path('ci.yml'), 'build');
  here.write('graph.yml', text);
  await here.run();
  expect(here.trace()).toEqual(['1.1 1.10 20 1.23456789012346E+18 1E-05 10 true -Infinity .nan']);
  expect(notes[0]).toContain('"env.SHORT": GitHub reads 1.10 as 1.1');
  expect(notes.map((note) => /[A-Z]{4,}/.exec(note)[0])).toEqual([
    'SHORT',
    'LONG',
    'SMALL',
    'ZERO',
    'FLAG',
    'HUGE',
  ]);
});

test('a value of the wrong type is shown with its line', async () => {
  const here = new Workspace(undefined, { 'ci.yml': 'jobs:\n  build:\n    steps: x\n' });
  const { code, stderr } = await here.cli(['import', 'ci.yml', '--job', 'build']);
  expect([code, stderr]).toEqual([2, expect.stringMatching(/^ci.yml:3:12 .*jobs.build.steps/)]);
});

test.each([
  [{ jobs: { a: {}, b: {} } }, 'its jobs are a, b'],
  [{ nodes: {} }, 'is not a workflow'],
  [{ jobs: { build: { uses: './other.yml' } } }, 'reusable workflow ./other.yml'],
  [{ jobs: { build: { steps: [{ uses: 'a/b@v1' }] } } }, 'no "run" step'],
])('%j is refused', (workflow, message) => {
  const here = new Workspace(undefined, { 'ci.yml': workflow });
  expect(() => importJob(here.path('ci.yml'), 'build')).toThrow(message);
});

test('the graph goes to stdout, and the notes to stderr', async () => {
  const here = imported({ steps: [{ uses: 'a/b@v1' }, say('hello')] });
  const { code, stdout, stderr } = await here.cli(['import', here.path('ci.yml'), '--job', 'build']);
  expect([code, stdout, stderr]).toEqual([0, here.read('graph.yml'), expect.stringContaining('a/b@v1')]);
});
