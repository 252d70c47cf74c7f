// Setup nodes run again on a new runner. Whatever they do in git, the run must publish what it would have in place.
import { sh } from '../store/git/runners.js';
import { fakeGitHub } from '../support/github/index.js';
import { heldUntil } from '../support/workspace.js';
import { DurableJob, effect, ends, graphOf } from './attempts.js';

let hub;
beforeEach(async () => (hub = await fakeGitHub()));

const setup = (run) => ({ setup: true, run });
const work = (run) => ({ run });
const gate = { approval: {} };
const bump = 'echo 2 > version; git commit -qam bump; git tag -am two v2';
const clone = (folder) => `git clone -q "$OUTSIDE/ops" ${folder}`;
const said = (script) => effect(`{ ${script}; } > "$OUTSIDE/said"`);

const chain = (...steps) =>
  Object.fromEntries(
    steps.map((step, place) => [`n${place}`, { after: place ? `n${place - 1}` : [], ...step }]),
  );

/** The job checks out `app`, whose branch `release` is ahead of `main`. `ops` is another repository. */
function jobWith(nodes, rest, fetch = '') {
  const job = new DurableJob(hub, graphOf(nodes, rest));
  const settings = job.outside.path('gitconfig');
  job.outside.write('gitconfig', '[user]\nname=t\nemail=t@example.com\n[init]\ndefaultBranch=main\n');
  // A commit of the very second in which the job starts would pass for the run's own.
  const variables = `GIT_CONFIG_GLOBAL="${settings}" GIT_COMMITTER_DATE=2020-01-01T00:00:00Z`;
  const outside = (script) => sh(job.outside.dir, `export ${variables}; ${script}`);
  outside(`git init -q ops; cd ops; echo 1 > image; echo 1 > old; git add .; git commit -qm one; cd ..
    git init -q app; cd app; echo 1 > version; echo 1 > notes; echo out > .gitignore; git add .
    git commit -qm one; git tag -am one v1; git checkout -qb release; echo 1 > extra; echo rc > version
    git add .; git commit -qm candidate; git checkout -q --detach`);
  job.checkout = `git init -q; git remote add origin "${job.outside.path('app')}"; git fetch -q ${fetch} origin
    git checkout -q main; echo graph.* > .git/info/exclude`;
  const options = { env: { GIT_CONFIG_GLOBAL: settings } };
  return {
    outside,
    said: () => job.outside.read('said').trim(),
    start: (status) => ends(job.attempt({}, options), status),
    rerun: (status) => ends(job.rerun({}, options), status),
    approve(status) {
      hub.say('alice', '/approve');
      return this.rerun(status);
    },
  };
}

