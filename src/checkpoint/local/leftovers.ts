// The processes that a run started, so that a resume can tell whether a cut-off node is still at work.
import fs from 'node:fs';
import { UserError } from '../../base/errors.js';
import type { RunEvent } from '../../engine/events.js';
import { labelOf } from '../../engine/task-name.js';
import { PRIVATE_FILE } from './disk.js';
import { type ProcessMark, markOf, survivorsOf } from './processes.js';
import type { RunFolder } from './run-folder.js';

export function noteLeader(run: RunFolder, task: string, leader: number): void {
  const { pid, birth } = markOf(leader);
  // The line break comes first, so that a torn line cannot spoil the next.
  fs.appendFileSync(run.file('processes'), `\n${task}\t${pid}\t${birth}`, { mode: PRIVATE_FILE });
}

function latestLeaders(run: RunFolder): Map<string, ProcessMark> {
  const leaders = new Map<string, ProcessMark>();
  if (!fs.existsSync(run.file('processes'))) return leaders;
  for (const line of fs.readFileSync(run.file('processes'), 'utf8').split('\n')) {
    const [task = '', pid, birth] = line.split('\t');
    if (birth !== undefined && Number(pid) > 1) leaders.set(task, { pid: Number(pid), birth });
  }
  return leaders;
}

function cutOffTasks(events: readonly RunEvent[]): Set<string> {
  const tasks = new Set<string>();
  for (const event of events) {
    if (event.type === 'node_start') tasks.add(labelOf(event));
    if (event.type === 'node_end' && !event.cut_off) tasks.delete(labelOf(event));
  }
  return tasks;
}

export function refuseLeftovers(run: RunFolder, events: readonly RunEvent[]): void {
  const cutOff = cutOffTasks(events);
  const living = [...latestLeaders(run)].flatMap(([task, leader]) => {
    const ids = cutOff.has(task) ? survivorsOf(leader) : [];
    return ids.length > 0 ? `"${task}" is still running, as process ${ids.join(', ')}` : [];
  });
  if (living.length > 0) throw new UserError(`${living.join('; ')}. Wait for that or end it, then resume`);
}
