import fs from 'node:fs';
import path from 'node:path';
import { git, job, sh, start, suspend } from './runners.js';

const commit = (text) => `echo ${text} > tracked; git commit -qam ${text}`;
const standing = `git branch --show-current; git rev-parse HEAD; git for-each-ref refs/heads refs/tags refs/notes
  git status --porcelain; git ls-files -v; git diff --cached; git diff; git config --local -l | grep -v url=; git fsck --no-dangling --no-progress`;
const failure = { type: 'run_end', status: 'failed', resumable: true, at: 2 };

/** A source of three commits, whose first has a tag, and clones of it as actions/checkout makes them. */
function shallowJob() {
  const made = job();
  const source = path.join(made.root, 'source');
  sh(source, `git tag old; ${commit('two')}; git branch side; ${commit('three')}`);
  function shallow() {
    const workspace = fs.mkdtempSync(path.join(made.root, 'shallow-'));
    git(workspace, ['clone', '--depth=1', '--no-tags', `file://${source}`, '.']);
    return { workspace };
  }
  return { ...made, shallow };
}

test.each([
  ['commits', `${commit('two')}; ${commit('three')}; echo four > tracked`],
  ['tags and notes', `git tag light; git tag -am release v1; git notes add -m checked`],
  [
    'a branch in place of another',
    `old=$(git branch --show-current); git checkout -q --detach
    git branch -qD $old; git checkout -qb $old/next; ${commit('two')}`,
  ],
  ['flags in the index', 'git update-index --skip-worktree tracked; echo private > tracked'],
  ['a split index', `git update-index --split-index; ${commit('two')}`],
  ['the committer and an upstream', 'git config user.name bot; git branch --track next origin/HEAD'],
  [
    'a commit that was taken back',
    `mkdir new; echo 1 > new/a; git add new; ${commit('two')}; git reset -q --soft HEAD~`,
  ],
  ['a detached HEAD', `git checkout -q --detach; ${commit('two')}`],
  [
    'staged changes',
    'echo 1 > new; git add new; echo 2 > new; git rm -q tracked; echo 1 > soon; git add -N soon',
  ],
])('a new runner gets %s', async (_, script) => {
  const { runner, resumed } = job();
  const first = await runner(1);
  await first.work(script);
  const before = first.sh(standing);
  await first.save([start, suspend]);
  expect(first.sh(standing)).toBe(before);
  expect((await resumed(2)).sh(standing)).toBe(before);
});

test.each([
  ['FETCH_HEAD', 'git fetch -q --depth=1 origin side', 'git show FETCH_HEAD:tracked', 'two'],
  ['ORIG_HEAD', `${commit('four')}; git reset -q --hard HEAD~`, 'git show ORIG_HEAD:tracked', 'four'],
  ['info/exclude', 'touch .env app; echo .env >> .git/info/exclude', 'git add -An', "add 'app'"],
  ['info/attributes', 'echo tracked export-ignore > .git/info/attributes', 'git archive HEAD | tar t', ''],
])('%s means the same on later runners', async (_, script, use, expected) => {
  const { runner, resumed, shallow } = shallowJob();
  const first = await runner(1, shallow());
  await first.work(script);
  await first.save([start, suspend]);
  const second = await resumed(2, shallow());
  await second.work('git tag next');
  await second.save([suspend]);
  const third = await resumed(3, shallow());
  expect([first, second, third].map((one) => one.sh(use))).toEqual([expected, expected, expected]);
});

test('FETCH_HEAD does not name what a setup node fetches after the wait', async () => {
  const { runner, resumed, root, clone } = job();
  const workspace = clone();
  const first = await runner(1);
  await first.setup('git fetch -q origin HEAD');
  await first.save([start, suspend]);
  sh(path.join(root, 'source'), commit('unapproved'));
  const second = await resumed(2, { workspace }, 'git fetch -q origin HEAD');
  expect(second.sh('git show FETCH_HEAD:tracked')).toBe('one');
});

test("a fetch that brings nothing does not tie the run to a setup node's commit", async () => {
  const { runner, resumed } = job();
  const stamp = 'echo ci > tracked; git commit -qam "attempt $ATTEMPT"';
  const first = await runner(1);
  await first.setup(stamp);
  await first.work('git fetch -q');
  await first.save([start, suspend]);
  expect((await resumed(2, {}, stamp)).sh('git log -1 --format=%s FETCH_HEAD; cat tracked')).toBe(
    'first\nci',
  );
});

