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
  const outside = (script) => sh(job.outside.dir, `export GIT_CONFIG_GLOBAL="${settings}"; ${script}`);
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
    suspend: () => ends(job.attempt({}, options), 'suspended'),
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
    'needs a file that the run has written',
    [setup('mkdir -p out; cat version > out/installed'), work('echo 2 > version')],
    'cat out/installed',
    '2',
  ],
])('two runners later, after a setup node that %s', async (_, steps, script, expected) => {
  const job = jobWith(chain(...steps, gate, gate, said(script)));
  await job.suspend();
  await job.approve('suspended');
  await job.approve('succeeded');
  expect(job.said()).toBe(expected);
});

test('a tag that setup fetches and the run deletes stays deleted', async () => {
  const steps = [setup('git fetch -q --tags'), work('git tag -d v1; git tag v2'), gate, said('git tag')];
  const job = jobWith(chain(...steps), {}, '--no-tags');
  await job.suspend();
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
  await job.suspend();
  await job.approve('succeeded');
  expect(job.said()).toBe('v2\n2\n1\nstopped');
});

test('a login that `finally` has removed is made again for a re-run', async () => {
  const steps = [setup('echo key > login'), gate, said('cat login; [ "$GITHUB_RUN_ATTEMPT" = 3 ]')];
  const job = jobWith({ ...chain(...steps), logout: work('rm login') }, { finally: ['logout'] });
  await job.suspend();
  await job.approve('failed');
  await job.rerun('succeeded');
  expect(job.said()).toBe('key');
});

test.each([
  ['"out/ops"', clone('out/ops'), 'cd ops'],
  ['the checkout', 'git checkout -q release', 'cd app; git checkout -q release'],
])('a setup node may not bring a newer commit to %s', async (name, checkOut, enter) => {
  const job = jobWith(chain(setup(checkOut), gate, effect('exit 9')));
  await job.suspend();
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
  await job.suspend();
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
  await job.suspend();
  await job.approve('suspended');
  await job.approve('succeeded');
  expect(job.said()).toBe('bump');
});

test("a stale run's `finally` does not take a clone's folder for the checkout", async () => {
  const tidy = said('git describe; git -C ops status || echo stopped');
  const job = jobWith({ ...chain(work(`${bump}; ${clone('ops')}`), gate), tidy }, { finally: ['tidy'] });
  await job.suspend();
  hub.push('9'.repeat(40));
  await job.rerun('superseded');
  expect(job.said()).toBe('v2\nstopped');
});