test.each([
  [
    'reads a tag that the run has made',
    [work(bump), setup('mkdir -p out; git describe > out/stamp')],
    'cat out/stamp',
    'v2',
  ],
  [
    'makes a branch after a node that left git alone',
    [work('true'), setup('git checkout -qb next'), work(bump)],
    'git branch --show-current; git describe',
    'next\nv2',
  ],
  [
    'switches to a branch',
    [setup('git checkout -q release')],
    'git branch --show-current; cat version; git status -s',
    'release\nrc',
  ],
  [
    'switches to a branch that the run then changes',
    [setup('git checkout -q release'), work(`git rm -q extra; ${bump}; echo 3 > notes`)],
    'git describe; ls; git status -s',
    'v2\ngraph.yml\nnotes\nversion\n M notes',
  ],
  [
    'resets what the run has staged and deleted',
    [
      setup('git checkout -qf -B next'),
      work('git rm -q notes; git commit -qm less; echo 2 > version; git add .'),
    ],
    'cat version; git status -s',
    '2\nM  version',
  ],
  ...['ops', 'out/ops'].map((folder) => [
    `clones into ${folder}, which the run then changes`,
    [
      setup(clone(folder)),
      work(`cd ${folder}; echo 2 > image; git add image; rm old; echo 1 > new; git tag -am two v2`),
    ],
    `cd ${folder}; cat image; git describe; git status -s`,
    '2\nv2\nM  image\n D old\n?? new',
  ]),
  [
    'clones only if the folder is missing',
    [setup(`[ -d ops ] || ${clone('ops')}; git -C ops remote set-url origin elsewhere`)],
    'basename "$(git remote get-url origin)"',
    'app',
  ],
  [
    'clones, and the run then removes every file',
    [setup(clone('out/ops')), work('git -C out/ops rm -q image old')],
    'git -C out/ops status -s',
    'D  image\nD  old',
  ],
  [
    'makes an empty repository',
    [setup('git init -q out/empty')],
    'git -C out/empty branch --show-current',
    'main',
  ],
  [
    'overwrites a file that the run has edited',
    [setup('echo default > config'), work('echo edited >> config')],
    'cat config',
    'default\nedited',
  ],
  [
    'logs in afresh, with another',
    [setup('echo "a$GITHUB_RUN_ATTEMPT" > login'), setup('echo "b$GITHUB_RUN_ATTEMPT" >> login')],
    'cat login',
    'a3\nb3',
  ],
  [
    'logs in afresh, to a file that the run then protects',
    [setup('echo "$GITHUB_RUN_ATTEMPT" > login'), work('chmod 600 login')],
    'cat login',
    '3',
  ],
  [
    'makes a branch after the run has committed',
    [work(bump), setup('git checkout -qb next'), work('git commit -q --allow-empty -m more')],
    'git branch --show-current; git log --format=%s',
    'next\nmore\nbump\none',
  ],
  [
    'reads a commit that the run then amends',
    [
      work(bump),
      setup('mkdir -p out; git log -1 --format=%s > out/stamp'),
      work('git tag -d v2; git commit -q --amend -m other'),
    ],
    'cat out/stamp; git log -1 --format=%s; git tag',
    'bump\nother\nv1',
  ],
  [
    'reads a file of the run, before another switches branch',
    [work('echo 2 > made'), setup('mkdir -p out; cp made out'), setup('git checkout -q release')],
    'cat out/made version',
    '2\nrc',
  ],
  [
    'builds a tool of its own that git ignores',
    [setup(`${clone('out/tool')}; dd if=/dev/null of=out/tool/built bs=1048576 seek=5000`)],
    'ls out/tool',
    'built\nimage\nold',
  ],
  [
    'needs a file that the run has written',
    [setup('mkdir -p out; cat version > out/installed'), work('echo 2 > version')],
    'cat out/installed',
    '2',
  ],
])('two runners later, after a setup node that %s', async (_, steps, script, expected) => {
  const job = jobWith(chain(...steps, gate, gate, said(script)));
  await job.start('suspended');
  await job.approve('suspended');
  await job.approve('succeeded');
  expect(job.said()).toBe(expected);
});

test('a tag that setup fetches and the run deletes stays deleted', async () => {
  const steps = [setup('git fetch -q --tags'), work('git tag -d v1; git tag v2'), gate, said('git tag')];
  const job = jobWith(chain(...steps), {}, '--no-tags');
  await job.start('suspended');
  await job.approve('succeeded');
  expect(job.said()).toBe('v2');
});

test('what a node did while a setup node ran is not left to that node', async () => {
  const job = jobWith({
    install: setup(`touch "$OUTSIDE/installing"; ${heldUntil('"$OUTSIDE/bumped"')}`),
    bump: work(`${heldUntil('"$OUTSIDE/installing"')}; ${bump}; ${clone('ops')}; touch "$OUTSIDE/bumped"`),
    build: { after: ['install', 'bump'], ...setup('mkdir -p out; git describe > out/stamp') },
    review: { after: 'build', ...gate },
    publish: { after: 'review', ...said('cat out/stamp version ops/image; git -C ops log || echo stopped') },
  });
  await job.start('suspended');
  await job.approve('succeeded');
  expect(job.said()).toBe('v2\n2\n1\nstopped');
});

test('a commit beside a setup node keeps no file from it', async () => {
  const job = jobWith({
    edit: work('echo 2 > version'),
    install: {
      after: 'edit',
      ...setup(`mkdir -p out; cp version out; touch "$OUTSIDE/read"; ${heldUntil('"$OUTSIDE/committed"')}`),
    },
    commit: {
      after: 'edit',
      ...work(
        `${heldUntil('"$OUTSIDE/read"')}; git commit -qam bump; git checkout -qb next; touch "$OUTSIDE/committed"`,
      ),
    },
    review: { after: ['install', 'commit'], ...gate },
    publish: { after: 'review', ...said('cat out/version') },
  });
  await job.start('suspended');
  await job.approve('succeeded');
  expect(job.said()).toBe('2');
});

test('setup nodes run again in the order that they started', async () => {
  const job = jobWith({
    branch: setup(
      `git checkout -qb next; touch "$OUTSIDE/made"; [ "$GITHUB_RUN_ATTEMPT" = 2 ] || ${heldUntil('done')}`,
    ),
    wait: work(heldUntil('"$OUTSIDE/made"')),
    quick: { after: 'wait', ...setup('true') },
    release: { after: 'quick', ...work('touch done') },
    review: { after: ['branch', 'release'], ...gate },
    publish: { after: 'review', ...said('git branch --show-current') },
  });
  await job.start('suspended');
  await job.approve('succeeded');
  expect(job.said()).toBe('next');
});

