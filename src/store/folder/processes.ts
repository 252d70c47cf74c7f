// Recognises a process long after it was noted, when its id may belong to a stranger.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { codeOf } from './disk.js';

export interface ProcessMark {
  pid: number;
  /** When it started, in whatever form the system tells it. */
  birth: string;
}

const isLinux = process.platform === 'linux';
let boot: string | undefined;

function bootId(): string {
  return (boot ??= fs.readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim());
}

function linuxStatus(pid: number): { isZombie: boolean; session: number; birth: string } | undefined {
  try {
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
    const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { isZombie: fields[0] === 'Z', session: Number(fields[3]), birth: `${bootId()} ${fields[19]}` };
  } catch {
    return undefined;
  }
}

function exists(target: number): boolean {
  try {
    return process.kill(target, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

function statusOf(pid: number): { isZombie: boolean; birth: string } | undefined {
  if (isLinux) return linuxStatus(pid);
  if (!exists(pid)) return undefined;
  if (process.platform === 'win32') return { isZombie: false, birth: '' };
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
  const listed = spawnSync('ps', ['-o', 'stat=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  const [state = '', ...started] = (listed.stdout ?? '').trim().split(/\s+/);
  return { isZombie: state.startsWith('Z'), birth: started.join(' ') };
}

export function markOf(pid: number): ProcessMark {
  return { pid, birth: statusOf(pid)?.birth ?? '' };
}

export function isAlive({ pid, birth }: ProcessMark): boolean {
  const status = statusOf(pid);
  return status?.birth === birth && !status.isZombie;
}

/** The ids of what is left of a node's processes, whether or not their leader is among them. */
export function survivorsOf({ pid, birth }: ProcessMark): number[] {
  // An id is not given out again while any of its family lives.
  const leader = statusOf(pid);
  if (leader && leader.birth !== birth) return [];
  if (!isLinux) return exists(process.platform === 'win32' ? pid : -pid) ? [pid] : [];
  if (!birth.startsWith(bootId())) return [];
  const everyone = fs.readdirSync('/proc').map(Number).filter(Number.isInteger);
  return everyone.filter((other) => {
    const status = linuxStatus(other);
    return status?.session === pid && !status.isZombie;
  });
}
