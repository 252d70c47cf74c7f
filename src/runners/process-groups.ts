import { setTimeout as sleep } from 'node:timers/promises';
import { linuxStatus, livingIn, livingInOrDetached, signalFamily } from '../base/processes.js';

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

  end(leader: number, signal: NodeJS.Signals): Promise<void> {
    return endGroups(() => livingGroups([leader]), signal);
  }

  /** `mark` is text in the environment of all that the run started, which a daemon takes to its own session. */
  async endAll(mark: string): Promise<void> {
    await endGroups(() => livingGroups([...this.leaders], mark), 'SIGTERM');
    clearInterval(this.sweeper);
    this.leaders.clear();
  }

  killAll(mark: string): void {
    send(livingGroups([...this.leaders], mark), 'SIGKILL');
  }

  private sweep(): void {
    const living = new Set(livingGroups([...this.leaders]).values());
    for (const leader of this.leaders) if (!living.has(leader)) this.leaders.delete(leader);
  }
}

export function isRunning(pid: number): boolean {
  return kill(pid, 0) && !linuxStatus(pid)?.isZombie;
}

/** Process groups, each with its family's leader. */
type Groups = Map<number, number>;

/** One signal, and SIGKILL for what is left after the grace period. Resolves when they are gone. */
async function endGroups(living: () => Groups, signal: NodeJS.Signals): Promise<void> {
  if (!send(living(), signal) || (await goneWithin(living, GRACE_MS))) return;
  send(living(), 'SIGKILL');
  await goneWithin(living, AFTER_KILL_MS);
}

/** Tells whether anything was there to signal. */
function send(groups: Groups, signal: NodeJS.Signals): boolean {
  for (const group of groups.keys()) signalFamily(group, signal);
  return groups.size > 0;
}

async function goneWithin(living: () => Groups, milliseconds: number): Promise<boolean> {
  const deadline = performance.now() + milliseconds;
  while (performance.now() < deadline) {
    await sleep(POLL_MS);
    if (living().size === 0) return true;
  }
  return false;
}

/** Those of these families that still have a member. */
function livingGroups(leaders: readonly number[], mark?: string): Groups {
  if (process.platform === 'linux' && (mark || leaders.length > 0)) {
    const members = mark ? livingInOrDetached(new Set(leaders), mark) : livingIn(new Set(leaders));
    return new Map(members.map(({ group, session }) => [group, session]));
  }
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
