import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { packFiles, unpackFiles } from '../../../src/checkpoint/workspace/archives.js';
import { Roots } from '../../../src/checkpoint/workspace/roots.js';
import { readEntry } from '../../../src/checkpoint/workspace/snapshot.js';
import { git, job, sh, start, suspend } from './runners.js';

const list = `find . \\( -name .git -o -name 'checkpoint-*' \\) -prune -o -path './*' -printf '%p %y %m %l\\n' -type f -exec cksum {} + | sort`;
const tree = `${list}; cd "$RUNNER_TEMP"; ${list}`;
const checkpoint = (settings) => ({ graph: { checkpoint: settings } });
const asking = { isForRequest: true };
const failure = { type: 'run_end', status: 'failed', resumable: true, at: 2 };

test('the work tree and the temporary folder come back as the run left them, over several runners', async () => {
  const { runner, resumed } = job(`mkdir folder gone linked; echo out > .gitignore
    for f in edited deleted file folder/a gone/a linked/a same; do echo 1 > $f; done`);
  const first = await runner(1);
  await first.work(`echo 2 > edited; rm -r deleted file folder gone linked; mkdir file out empty; echo x > file/a
    echo x > folder; ln -s out linked; echo a > out/a; echo x > out/.hidden; chmod 750 out/a same; chmod 500 file
    ln -s nowhere out/link; : > 'é [1]
    ${'n'.repeat(150)}'; echo p > __proto__; mkdir '$RUNNER_TEMP' "$RUNNER_TEMP/m"; echo 1 > '$RUNNER_TEMP/a'
    echo 2 > "$RUNNER_TEMP/m/a"; git add -A; git commit -qm moved`);
  await first.save([start, suspend]);

  const second = await runner(2);
  expect(second.sh('git status --porcelain')).toBe('');
  await second.restore();
  expect(second.sh(tree)).toBe(first.sh(tree));
  await second.work('echo 2 > deleted; rm out/.hidden __proto__; rmdir empty; chmod 700 file');
  await second.save([suspend]);
  expect((await resumed(3)).sh(tree)).toBe(second.sh(tree));
  first.sh('chmod 700 file');
});

test("what earlier steps left and the runner's own files stay behind, and .git is untouched", async () => {
  const { runner, resumed, clone } = job();
  const workspace = clone();
  sh(workspace, 'echo 1 > leftover; touch tracked');
  const gitFolder = () => sh(workspace, 'find .git -type f -exec cksum {} + | sort');
  const before = gitFolder();
  const first = await runner(1, { workspace, ...checkpoint({ files: ['dist/**'] }) });
  await first.work(
    'cd "$RUNNER_TEMP"; mkdir _runner_file_commands; echo a=1 > _runner_file_commands/set_output',
  );
  await first.save([start]);
  expect(first.notes).toEqual([]);
  await first.save([suspend]);
  expect(first.notes[0]).toContain('"dist/**" matches nothing');
  expect(gitFolder()).toBe(before);
  expect((await resumed(2)).sh('ls; ls "$RUNNER_TEMP" | grep -v checkpoint- || true')).toBe('tracked');
});

test('`files` wins over `exclude`, for a removal too', async () => {
  const { runner, resumed } = job();
  const settings = checkpoint({
    files: ['target/*.jar'],
    exclude: ['target', '**/.cache', '$RUNNER_TEMP/big'],
  });
  const install = 'mkdir target; touch target/old.jar target/tool';
  const first = await runner(1, settings);
  await first.setup(install);
  await first.work(
    'mkdir -p a/.cache; touch a/.cache/x a/y target/app.jar target/junk "$RUNNER_TEMP/big"; rm target/old.jar',
  );
  await first.save([start, suspend]);
  const second = await resumed(2, settings, install);
  expect(second.sh('find a target -type f | sort; test ! -e "$RUNNER_TEMP/big"')).toBe(
    'a/y\ntarget/app.jar\ntarget/tool',
  );
});

