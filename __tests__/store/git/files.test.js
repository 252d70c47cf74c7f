import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { hashFiles } from '../../../src/store/files.js';
import { packFiles, unpackFiles } from '../../../src/store/git/archive.js';
import { Workspace } from '../../../src/store/git/workspace.js';
import { git, job, sh, start, suspend } from './runners.js';

const tree = `find . -name .git -prune -o -type f -exec cksum {} + -exec ls -ld {} + -o -type l -exec ls -ld {} + -o -print |
  awk '/^[-l]/ { $2 = $3 = $4 = $6 = $7 = $8 = "" } 1' | sort`;

test('the work tree comes back as the run left it, over several runners', async () => {
  const { runner } = job(`mkdir folder gone linked; echo out > .gitignore
    for f in edited deleted file folder/a gone/a linked/a same; do echo 1 > $f; done`);
  const first = await runner(1);
  first.sh(`echo 2 > edited; rm -r deleted file folder gone linked; mkdir file out; echo x > file/a; echo x > folder
    ln -s out linked; echo a > out/a; echo x > out/.hidden; chmod 750 out/a; ln -s nowhere out/link; : > 'é [1]
    ${'n'.repeat(150)}'; echo p > __proto__; git add -A; git -c user.name=t -c user.email=t@t commit -qm moved`);
  await first.save([start, suspend], ['out']);

  const second = await runner(2);
  expect(second.sh('git status --porcelain')).toBe('');
  const saved = await second.store.restore(['out']);
  expect(saved.events).toEqual([start, suspend]);
  expect(await saved.afterSetup()).toMatchObject(await hashFiles(first.workspace, ['out']));
  expect(second.sh(tree)).toBe(first.sh(tree));
  second.sh('echo 2 > deleted; rm out/.hidden __proto__');
  await second.save([suspend], ['out']);

  const third = await runner(3);
  await third.store.restore(['out']);
  expect(third.sh(tree)).toBe(second.sh(tree));
});

test('leftovers and ignored files stay behind, pinned ones travel, and .git is untouched', async () => {
  const { runner, clone } = job('echo "*.bin" > .gitignore; echo 1 > tracked');
  const workspace = clone();
  sh(workspace, 'echo 1 > leftover; touch tracked');
  const gitFolder = () => sh(workspace, 'find .git -type f -exec cksum {} + | sort');
  const before = gitFolder();
  const first = await runner(1, { workspace });
  first.sh('echo 1 > junk.bin; echo 1 > "plan[1].bin"');
  await first.save([start], ['dist/**'], ['plan[1].bin']);
  expect(first.notes).toEqual([]);
  await first.save([suspend], ['dist/**', '!other', '.git/config'], ['plan[1].bin']);
  expect(first.notes[0]).toContain('"dist/**" matches nothing');
  expect(gitFolder()).toBe(before);

  const second = await runner(2);
  expect(await second.restore([], ['plan[1].bin'])).toEqual(['plan[1].bin']);
  expect(second.sh('ls')).toBe('plan[1].bin\ntracked');
});

test('works in a subfolder, and without a repository', async () => {
  const { runner, clone, root } = job('mkdir app; echo 1 > app/a; echo 1 > top');
  const first = await runner(1, { workspace: path.join(clone(), 'app') });
  first.sh('echo 2 > a; echo 2 > ../top');
  await first.save([start]);
  const second = await runner(2, { workspace: path.join(clone(), 'app') });
  await second.store.restore([]);
  expect(second.sh('cat a ../top')).toBe('2\n1');

  const bare = () => ({ name: 'bare', workspace: fs.mkdtempSync(path.join(root, 'plain-')) });
  const third = await runner(1, bare());
  third.sh('touch named unnamed');
  await third.save([start], ['named']);
  const fourth = await runner(2, bare());
  await fourth.store.restore(['named']);
  expect(fourth.sh('ls')).toBe('named');
});

test('links lead neither a save nor a restore out of the workspace', async () => {
  const { runner, root } = job('mkdir old; echo 1 > old/keep');
  sh(root, 'mkdir outside; echo private > outside/keep');
  const first = await runner(1);
  first.sh('ln -s ../outside away; mkdir out; echo new > out/keep; echo new > single; rm -r old');
  await first.save([start], ['away/keep']);
  expect(first.notes).toEqual([expect.stringContaining('"away/keep"')]);

  const second = await runner(2);
  second.sh('ln -s ../outside out; ln -s ../outside/keep single; rm -r old; ln -s ../outside old');
  expect(await second.restore(['away/keep'])).toEqual([]);
  expect(second.sh('cat out/keep single ../outside/keep')).toBe('new\nnew\nprivate');
});

test('a failed resume keeps the saved files', async () => {
  const { runner } = job();
  const first = await runner(1);
  first.sh('echo approved > plan');
  await first.save([start, suspend], ['plan']);
  const second = await runner(2);
  await second.restore(['plan']);
  second.sh('echo spoilt > plan');
  await second.save([{ type: 'resume_failed', status: 'failed', reason: 'plan changed', at: 3 }], ['plan']);
  const third = await runner(3);
  await third.store.restore(['plan']);
  expect(third.sh('cat plan')).toBe('approved');
});

test('files that shrink or vanish mid-archive are left out, and the rest is intact', async () => {
  const { clone } = job();
  const [from, to] = [clone(), clone()];
  sh(from, 'head -c 20000000 /dev/zero > a; echo b > b; echo c > c');
  const { content, stamps } = packFiles(new Workspace(from, '/none'), ['a', 'b', 'c']);
  const chunks = [];
  for await (const chunk of content) if (chunks.push(chunk) === 2) sh(from, ': > a; rm b');
  expect([...stamps.keys()]).toEqual(['c']);
  await unpackFiles(chunks, new Workspace(to, '/none'), new Set(stamps.keys()));
  expect(sh(to, 'ls; cat c')).toBe('c\ntracked\nc');
});

test('a log that never stops growing is saved up to some point', async () => {
  const { runner } = job();
  const first = await runner(1);
  first.sh('echo line > log');
  const writer = spawn('sh', ['-c', 'while :; do echo line >> log; sleep 0.002; done'], {
    cwd: first.workspace,
  });
  await first.save([start]).finally(() => writer.kill());
  await once(writer, 'exit');
  const second = await runner(2);
  await second.store.restore([]);
  expect(second.sh('sort -u log')).toBe('line');
});

test('past the limit, the largest files are named and the last checkpoint stands', async () => {
  const { runner, head, remote } = job();
  const first = await runner(1);
  await first.save([start]);
  const before = head();
  first.sh('head -c 96000000 /dev/urandom > big; echo 1 > small');
  await expect(first.save([suspend])).rejects.toThrow(/90 MiB compressed.*big \(91\.6 MiB\), small/);
  first.sh(': > big; dd if=/dev/null of=big bs=1048576 seek=5000 2>/dev/null');
  await expect(first.save([])).rejects.toThrow(/4 GiB.*big/);
  expect(head()).toBe(before);
  first.sh('rm big');
  await first.save([]);
  expect(git(remote, ['rev-list', '--count', head()])).toBe('1');
  expect((await runner(2)).store.events).toEqual([start, suspend]);
});

test('an ignored file that a waiting gate has pinned travels, and is left for the gate to check', async () => {
  const { runner } = job('echo "*.bin" > .gitignore');
  const first = await runner(1);
  first.sh('echo plan > plan.bin');
  await first.save([start, suspend], [], [], ['plan.bin']);
  const second = await runner(2);
  expect(await second.restore([])).toEqual([]);
  expect(second.sh('cat plan.bin')).toBe('plan');
});
