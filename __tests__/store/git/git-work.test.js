import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { git, job, sh, start, suspend } from './runners.js';

const as = 'git -c user.name=t -c user.email=t@example.com';
const commit = (text) => `echo ${text} > tracked; ${as} commit -qam ${text}`;
const standing = `git branch --show-current; git rev-parse HEAD; git for-each-ref refs/heads refs/tags refs/notes
  git status --porcelain; git ls-files -v; git diff --cached; git diff; git fsck --no-dangling --no-progress`;
const failure = { type: 'run_end', status: 'failed', resumable: true, at: 2 };

async function resumed(runner, attempt, more, setup = 'true') {
  const next = await runner(attempt, more);
  const saved = await next.store.restore([]);
  next.sh(setup);
  await saved.afterSetup();
  return next;
}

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
  ['tags and notes', `git tag light; ${as} tag -am release v1; ${as} notes add -m checked`],
  [
    'a branch in place of another',
    `old=$(git branch --show-current); git checkout -q --detach
    git branch -qD $old; git checkout -qb $old/next; ${commit('two')}`,
  ],
  ['flags in the index', 'git update-index --skip-worktree tracked; echo private > tracked'],
  ['a split index', `git config core.splitIndex true; git update-index --split-index; ${commit('two')}`],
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
  const { runner } = job();
  const first = await runner(1);
  first.sh(script);
  const before = first.sh(standing);
  await first.save([start, suspend]);
  expect(first.sh(standing)).toBe(before);
  expect((await resumed(runner, 2)).sh(standing)).toBe(before);
});

test('work adds up over runners, even past one that happened to have some of it', async () => {
  const { runner, clone, head, remote } = job();
  const first = await runner(1);
  first.sh(`git tag kept; ${commit('two')}`);
  await first.save([start, suspend]);
  const packs = () => git(remote, ['ls-tree', head(), 'git-0']);
  const saved = packs();

  const workspace = clone();
  sh(workspace, 'git tag kept');
  const second = await resumed(runner, 2, { workspace });
  second.sh('git diff-index --quiet HEAD');
  await second.save([]);
  expect(packs()).toBe(saved);
  second.sh(commit('three'));
  await second.save([suspend]);
  expect((await resumed(runner, 3)).sh(standing)).toBe(second.sh(standing));
});

test.each([
  ['', 'true'],
  [' that a node has deepened', 'git fetch -q --unshallow --tags'],
])('commits travel between shallow clones%s', async (_, fetch) => {
  const { runner, shallow } = shallowJob();
  const first = await runner(1, shallow());
  first.sh(`${fetch}; ${commit('four')}`);
  await first.save([start, suspend]);
  expect((await resumed(runner, 2, shallow())).sh(standing)).toBe(first.sh(standing));
});

test.each([
  ['inside the checkout', 'tools/deep/app', 'git init -q'],
  ['that the checkout ignores', 'app', 'git init -q; echo app > .gitignore'],
  ['with none above it', 'app', 'true'],
])('a repository %s travels too', async (_, folder, prepare) => {
  const { runner, root } = job();
  function fresh() {
    const workspace = fs.mkdtempSync(path.join(root, 'outer-'));
    sh(workspace, `${prepare}; git clone -q ../source ${folder}`);
    return { workspace };
  }
  const first = await runner(1, fresh());
  first.sh(`cd ${folder}; ${commit('two')}; echo 1 > loose`);
  await first.save([start, suspend]);
  const inside = `cd ${folder}; ${standing}`;
  expect((await resumed(runner, 2, fresh())).sh(inside)).toBe(first.sh(inside));
});

test.each([
  ['new commits in "inner"', `git clone -q ../source inner; (cd inner; ${commit('x')})`],
  [
    'new commits in "out/ops"',
    `echo out > .git/info/exclude; git clone -q ../source out/ops; (cd out/ops; ${commit('x')})`,
  ],
  ['worktree in "inner"', 'git worktree add -q --detach inner'],
  [
    'unfinished merge',
    `git fetch -q --unshallow; git checkout -q HEAD~; ${as} merge -q --no-ff --no-commit @{-1} 2>&1`,
  ],
  ...['rebase', 'cherry-pick'].map((operation) => [
    `unfinished ${operation}`,
    `git fetch -q --unshallow; git checkout -q HEAD~; ${commit('clash')}; ${as} ${operation} @{-1} 2>&1 || true`,
  ]),
  ['new commits and tags of the checkout', `git fetch -q --depth=1 origin +refs/heads/far:refs/heads/far`],
])('a run does not leave its runner with %s', async (cause, script) => {
  const { runner, shallow, root } = shallowJob();
  const place = shallow();
  sh(
    path.join(root, 'source'),
    `git checkout -qb far side; ${commit('x')}; ${commit('y')}; git checkout -q -`,
  );
  const first = await runner(1, place);
  first.sh(`${script}; echo 1 > made`);
  await first.save([start]);
  await expect(first.save([suspend])).rejects.toThrow(cause);
  await first.save([{ type: 'run_resume', setup: [], in_place: true, at: 2 }, failure]);
  const second = await runner(2, shallow());
  await expect(second.store.restore([])).rejects.toThrow(new RegExp(`cannot be resumed: .*${cause}`));
  expect(second.sh('ls')).toBe('tracked');
});

test('a commit in a submodule travels with the commit that points to it', async () => {
  const library = path.join(job().root, 'source');
  const submodule = 'git -c protocol.file.allow=always submodule -q';
  const { runner, clone } = job(`${submodule} add "${library}" library`);
  function withSubmodule() {
    const workspace = clone();
    sh(workspace, `${submodule} update --init`);
    return { workspace };
  }
  const first = await runner(1, withSubmodule());
  first.sh(`(cd library; ${commit('two')}); ${as} commit -qam bump`);
  await first.save([start, suspend]);
  const both = `${standing}; cd library; ${standing}`;
  expect((await resumed(runner, 2, withSubmodule())).sh(both)).toBe(first.sh(both));
});