test('an excluded file is saved once a new link makes it a named one, and each later edit too', async () => {
  const { runner, resumed } = job('mkdir v2; echo 0 > v2/app.conf');
  const settings = checkpoint({ files: ['current/app.conf'], exclude: ['**/*.conf'] });
  const first = await runner(1, settings);
  await first.work('echo 1 > v2/app.conf; ln -s v2 current');
  await first.save([start, suspend]);
  const second = await resumed(2, settings);
  expect(second.sh('cat current/app.conf')).toBe('1');
  await second.work('true');
  await second.save([]);
  await second.work('echo 22 > current/app.conf');
  await second.save([suspend]);
  expect((await resumed(3, settings)).sh('cat current/app.conf')).toBe('22');
});

test('a named file that a running node makes during a save is not taken for one that was there before', async () => {
  const { runner, resumed } = job('mkdir dist; touch dist/.keep');
  const settings = checkpoint({ files: ['dist/**'] });
  const first = await runner(1, settings);
  await first.work('true');
  // The file appears after the walk over the work tree, and before the search for named files.
  const { findNamed } = Roots.prototype;
  Roots.prototype.findNamed = function () {
    Roots.prototype.findNamed = findNamed;
    first.sh('echo half > dist/app');
    return this.findNamed();
  };
  await first.save([start]);
  await first.work('echo whole >> dist/app');
  await first.save([suspend]);
  expect((await resumed(2, settings)).sh('cat dist/app')).toBe('half\nwhole');
});

test('a named file comes back as it was approved, whoever made it', async () => {
  const { runner, resumed, clone } = job();
  const fresh = (attempt) => {
    const workspace = clone();
    sh(workspace, `echo ${attempt} > built`);
    const nodes = { review: { approval: { files: ['lock'] } } };
    return { workspace, graph: { checkpoint: { files: ['built'] }, nodes } };
  };
  const install = 'echo $ATTEMPT > lock; cp built image';
  const first = await runner(1, fresh(1));
  await first.setup(install);
  await first.save([start, suspend]);
  const second = await resumed(2, fresh(2), install);
  await second.work('true');
  await second.save([suspend]);
  expect((await resumed(3, fresh(3), install)).sh('cat built image lock')).toBe('1\n1\n1');
});

test('a folder that was made anew holds nothing of the old one', async () => {
  const { runner, resumed } = job();
  const fetch = 'mkdir dist; touch dist/old-$ATTEMPT';
  const first = await runner(1);
  await first.setup(fetch);
  await first.work('rm -r dist; mkdir dist; sleep 0.02; touch dist/new');
  await first.save([start, suspend]);
  expect((await resumed(2, {}, fetch)).sh('ls dist')).toBe('new');
});

test('changes in folders that setup made read-only come back, and the folders stay read-only', async () => {
  const { runner, resumed } = job();
  const install = `mkdir -p edited pruned cache/inner cache/excluded/inner
    for f in edited/a pruned/a pruned/b cache/inner/a; do echo 1 > $f; done; chmod -R a-w edited/ pruned cache
    chmod u+w edited/a`;
  const settings = checkpoint({ exclude: ['cache/excluded'] });
  const first = await runner(1, settings);
  await first.setup(install);
  await first.work(`echo 2 > edited/a; chmod u+w pruned; rm pruned/a; chmod u-w pruned
    chmod -R u+w cache; rm -r cache; echo 1 > cache`);
  await first.save([start, suspend]);
  const second = await resumed(2, settings, install);
  expect(second.sh(tree)).toBe(first.sh(tree));
  for (const one of [first, second]) one.sh('chmod u+w edited pruned');
});

test('restored files are newer than what setup made and keep their order, unless their time was set', async () => {
  const { runner, resumed } = job();
  const first = await runner(1);
  await first.setup('touch stamp');
  await first.work('for f in c a b; do sleep 0.02; touch $f; done; touch -d @1000000000 fixed');
  await first.save([start, suspend]);
  const second = await resumed(2, {}, 'sleep 0.02; touch stamp');
  await second.work('touch later');
  expect(second.sh('ls -tr | xargs; stat -c %Y fixed')).toBe('fixed tracked stamp c a b later\n1000000000');
});