test.each([
  ['login', 'rm login'],
  ['notes', 'git checkout notes'],
  ['notes', 'rm notes'],
])('a login in %s is made again for a re-run, after `finally` has run "%s"', async (file, logout) => {
  const steps = [setup(`echo key > ${file}`), gate, said(`cat ${file}; [ "$GITHUB_RUN_ATTEMPT" = 3 ]`)];
  const job = jobWith({ ...chain(...steps), logout: work(logout) }, { finally: ['logout'] });
  await job.start('suspended');
  await job.approve('failed');
  await job.rerun('succeeded');
  expect(job.said()).toBe('key');
});

test('a setup node that failed after cloning can clone again', async () => {
  const job = jobWith({
    tool: setup(`${clone('out/tool')}; touch out/tool/log "$OUTSIDE/cloned"; [ "$GITHUB_RUN_ATTEMPT" = 2 ]`),
    beside: work(heldUntil('"$OUTSIDE/cloned"')),
    use: { after: 'tool', ...said('ls out/tool') },
  });
  await job.start('failed');
  await job.rerun('succeeded');
  expect(job.said()).toBe('image\nlog\nold');
});

test('a shallow clone that names its commit outlasts a push to its source', async () => {
  const pinned = `git clone -q --depth=1 "file://$OUTSIDE/ops" out/ops; cd out/ops
    git fetch -q --depth=1 origin pinned; git checkout -q FETCH_HEAD`;
  const job = jobWith(
    chain(setup(pinned), gate, said('cd out/ops; git log --format=%s; git log main || echo none')),
  );
  job.outside('cd ops; git tag pinned; git commit -q --allow-empty -m two');
  await job.start('suspended');
  job.outside('cd ops; git commit -q --allow-empty -m three');
  const { printed } = await job.approve('succeeded');
  expect(job.said()).toBe('one\nnone');
  expect(printed).toContain('Deleted "refs/heads/main"');
});

test.each([
  ['lock', 'git checkout -q release'],
  ['out/ops/lock', clone('out/ops')],
])('a setup node that checks something out may still not change %s', async (file, checkOut) => {
  const steps = [setup(`${checkOut}; echo "$GITHUB_RUN_ATTEMPT" > ${file}`), gate, effect('true')];
  const job = jobWith(chain(...steps), { checkpoint: { files: [file] } });
  await job.start('suspended');
  expect((await job.approve('failed')).printed).toContain(`"${file}" changed while the run was being set up`);
});

test.each([
  ['"out/ops"', clone('out/ops'), 'cd ops'],
  ['the checkout', 'git checkout -q release', 'cd app; git checkout -q release'],
])('a setup node may not bring a newer commit to %s', async (name, checkOut, enter) => {
  const job = jobWith(chain(setup(checkOut), gate, effect('exit 9')));
  await job.start('suspended');
  job.outside(`${enter}; git commit -q --allow-empty -m unapproved`);
  const { printed } = await job.approve('failed');
  expect(printed).toMatch(new RegExp(`a setup node moved .*${name} to`));
  expect(printed).not.toContain('code 9');
});

test('what is pushed during the wait is neither promoted nor overwritten', async () => {
  const amend = work('git checkout -q release; git commit -q --amend -m amended');
  const push =
    'git log -1 --format=%s origin/release; git push -q --force-with-lease origin release || echo refused';
  const job = jobWith(chain(amend, gate, said(push)));
  await job.start('suspended');
  job.outside('cd app; git commit -q --allow-empty -m theirs; git branch -f release');
  await job.approve('succeeded');
  expect(job.said()).toBe('candidate\nrefused');
});

test('a commit outlives the branch that the run had pushed it to', async () => {
  const job = jobWith(
    chain(
      effect('git commit -q --allow-empty -m bump; git push -q origin HEAD:refs/heads/rc'),
      gate,
      effect('git tag v2; git push -q origin :rc'),
      gate,
      said('git log -1 --format=%s v2'),
    ),
  );
  await job.start('suspended');
  await job.approve('suspended');
  await job.approve('succeeded');
  expect(job.said()).toBe('bump');
});

test("a stale run's `finally` does not take a clone's folder for the checkout", async () => {
  const tidy = said('git describe; git -C ops status || echo stopped');
  const job = jobWith({ ...chain(work(`${bump}; ${clone('ops')}`), gate), tidy }, { finally: ['tidy'] });
  await job.start('suspended');
  hub.push('9'.repeat(40));
  await job.rerun('superseded');
  expect(job.said()).toBe('v2\nstopped');
});