test("a checkout of another commit is refused, unless it is the run's own", async () => {
  const { runner, root } = job();
  const source = path.join(root, 'source');
  const first = await runner(1);
  await first.save([start, suspend]);
  const began = first.sh('git rev-parse --short=7 HEAD');
  sh(source, commit('unapproved'));
  await expect(resumed(runner, 2)).rejects.toThrow(`the checkout was at ${began} when it began`);

  first.sh(commit('two'));
  await first.save([]);
  sh(source, `git fetch -q "${first.workspace}"; git reset -q --hard FETCH_HEAD`);
  expect((await resumed(runner, 2)).sh(standing)).toBe(first.sh(standing));
});

test('a second checkout must be at the same commit too', async () => {
  const { runner, root } = job();
  function beside() {
    const workspace = fs.mkdtempSync(path.join(root, 'outer-'));
    sh(workspace, 'git clone -q ../source app');
    return { workspace };
  }
  await (await runner(1, beside())).save([start, suspend]);
  sh(path.join(root, 'source'), commit('unapproved'));
  await expect(resumed(runner, 2, beside())).rejects.toThrow('the repository in "app" was at');
});

test("an earlier step's commit may have another id, unless the run has built on it", async () => {
  const { runner, clone } = job();
  function stamped(message) {
    const workspace = clone();
    sh(workspace, `echo 1.0 > tracked; ${as} commit -qam ${message}`);
    return { workspace };
  }
  await (await runner(1, stamped('monday'))).save([start, suspend]);
  const second = await resumed(runner, 2, stamped('tuesday'));
  second.sh(commit('two'));
  await second.save([]);
  await expect(resumed(runner, 3, stamped('friday'))).rejects.toThrow(
    'commit in a node, not in an earlier step',
  );
});

test("a clone's files travel, and git will not take them for the outer repository's", async () => {
  const { runner } = job();
  const first = await runner(1);
  first.sh('git clone -q ../source vendor/deep/library');
  await first.save([start, suspend]);
  await (await resumed(runner, 2)).save([suspend]);
  const third = await resumed(runner, 3);
  expect(third.sh('cat vendor/deep/library/tracked; git status --porcelain')).toBe('one\n?? vendor/');
  expect(third.sh('cd vendor/deep/library; git log 2>&1 || true')).toContain('stayed-on-the-runner');
});

describe('a setup node that runs again', () => {
  async function committedAfter(setup) {
    const made = job();
    const first = await made.runner(1);
    first.sh(`${setup}; ${commit('two')}`);
    await first.save([start, suspend]);
    return { ...made, first };
  }

  test('finds the repository as it did the first time', async () => {
    const setup = 'git checkout -qb release; git tag begun';
    const { runner, first } = await committedAfter(setup);
    expect((await resumed(runner, 2, {}, setup)).sh(standing)).toBe(first.sh(standing));
  });

  test('may not bring a newer commit', async () => {
    const { runner } = await committedAfter('git pull -q --ff-only');
    const pull = `(cd ../source; echo 1 > unapproved; git add .; ${as} commit -qm more); git pull -q --ff-only`;
    await expect(resumed(runner, 2, {}, pull)).rejects.toThrow('a setup node moved the checkout to');
  });

  test('must leave alone what the run has committed', async () => {
    const { runner } = await committedAfter('true');
    expect(await (await runner(2)).restore([])).toEqual(['tracked']);
  });

  test('does not make a save lose the commits', async () => {
    const { runner, first } = await committedAfter('true');
    const second = await runner(2);
    await second.store.restore([]);
    await second.save([]);
    expect((await resumed(runner, 3)).sh(standing)).toBe(first.sh(standing));
  });
});

test('commits that build on what the new clone lacks are refused', async () => {
  const { runner, root } = job();
  const source = path.join(root, 'source');
  sh(source, `git checkout -qb side; ${commit('side')}; git checkout -q -`);
  const first = await runner(1);
  first.sh(`git checkout -q side; ${commit('two')}`);
  await first.save([start, suspend]);
  sh(source, 'git branch -qD side; git reflog expire --expire=now --all; git gc -q --prune=now');
  await expect(resumed(runner, 2)).rejects.toThrow('commits that the checkout no longer has');
});

describe('the committed version-1 checkpoint', () => {
  function runnerFor(fixture) {
    const { runner, remote, root } = job();
    const bundle = fileURLToPath(new URL(`../../fixtures/${fixture}`, import.meta.url));
    git(remote, ['fetch', bundle, 'refs/graphgate/*:refs/graphgate/*']);
    git(root, ['clone', '--branch=main', bundle, 'checkout']);
    return runner(2, { workspace: path.join(root, 'checkout') });
  }

  test('with commits opens', async () => {
    const next = await runnerFor('checkpoint-v1-commits.bundle');
    await next.restore([]);
    expect(next.sh('git log --format=%s; git describe; git status --porcelain')).toBe(
      'bump\nfirst\nv2\nA  staged',
    );
  });

  test("with a setup node's clone opens", async () => {
    const next = await runnerFor('checkpoint-v1-setup.bundle');
    const saved = await next.store.restore([]);
    const ended = await next.store.watchSetup('clone');
    next.sh('git clone -q . ops; echo fresh > login');
    await ended({ succeeded: true, wasAlone: () => true });
    await saved.afterSetup();
    expect(next.sh('cat login; cd ops; git tag; git status --porcelain')).toBe(
      'fresh\nv2\nD  tracked\n?? new',
    );
  });
});