test('work adds up over runners, even past one that happened to have some of it', async () => {
  const { runner, resumed, clone, head, remote } = job();
  const first = await runner(1);
  await first.work(`git tag kept; ${commit('two')}`);
  await first.save([start, suspend]);
  const packs = () => git(remote, ['ls-tree', head(), 'data-1']);
  const saved = packs();

  const workspace = clone();
  sh(workspace, 'git tag kept');
  const second = await resumed(2, { workspace });
  second.sh('git diff-index --quiet HEAD');
  await second.save([]);
  expect(packs()).toBe(saved);
  await second.work(commit('three'));
  await second.save([suspend]);
  expect((await resumed(3)).sh(standing)).toBe(second.sh(standing));
});

test.each([
  ['', 'true'],
  [' that a node has deepened', 'git fetch -q --unshallow --tags'],
  [' that a node has deepened a little', 'git fetch -q --deepen=1'],
  [' with a branch that a node has fetched', 'git fetch -q --depth=1 origin side:side'],
])('commits travel between shallow clones%s', async (_, fetch) => {
  const { runner, resumed, shallow } = shallowJob();
  const first = await runner(1, shallow());
  await first.work(`${fetch}; ${commit('four')}`);
  await first.save([start, suspend]);
  const withHistory = `${standing}; git log --all --format=%s; git describe --tags --always`;
  expect((await resumed(2, shallow())).sh(withHistory)).toBe(first.sh(withHistory));
});

test.each([
  ['inside the checkout', 'tools/deep/app', 'git init -q'],
  ['that the checkout ignores', 'app', 'git init -q; echo app > .gitignore'],
  ['with none above it', 'app', 'true'],
])('a repository %s travels too', async (_, folder, prepare) => {
  const { runner, resumed, root } = job();
  function fresh() {
    const workspace = fs.mkdtempSync(path.join(root, 'outer-'));
    sh(workspace, `${prepare}; git clone -q ../source ${folder}`);
    return { workspace };
  }
  const first = await runner(1, fresh());
  await first.work(`cd ${folder}; ${commit('two')}; echo 1 > loose`);
  await first.save([start, suspend]);
  const inside = `cd ${folder}; ${standing}`;
  expect((await resumed(2, fresh())).sh(inside)).toBe(first.sh(inside));
});

test.each([
  ['stash', 'echo 2 > tracked; git stash -q'],
  ['worktree in "inner"', 'git worktree add -q --detach inner'],
  [
    'unfinished merge',
    `git fetch -q --unshallow; git checkout -q HEAD~; git merge -q --no-ff --no-commit @{-1} 2>&1`,
  ],
  ...['rebase', 'cherry-pick'].map((operation) => [
    `unfinished ${operation}`,
    `git fetch -q --unshallow; git checkout -q HEAD~; ${commit('clash')}; git ${operation} @{-1} 2>&1 || true`,
  ]),
])('a run does not leave its runner with %s', async (cause, script) => {
  const { runner, shallow } = shallowJob();
  const place = shallow();
  const first = await runner(1, place);
  await first.work(`${script}; echo 1 > made`);
  await first.save([start], { isForRequest: true });
  await expect(first.save([suspend])).rejects.toThrow(cause);
  await first.save([{ type: 'run_resume', setup: [], in_place: true, at: 2 }, failure]);
  const second = await runner(2, shallow());
  await expect(second.store.restore({})).rejects.toThrow(new RegExp(`cannot be resumed: .*${cause}`));
  expect(second.sh('ls')).toBe('tracked');
});

test('a commit in a submodule travels with the commit that points to it', async () => {
  const library = path.join(job().root, 'source');
  const submodule = 'git -c protocol.file.allow=always submodule -q';
  const { runner, resumed, clone } = job(`${submodule} add "${library}" library`);
  function withSubmodule() {
    const workspace = clone();
    sh(workspace, `${submodule} update --init`);
    return { workspace };
  }
  const first = await runner(1, withSubmodule());
  await first.work(`(cd library; ${commit('two')}); git commit -qam bump`);
  await first.save([start, suspend]);
  const both = `${standing}; cd library; ${standing}`;
  expect((await resumed(2, withSubmodule())).sh(both)).toBe(first.sh(both));
});

