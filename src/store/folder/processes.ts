// Recognises a process long after it was noted, when its id may belong to a stranger.
import { spawnSync } from 'node:child_process';
import { bootId, exists, linuxStatus, livingIn } from '../../system/processes.js';

export interface ProcessMark {
  pid: number;
  /** When it started, in whatever form the system tells it. */
  birth: string;
}

const isLinux = process.platform === 'linux';

function statusOf(pid: number): { isZombie: boolean; birth: string } | undefined {
  if (isLinux) {
    const status = linuxStatus(pid);
    return status && { isZombie: status.isZombie, birth: `${bootId()} ${status.started}` };
  }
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
  return livingIn(new Set([pid])).map((survivor) => survivor.pid);
}
