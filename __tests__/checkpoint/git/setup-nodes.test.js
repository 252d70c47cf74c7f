// Setup nodes run again on a new runner. Whatever they do in git, the run must see what it would have in place.
import fs from 'node:fs';
import path from 'node:path';
import { job, sh, start, suspend } from './runners.js';

const setup = (script) => ({ kind: 'setup', script });
const work = (script) => ({ kind: 'work', script });
const bump = 'echo 2 > version; git commit -qam bump; git tag -am two v2';
const clone = (folder) => `git clone -q "$ROOT/ops" ${folder}`;

/** The job checks out `app`, whose branch `release` is ahead of `main`. `ops` is another repository. */
async function suspendedAfter(...steps) {
  const { runner, resumed, root } = job();
  sh(
    root,
    `git init -qb main ops; cd ops; echo 1 > image; echo 1 > old; git add .; git commit -qm one; git tag pinned; cd ..
    git init -qb main app; cd app; echo 1 > version; echo 1 > notes; echo out > .gitignore; git add .
    git commit -qm one; git tag -am one v1; git checkout -qb release; echo 1 > extra; echo rc > version
    git add .; git commit -qm candidate; git checkout -q --detach`,
  );
  function checkOut() {
    const workspace = fs.mkdtempSync(path.join(root, 'app-'));
    sh(workspace, 'git clone -qb main ../app .');
    return { workspace };
  }
  const first = await runner(1, checkOut());
  for (const { kind, script } of steps) await first[kind](script);
  await first.save([start, suspend]);
  const setups = steps.filter(({ kind }) => kind === 'setup').map(({ script }) => script);
  return {
    outside: (script) => sh(root, script),
    resume: (attempt) => resumed(attempt, checkOut(), ...setups),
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
    'v2\nnotes\nversion\n M notes',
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
    'runs on its own output',
    [setup('sed -i s/$/-ci/ version'), work('cp version notes')],
    'cat version notes',
    '1-ci\n1-ci',
  ],
  [
    'clones, and the run then removes the clone',
    [setup(clone('out/ops')), work('rm -rf out/ops')],
    'ls out',
    '',
  ],
  [
    'clones, and the run then moves the clone',
    [setup(clone('ops')), work('mv ops out')],
    'git -C out log --format=%s',
    'one',
  ],
  [
    'fetches a tag that the run deletes',
    [setup('git tag -d v1; git fetch -q --tags'), work('git tag -d v1; git tag v2')],
    'git tag',
    'v2',
  ],
  [
    'makes an empty repository',
    [setup('git init -qb main out/empty')],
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
    [setup('echo "a$ATTEMPT" > login'), setup('echo "b$ATTEMPT" >> login')],
    'cat login',
    'a3\nb3',
  ],
  [
    'logs in afresh, to a file that the run then protects',
    [setup('echo "$ATTEMPT" > login'), work('chmod 600 login')],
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
    'reads a file that the run then changes',
    [setup('mkdir -p out; cat version > out/installed'), work('echo 2 > version')],
    'cat out/installed version',
    '1\n2',
  ],
])('two runners later, after a setup node that %s', async (_, steps, script, expected) => {
  const { resume } = await suspendedAfter(...steps);
  const second = await resume(2);
  await second.work('true');
  await second.save([suspend]);
  expect((await resume(3)).sh(script)).toBe(expected);
});

test('a shallow clone that names its commit outlasts a push to its source', async () => {
  const { outside, resume } = await suspendedAfter(
    work('git -C "$ROOT/ops" commit -q --allow-empty -m two'),
    setup(`git clone -q --depth=1 "file://$ROOT/ops" out/ops; cd out/ops
      git fetch -q --depth=1 origin pinned; git checkout -q FETCH_HEAD`),
  );
  outside('cd ops; git commit -q --allow-empty -m three');
  const second = await resume(2);
  expect(second.sh('cd out/ops; git log --format=%s; git log main || echo none')).toBe('one\nnone');
  expect(second.notes).toEqual([expect.stringContaining('Deleted "refs/heads/main"')]);
});

test.each([
  ['"out/ops"', clone('out/ops'), 'cd ops'],
  ['the checkout', 'git fetch -q; git checkout -q release', 'cd app; git checkout -q release'],
])('a setup node may not bring a newer commit to %s', async (name, checkOut, enter) => {
  const { outside, resume } = await suspendedAfter(setup(checkOut));
  outside(`${enter}; touch unapproved; git add .; git commit -qm unapproved`);
  await expect(resume(2)).rejects.toThrow(new RegExp(`after the setup nodes .*${name} is at`));
});

test('what is pushed during the wait is neither promoted nor overwritten', async () => {
  const { outside, resume } = await suspendedAfter(
    work('git checkout -q release; git commit -q --amend -m amended'),
  );
  outside('cd app; git commit -q --allow-empty -m theirs; git branch -f release');
  const push =
    'git log -1 --format=%s origin/release; git push -q --force-with-lease origin release || echo refused';
  expect((await resume(2)).sh(push)).toBe('candidate\nrefused');
});

test('a commit outlives the branch that the run had pushed it to', async () => {
  const { resume } = await suspendedAfter(
    work('git commit -q --allow-empty -m bump; git push -q origin HEAD:refs/heads/rc'),
  );
  const second = await resume(2);
  await second.work('git tag v2; git push -q origin :rc');
  await second.save([suspend]);
  expect((await resume(3)).sh('git log -1 --format=%s v2')).toBe('bump');
});
