// What the operating system says of its processes, and how to recognise one later, when its id may have been reused.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { errorCode, tryOrUndefined } from './errors.js';

export interface ProcessStatus {
  pid: number;
  /** A zombie still accepts signals, and in a container without an init process it may never be reaped. */
  isZombie: boolean;
  group: number;
  session: number;
  /** In clock ticks since the machine booted. */
  started: number;
}

let boot: string | undefined;

/** Linux only. */
function bootId(): string {
  return (boot ??= fs.readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim());
}

/** Undefined if the process has gone, or this is not Linux. */
export function linuxStatus(pid: number): ProcessStatus | undefined {
  const stat = tryOrUndefined(() => fs.readFileSync(`/proc/${pid}/stat`, 'utf8'));
  if (stat === undefined) return undefined;
  // The program's name may itself hold spaces and brackets.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  const [state, , group, session] = fields;
  return {
    pid,
    isZombie: state === 'Z',
    group: Number(group),
    session: Number(session),
    started: Number(fields[19]),
  };
}

function listLiving(): ProcessStatus[] {
  const ids = fs.readdirSync('/proc').map(Number).filter(Number.isInteger);
  return ids.flatMap((pid) => linuxStatus(pid) ?? []).filter(({ isZombie }) => !isZombie);
}

/** Lists the live processes in these sessions, including groups that `timeout` or `set -m` made. Linux only. */
export function livingIn(sessions: ReadonlySet<number>): ProcessStatus[] {
  return listLiving().filter(({ session }) => sessions.has(session));
}

function startedWith(text: string, { pid }: ProcessStatus): boolean {
  return tryOrUndefined(() => fs.readFileSync(`/proc/${pid}/environ`))?.includes(text) ?? false;
}

/**
 * Lists the live processes in `sessions`, and in any newer session whose leader has `text` in its environment.
 * Any other session is not ours, even if one of its commands has been given `text`. Linux only.
 */
export function livingInOrDetached(sessions: ReadonlySet<number>, text: string): ProcessStatus[] {
  const living = listLiving();
  const byId = new Map(living.map((status) => [status.pid, status]));
  const own = byId.get(process.pid);
  const isDetached = (status: ProcessStatus): boolean => {
    const witness = byId.get(status.session) ?? status;
    return (
      !!own && status.session !== own.session && witness.started >= own.started && startedWith(text, witness)
    );
  };
  return living.filter((status) => sessions.has(status.session) || isDetached(status));
}

/** Whether there is such a process or, for a negative id, such a group, even if it is another user's. */
export function exists(target: number): boolean {
  try {
    return process.kill(target, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/** Signals a process group, if it is still there. Windows has neither, so there the process's tree is killed. */
export function signalFamily(leader: number, signal: NodeJS.Signals): void {
  try {
    if (process.platform !== 'win32') process.kill(-leader, signal);
    else spawnSync('taskkill', ['/pid', String(leader), '/t', '/f'], { stdio: 'ignore', windowsHide: true });
  } catch {
    // It has ended by itself.
  }
}

/** Returns when a process started, in milliseconds since 1970, or NaN if that is unknown. Windows only, and slow. */
function windowsStartTime(pid: number): number {
  const query = `(Get-CimInstance Win32_Process -Filter ProcessId=${pid}).CreationDate.ToUniversalTime().ToString('o')`;
  const { stdout } = spawnSync('powershell', ['-NoProfile', '-NonInteractive', '-Command', query], {
    encoding: 'utf8',
    windowsHide: true,
  });
  return Date.parse(stdout?.trim());
}

/** Identifies a process even after its id has been reused. */
export interface ProcessMark {
  pid: number;
  /** When it started, in whatever form the system tells it. On Windows, when it was noted. */
  birth: string;
}

const isLinux = process.platform === 'linux';
const isWindows = process.platform === 'win32';
/** Two readings of Windows' clock may differ by a tick. */
const clockSlack = 1000;

function readStatus(pid: number): { isZombie: boolean; birth: string } | undefined {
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

export function markProcess(pid: number): ProcessMark {
  return { pid, birth: isWindows ? String(Date.now()) : (readStatus(pid)?.birth ?? '') };
}

export function isAlive({ pid, birth }: ProcessMark): boolean {
  // If the process started after the mark was made, its id has been reused. If Windows cannot say, it counts as
  // alive.
  if (isWindows) return exists(pid) && !(windowsStartTime(pid) > Number(birth) + clockSlack);
  const status = readStatus(pid);
  return status?.birth === birth && !status.isZombie;
}

/** The ids of what is left of a node's processes, whether or not their leader is among them. */
export function listSurvivors({ pid, birth }: ProcessMark): number[] {
  if (isWindows) return isAlive({ pid, birth }) ? [pid] : [];
  // The system does not reuse an id while any process of its group or session is alive.
  const leader = readStatus(pid);
  if (leader && leader.birth !== birth) return [];
  if (!isLinux) return exists(-pid) ? [pid] : [];
  if (!birth.startsWith(bootId())) return [];
  return livingIn(new Set([pid])).map((survivor) => survivor.pid);
}
