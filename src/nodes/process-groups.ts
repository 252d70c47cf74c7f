import { setTimeout as sleep } from 'node:timers/promises';
import { linuxStatus, livingIn, signalFamily } from '../system/processes.js';

const GRACE_MS = 5000;
/** A process stuck in the kernel outlasts even SIGKILL. */
const AFTER_KILL_MS = 1000;
const POLL_MS = 25;
const SWEEP_MS = 1000;

/** The processes that a run has started, each family known by the id of the shell that leads it. */
export class ProcessGroups {
  private readonly leaders = new Set<number>();
  private sweeper?: NodeJS.Timeout;

  add(leader: number): void {
    this.leaders.add(leader);
    // The id of a family that is gone may be given to a stranger, so it must not be remembered for long.
    this.sweeper ??= setInterval(() => this.sweep(), SWEEP_MS).unref();
  }

  /** Windows reuses an id at once, and cannot find the children of a process that has exited. */
  leaderExited(leader: number): void {
    if (process.platform === 'win32') this.leaders.delete(leader);
  }

  /** One signal, and SIGKILL for what is left after the grace period. Resolves when they are gone. */
  async end(leaders: readonly number[], signal: NodeJS.Signals): Promise<void> {
    if (!send(leaders, signal) || (await goneWithin(leaders, GRACE_MS))) return;
    send(leaders, 'SIGKILL');
    await goneWithin(leaders, AFTER_KILL_MS);
  }

  async endAll(): Promise<void> {
    await this.end([...this.leaders], 'SIGTERM');
    clearInterval(this.sweeper);
    this.leaders.clear();
  }

  killAll(): void {
    send([...this.leaders], 'SIGKILL');
  }

  private sweep(): void {
    const living = new Set(livingGroups([...this.leaders]).values());
    for (const leader of this.leaders) if (!living.has(leader)) this.leaders.delete(leader);
  }
}

export function isRunning(pid: number): boolean {
  return kill(pid, 0) && !linuxStatus(pid)?.isZombie;
}

/** Tells whether anything was there to signal. */
function send(leaders: readonly number[], signal: NodeJS.Signals): boolean {
  const groups = livingGroups(leaders);
  for (const group of groups.keys()) signalFamily(group, signal);
  return groups.size > 0;
}

async function goneWithin(leaders: readonly number[], milliseconds: number): Promise<boolean> {
  const deadline = performance.now() + milliseconds;
  while (performance.now() < deadline) {
    await sleep(POLL_MS);
    if (livingGroups(leaders).size === 0) return true;
  }
  return false;
}

/** The process groups of these families that still have a member, each with its family's leader. */
function livingGroups(leaders: readonly number[]): Map<number, number> {
  if (leaders.length > 0 && process.platform === 'linux')
    return new Map(livingIn(new Set(leaders)).map(({ group, session }) => [group, session]));
  const living = leaders.filter((leader) => kill(process.platform === 'win32' ? leader : -leader, 0));
  return new Map(living.map((leader) => [leader, leader]));
}

function kill(target: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}
