import fs from 'node:fs';
import path from 'node:path';
import { httpRemote } from './http-remote.js';
import { git, job, sh, start, suspend } from './runners.js';

const token = 'ghs_TokenForTests';

async function served() {
  const made = job();
  const server = await httpRemote(made.root, token);
  const access = { remote: server.url, serverUrl: server.origin, token };
  return { ...made, server, open: (attempt, more) => made.runner(attempt, { ...access, ...more }) };
}

test('credentials reach their own server, and no command line, file or message', async () => {
  const { open, server, root } = await served();
  const bin = path.join(root, 'bin');
  fs.mkdirSync(bin);
  const recorder = `#!/bin/sh\necho "$@" >> ${root}/commands\nexec ${sh(root, 'command -v git')} "$@"\n`;
  fs.writeFileSync(path.join(bin, 'git'), recorder, { mode: 0o755 });
  const { PATH } = process.env;
  process.env.PATH = `${bin}:${PATH}`;
  try {
    await (await open(1)).save([start]);
    const inUrl = await open(2, { token: undefined, remote: server.url.replace('//', `//me:${token}@`) });
    expect(inUrl.store.events).toEqual([start]);
  } finally {
    process.env.PATH = PATH;
  }
  expect(sh(root, 'cat commands')).toContain('--force-with-lease');
  const encoded = btoa(`x-access-token:${token}`);
  expect(sh(root, `grep -rlF -e ${token} -e ${encoded} . || true`)).toBe('');
  const wrong = await open(2, { remote: server.url.replace('//', '//me:hunter2@') }).catch((error) => error);
  expect(wrong.message).toMatch(/refused access/);
  expect(wrong.message).not.toContain('hunter2');

  const other = await httpRemote(root, token);
  await expect(open(2, { remote: other.url })).rejects.toThrow(/refused access/);
  Object.assign(server, { mode: 'redirect', movedTo: other.origin });
  await expect(open(2)).rejects.toThrow(/302/);
  expect(other.logins.join('')).toBe('');
});

test('a remote that refuses, drops a reply or goes away', async () => {
  const { open, server } = await served();
  const first = await open(1);
  server.mode = 'read-only';
  await expect(first.store.claim()).rejects.toThrow(/refused access.*403[^]*contents: write/);
  server.mode = 'drop-reply';
  await first.store.claim();
  server.mode = 'die-after-push';
  await expect(first.save([start])).rejects.toThrow(/unreachable/);
  await expect(open(2)).rejects.toThrow(/unreachable/);
  server.mode = 'up';
  await first.save([suspend]);
  expect((await open(2)).store.events).toEqual([start, suspend]);
});

test('unchanged files are uploaded once, and a sweep downloads none', async () => {
  const { open, server, remote, refs } = await served();
  const first = await open(1);
  await first.work('head -c 1000000 /dev/urandom > plan');
  await first.save([start]);
  expect(server.bytesIn).toBeGreaterThan(1_000_000);
  server.bytesIn = 0;
  await first.work('echo 1 > note');
  await first.save([suspend]);
  const second = await open(2);
  await second.store.claim();
  await second.restore();
  await second.save([suspend]);
  expect(server.bytesIn).toBeLessThan(10_000);

  const [ref] = refs();
  const env = { GIT_COMMITTER_DATE: '1000000000 +0000' };
  git(remote, ['update-ref', ref, git(remote, ['commit-tree', '-m', 'old', `${ref}^{tree}`], { env })]);
  const { store } = await open(1, { workflowRun: '501' });
  server.bytesOut = 0;
  await store.sweep();
  expect(refs()).toEqual([ref]);
  git(remote, ['config', 'uploadpack.allowFilter', 'true']);
  await store.sweep();
  expect(refs()).toEqual([]);
  expect(server.bytesOut).toBeLessThan(10_000);
});

test('a push that a rule refuses is not blamed on permissions', async () => {
  const { open, root } = await served();
  const hook = '#!/bin/sh\necho "error: GH013: Repository rule violations found" >&2\nexit 1\n';
  const hooks = path.join(root, 'remote.git', 'hooks');
  fs.mkdirSync(hooks, { recursive: true });
  fs.writeFileSync(path.join(hooks, 'pre-receive'), hook, { mode: 0o755 });
  const { message } = await (await open(1)).store.claim().catch((error) => error);
  expect(message).toMatch(/because of a repository rule or hook.*GH013[^]*checkpoint-remote/);
  expect(message).not.toContain('contents: write');
});
