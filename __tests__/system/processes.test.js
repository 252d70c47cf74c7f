import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { exists, linuxStatus, livingIn } from '../../src/base/processes.js';

const onLinux = process.platform === 'linux' ? test : test.skip;

onLinux('a process is read whatever it calls itself, until it has gone', async () => {
  const script = 'printf "a) Z 1 (b" > /proc/$$/comm; echo; read line';
  const child = spawn('sh', ['-c', script], { detached: true });
  const { pid } = child;
  await once(child.stdout, 'data');
  const living = livingIn(new Set([pid]));
  child.stdin.end();
  await once(child, 'exit');

  expect(living).toMatchObject([{ pid, isZombie: false, group: pid, session: pid }]);
  expect(living[0].started).toBeGreaterThanOrEqual(linuxStatus(process.pid).started);
  expect([exists(pid), linuxStatus(pid), livingIn(new Set([pid]))]).toEqual([false, undefined, []]);
});