test("a checkout of another commit is refused, unless it is the run's own", async () => {
  const { runner, resumed, root } = job();
  const source = path.join(root, 'source');
  const first = await runner(1);
  await first.save([start, suspend]);
  const began = first.sh('git rev-parse --short=7 HEAD');
  sh(source, commit('unapproved'));
  await expect(resumed(2)).rejects.toThrow(`the checkout was at ${began} when it began`);

  await first.work(commit('two'));
  await first.save([]);
  sh(source, `git fetch -q "${first.workspace}"; git reset -q --hard FETCH_HEAD`);
  expect((await resumed(2)).sh(standing)).toBe(first.sh(standing));
});

test('a second checkout must be at the same commit too', async () => {
  const { runner, resumed, root } = job();
  function beside() {
    const workspace = fs.mkdtempSync(path.join(root, 'outer-'));
    sh(workspace, 'git clone -q ../source app');
    return { workspace };
  }
  await (await runner(1, beside())).save([start, suspend]);
  sh(path.join(root, 'source'), commit('unapproved'));
  await expect(resumed(2, beside())).rejects.toThrow('the repository in "app" was at');
});

test("an earlier step's commit may have another id, unless the run has built on it", async () => {
  const { runner, resumed, clone } = job();
  function stamped(message) {
    const workspace = clone();
    sh(workspace, `echo 1.0 > tracked; git commit -qam ${message}`);
    return { workspace };
  }
  await (await runner(1, stamped('monday'))).save([start, suspend]);
  const second = await resumed(2, stamped('tuesday'));
  await second.work(commit('two'));
  await second.save([]);
  await expect(resumed(3, stamped('friday'))).rejects.toThrow('commit in a node, not in an earlier step');
});

test.each(['vendor/deep/library', '$RUNNER_TEMP/library'])(
  'a repository that a node has made in %s travels whole',
  async (folder) => {
    const { runner, resumed } = job();
    const first = await runner(1);
    await first.work(`git clone -q ../source "${folder}"; cd "${folder}"; ${commit('two')}`);
    await first.save([start, suspend]);
    const second = await resumed(2);
    await second.work(`git -C "${folder}" tag more`);
    await second.save([suspend]);
    const inside = `git status --porcelain; cd "${folder}"; ${standing}`;
    expect((await resumed(3)).sh(inside)).toBe(second.sh(inside));
  },
);

test("a shallow checkout of the run's own commit gives the setup nodes what they first saw", async () => {
  const { runner, resumed, shallow, root } = shallowJob();
  const stamp = 'sed -i s/$/-ci/ tracked';
  const first = await runner(1, shallow());
  await first.setup(stamp);
  await first.work('git commit -qam stamped');
  await first.save([start, suspend]);
  sh(path.join(root, 'source'), `git fetch -q "${first.workspace}"; git reset -q --hard FETCH_HEAD`);
  const second = await resumed(2, shallow(), stamp);
  expect(second.sh('cat tracked; git status -s; git log -1 --format=%s')).toBe('three-ci\nstamped');
});

test('a resume that stops early loses no commits', async () => {
  const { runner, resumed } = job();
  const first = await runner(1);
  await first.setup('true');
  await first.work(commit('two'));
  await first.save([start, suspend]);
  const second = await runner(2);
  await second.store.restore({});
  await second.save([]);
  expect((await resumed(3, {}, 'true')).sh(standing)).toBe(first.sh(standing));
});

test('a tag that is pushed during the wait is not seen', async () => {
  const { runner, resumed, root } = job();
  await (await runner(1)).save([start, suspend]);
  sh(path.join(root, 'source'), 'git tag v9');
  expect((await resumed(2)).sh('git tag')).toBe('');
});

test('commits that build on what the new clone lacks are refused', async () => {
  const { runner, resumed, root } = job();
  const source = path.join(root, 'source');
  sh(source, `git checkout -qb side; ${commit('side')}; git checkout -q -`);
  const first = await runner(1);
  await first.work(`git checkout -q side; ${commit('two')}`);
  await first.save([start, suspend]);
  sh(source, 'git branch -qD side; git reflog expire --expire=now --all; git gc -q --prune=now');
  await expect(resumed(2)).rejects.toThrow('commits that the checkout no longer has');
});