test('a change of mode takes no space, and an edit that keeps the time is still seen', async () => {
  const { runner, resumed, remote, head } = job('head -c 300000 /dev/urandom > big; echo 1 > small');
  const first = await runner(1);
  await first.work('chmod 755 big; cp -p small ../times; echo 2 > small; touch -r ../times small');
  await first.save([start, suspend]);
  expect(Number(git(remote, ['cat-file', '-s', `${head()}:data-0`]))).toBeLessThan(1000);
  expect((await resumed(2)).sh('stat -c %a big; cat small')).toBe('755\n2');
});

test('only the files that changed are uploaded again, on the next runner too', async () => {
  const { runner, resumed, remote, head } = job();
  const large = () => git(remote, ['rev-parse', `${head()}:data-0`]);
  const first = await runner(1);
  await first.work('head -c 5000000 /dev/urandom > large; echo 1 > small');
  await first.save([start, suspend]);
  const before = large();
  const second = await resumed(2);
  await second.work('echo 2 > small');
  await second.save([suspend]);
  expect(large()).toBe(before);
  expect((await resumed(3)).sh('cat small; wc -c < large')).toBe('2\n5000000');
});

test('values and links that hold the old paths get the new ones', async () => {
  const { runner, resumed } = job();
  const first = await runner(1);
  await first.work('ln -s "$PWD/tracked" link');
  await first.save([start, suspend]);
  const second = await resumed(2);
  const valuesIn = ({ workspace, temp }) => ({
    env: { FLAGS: `-I${workspace}/include:${temp}`, OTHER: `${first.workspace}-other` },
    path: [`${temp}/bin`],
    state: { plan: [`${workspace}/plan`] },
  });
  expect(await second.work('true', valuesIn(first))).toMatchObject(valuesIn(second));
  expect(second.sh('readlink link')).toBe(`${second.workspace}/tracked`);
});

test('works without a repository', async () => {
  const { runner, resumed, root } = job();
  const bare = () => ({ workspace: fs.mkdtempSync(path.join(root, 'plain-')) });
  const first = await runner(1, bare());
  await first.work('touch made');
  await first.save([start]);
  expect((await resumed(2, bare())).sh('ls')).toBe('made');
});

test('links lead no restore out of the workspace', async () => {
  const { runner, resumed, root } = job('mkdir old; echo 1 > old/keep; echo 1 > old/other');
  sh(root, 'mkdir outside; echo private > outside/keep');
  const first = await runner(1);
  await first.setup('true');
  await first.work('mkdir out; echo new > out/keep; echo new > single; rm old/keep');
  await first.save([start]);
  const links = 'ln -s ../outside out; ln -s ../outside/keep single; rm -r old; ln -s ../outside old';
  expect((await resumed(2, {}, links)).sh('cat out/keep single ../outside/keep')).toBe('new\nnew\nprivate');
});

