// Recognises a process long after it was noted, when its id may belong to a stranger.
import { spawnSync } from 'node:child_process';
import { bootId, exists, linuxStatus, livingIn, windowsStartTime } from '../../base/processes.js';

export interface ProcessMark {
  pid: number;
  /** When it started, in whatever form the system tells it. On Windows, when it was noted. */
  birth: string;
}

const isLinux = process.platform === 'linux';
const isWindows = process.platform === 'win32';
/** Two readings of Windows' clock may differ by a tick. */
const clockSlack = 1000;

function statusOf(pid: number): { isZombie: boolean; birth: string } | undefined {
  if (isLinux) {
    const status = linuxStatus(pid);
    return status && { isZombie: status.isZombie, birth: `${bootId()} ${status.started}` };
  }
  if (!exists(pid)) return undefined;
  const env = { PATH: process.env.PATH, LC_ALL: 'C', TZ: 'UTC' };
  const listed = spawnSync('ps', ['-o', 'stat=,lstart=', '-p', String(pid)], { encoding: 'utf8', env });
  const [state = '', ...started] = (listed.stdout ?? '').trim().split(/\s+/);
  return { isZombie: state.startsWith('Z'), birth: started.join(' ') };
}

export function markOf(pid: number): ProcessMark {
  return { pid, birth: isWindows ? String(Date.now()) : (statusOf(pid)?.birth ?? '') };
}

export function isAlive({ pid, birth }: ProcessMark): boolean {
  // Only a start after it was noted shows a stranger: a process that cannot be asked counts as alive.
  if (isWindows) return exists(pid) && !(windowsStartTime(pid) > Number(birth) + clockSlack);
  const status = statusOf(pid);
  return status?.birth === birth && !status.isZombie;
}

/** The ids of what is left of a node's processes, whether or not their leader is among them. */
export function survivorsOf({ pid, birth }: ProcessMark): number[] {
  if (isWindows) return isAlive({ pid, birth }) ? [pid] : [];
  // An id is not given out again while any of its family lives.
  const leader = statusOf(pid);
  if (leader && leader.birth !== birth) return [];
  if (!isLinux) return exists(-pid) ? [pid] : [];
  if (!birth.startsWith(bootId())) return [];
  return livingIn(new Set([pid])).map((survivor) => survivor.pid);
}
