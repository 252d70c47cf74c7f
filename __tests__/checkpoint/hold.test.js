import os from 'node:os';
import { isAlive, markProcess } from '../../src/base/processes.js';
import { RunLock } from '../../src/checkpoint/local/run-folder.js';
import { Workspace, eventually } from '../support/workspace.js';

const heldBy = (holder) => new RunLock(new Workspace(undefined, { 'holders/1': holder }).dir);

test('a second taker is refused until the first lets go', () => {
  const { dir } = new Workspace();
  const [first, second] = [new RunLock(dir), new RunLock(dir)];
  first.take();
  expect(() => second.take()).toThrow(`held by process ${process.pid}`);
  first.release();
  expect(second.holder()).toBeUndefined();
  second.take();
  expect(first.holder().pid).toBe(process.pid);
});

test('a holder whose id now belongs to another process is dead', () => {
  expect(heldBy({ pid: process.pid, birth: 'long ago', host: os.hostname() }).holder()).toBeUndefined();
});

test('a holder on another host is not replaced', () => {
  expect(() => heldBy({ pid: 7, birth: '', host: 'far-away' }).take()).toThrow(/far-away.*delete/);
});

test('a zombie is dead', async () => {
  const workspace = new Workspace();
  const parent = workspace.spawn('sh', ['-c', 'sleep 60 & echo $!; exec sleep 60']);
  await eventually(() => parent.printed().includes('\n'));
  const mark = markProcess(Number(parent.printed()));
  expect(isAlive(mark)).toBe(true);
  process.kill(mark.pid, 'SIGKILL');
  await eventually(() => !isAlive(mark));
  parent.child.kill();
  await parent;
});