describe('a file that setup makes differently each time', () => {
  test.each([
    ['.npmrc', 'echo "token-$ATTEMPT" > .npmrc'],
    ['tracked', '[ $ATTEMPT = 1 ] || echo two > tracked'],
    ['$RUNNER_TEMP/login', 'echo "token-$ATTEMPT" > "$RUNNER_TEMP/login"'],
  ])('stops the resume if a node has edited it: %s', async (file, login) => {
    const { runner, resumed } = job();
    const first = await runner(1);
    await first.setup(login);
    await first.work('sleep 0.03', { label: 'lint' });
    await first.work(`sleep 0.03; echo registry >> "${file}"`, { label: 'configure' });
    await first.save([start, suspend]);
    const stopped = resumed(2, {}, login);
    await expect(stopped).rejects.toThrow(`resumed: "configure" edited "${file}"`);
    await expect(stopped).rejects.toThrow(/setup: true.*exclude/);
  });

  // Git tells a change by a file's size and by the second of its times, and here neither differs from the index.
  test.each([
    ['', 'true'],
    [', and the index is written again', 'echo 1 > other; git add other'],
  ])('stops the resume if it changed in the second in which it was staged%s', async (_, next) => {
    const { runner, resumed } = job();
    const login = `echo 0 > tracked; git add tracked; echo $ATTEMPT > tracked; sleep 1; ${next}`;
    const first = await runner(1);
    await first.setup(login);
    await first.work('echo edit >> tracked');
    await first.save([start, suspend]);
    await expect(resumed(2, {}, login)).rejects.toThrow('"build" edited "tracked"');
  });

  test('stops the resume if a node has removed it and its name differs, but not if it is just missing', async () => {
    const { runner, resumed } = job();
    const first = await runner(1);
    await first.setup('touch key-$ATTEMPT.json');
    await first.work('rm key-*.json');
    await first.save([start, suspend]);
    await expect(resumed(2, {}, 'touch key-$ATTEMPT.json')).rejects.toThrow('removed "key-1.json"');
    expect((await resumed(2, {}, 'true')).sh('ls')).toBe('tracked');
  });

  test('stays fresh if a node has only protected it', async () => {
    const { runner, resumed } = job();
    const first = await runner(1);
    await first.setup('echo $ATTEMPT > login');
    await first.work('chmod 600 login');
    await first.save([start, suspend]);
    expect((await resumed(2, {}, 'echo $ATTEMPT > login')).sh('cat login; stat -c %a login')).toBe('2\n600');
  });
});

describe('what no checkpoint can carry', () => {
  const tool = (root) => ({ result: { path: [`${root}/bin`] } });
  const { PATH } = process.env;
  afterEach(() => void (process.env.PATH = PATH));
  function addAgain(root) {
    process.env.PATH = `${PATH}:${root}/local`;
    return { result: { path: [`${root}/local`] } };
  }
  const cases = [
    ['.kube/config', 'mkdir ~/.kube; echo staging > ~/.kube/config'],
    ['.ssh/id_deploy', 'mkdir ~/.ssh; echo key > ~/.ssh/id_deploy'],
    [
      'elsewhere',
      'echo staging > "$ROOT/elsewhere"',
      (root) => ({ env: { KUBECONFIG: `${root}/elsewhere` } }),
    ],
    ['.git/config', 'git remote set-url origin elsewhere'],
    ['bin', 'mkdir "$ROOT/bin"', tool],
    ['local', 'mkdir "$ROOT/local"', addAgain],
    ['sql', 'mkdir "$ROOT/sql"', (root) => ({ result: { env: { DIR: `${root}/sql` } } })],
    ['away/app', 'mkdir "$ROOT/out"; touch "$ROOT/out/app"; ln -s "$ROOT/out" away'],
  ];

  test.each(cases)(
    '%s stops the run before it asks, unless it is excluded',
    async (...[name, script, more]) => {
      async function ask(exclude) {
        const { runner, root } = job();
        const first = await runner(1, checkpoint({ files: ['away/app'], exclude }));
        await first.work(script, more?.(root));
        await first.save([start]);
        return first.save([], asking);
      }
      await expect(ask([])).rejects.toThrow(
        new RegExp(`"build" .*${name}".*setup: true.*exclude: \\[".*${name}"\\]`),
      );
      await ask([name, `/**/${name}`]);
    },
  );

  test('is no obstacle if a setup node made it, a failed node will make it again, or it was there before', async () => {
    const { runner, root } = job();
    const first = await runner(1);
    await first.setup('mkdir ~/.kube ~/.docker "$ROOT/bin"; echo production > ~/.kube/config');
    await first.work('echo login > ~/.docker/config.json', {
      label: 'push',
      result: { failure: 'exited with 1' },
    });
    await first.work('true', tool(root));
    await first.save([start], asking);
    expect(first.store.whyNotResumable).toBeUndefined();
  });

  test('lets a run with no gate left go on, and refuses its re-run', async () => {
    const { runner, resumed } = job();
    const first = await runner(1);
    await first.work('mkdir ~/.kube; echo staging > ~/.kube/config');
    await first.save([start, failure], { willReopen: true });
    await expect(resumed(2)).rejects.toThrow(/cannot be resumed: "build" changed ".*\.kube\/config"/);
  });

  test('a name that is not UTF-8 keeps the run on its runner', async () => {
    const first = await job().runner(1);
    await first.work('touch "$(printf "a\\377")"');
    await expect(first.save([start, suspend])).rejects.toThrow('cannot read "a\uFFFD"');
  });
});

test('what `finally` did is in the checkpoint only while the run has yet to end', async () => {
  const { runner, resumed } = job();
  const first = await runner(1);
  await first.work('mkdir build; touch build/index.html');
  await first.work('rm -r build; touch report; mkdir ~/.docker; echo out > ~/.docker/other', {
    windDownNumber: 0,
  });
  await first.save([start, suspend]);
  const second = await resumed(2);
  expect(second.sh('ls')).toBe('report\ntracked');
  await second.save([failure], { willReopen: true, takesBack: [0] });
  expect((await resumed(3)).sh('ls; ls build')).toBe('build\ntracked\nindex.html');
});

test('a failed resume keeps the saved files', async () => {
  const { runner, resumed } = job();
  const first = await runner(1);
  await first.work('echo approved > plan');
  await first.save([start, suspend]);
  const second = await resumed(2);
  await second.work('echo spoilt > plan');
  await second.save([{ type: 'resume_failed', status: 'failed', reason: 'plan changed', at: 3 }]);
  expect((await resumed(3)).sh('cat plan')).toBe('approved');
});

test('files that shrink or vanish mid-archive are left out, and the rest is intact', async () => {
  const { clone } = job();
  const [from, to] = [clone(), clone()];
  sh(from, 'head -c 20000000 /dev/zero > a; echo b > b; echo c > c');
  const pathOf = (name) => path.join(from, name);
  const { content, packed } = packFiles(
    { pathOf },
    new Map([...'abc'].map((name) => [name, readEntry(pathOf(name))])),
  );
  const chunks = [];
  for await (const chunk of content) if (chunks.push(chunk) === 2) sh(from, ': > a; rm b');
  expect([...packed]).toEqual(['c']);
  await unpackFiles(chunks, { prepare: (name) => (packed.has(name) ? path.join(to, name) : undefined) });
  expect(sh(to, 'ls; cat c')).toBe('c\ntracked\nc');
});

test('a log that never stops growing is saved up to some point', async () => {
  const { runner, resumed } = job();
  const first = await runner(1);
  await first.work('echo line > log');
  const writer = spawn('sh', ['-c', 'while :; do echo line >> log; sleep 0.002; done'], {
    cwd: first.workspace,
  });
  await first.save([start]).finally(() => writer.kill());
  await once(writer, 'exit');
  expect((await resumed(2)).sh('sort -u log')).toBe('line');
});

test('past the limit, no gate asks, and the largest folders are named with the line to add', async () => {
  const { runner, head } = job();
  const first = await runner(1);
  await first.save([start]);
  const before = head();
  await first.work(`mkdir -p app/.cache; cd app; echo 1 > small
    for part in a b; do head -c 48000000 /dev/urandom > .cache/$part; done`);
  await expect(first.save([], asking)).rejects.toThrow(
    /90 MiB compressed.*app\/\.cache \(91\.6 MiB\).*checkpoint: \{ exclude: \["app\/\.cache"\] \}/,
  );
  await first.work('rm -r app; dd if=/dev/null of=big bs=1048576 seek=5000');
  await expect(first.save([], asking)).rejects.toThrow(/4 GiB.*big/);
  expect(head()).toBe(before);
  await first.work('rm big');
  await first.save([suspend]);
  expect((await runner(2)).store.events).toEqual([start, suspend]);
});
