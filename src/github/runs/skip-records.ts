// A run that skips a gate posts no comment, so it records the skip in the link of its commit status.
import type { CommitStatus } from '../api/client.js';
import type { RunContext } from './context.js';
import type { OwnRun } from './own-run.js';

const commitsSearched = 30;

export const statusContext = (name: string): string => `graphgate/${name}`;

function skipQuery(gate: string, ref: string): string {
  return `?${new URLSearchParams({ skipped: gate, ref }).toString()}`;
}

export function skipUrl(run: OwnRun, gate: string): string {
  return run.url + skipQuery(gate, run.origin.ref);
}

/** The statuses that newer runs of this name have set, in the order given. */
export function byNewerRuns(statuses: readonly CommitStatus[], { name, run }: RunContext): CommitStatus[] {
  return statuses.filter(
    (status) => status.context === statusContext(name) && runOf(status) > run.origin.workflowRun,
  );
}

function runOf({ url }: CommitStatus): number {
  return Number(/\/actions\/runs\/(\d+)\/attempts\//.exec(url)?.[1]);
}

/** The id of a newer run that skipped `gate`, on this run's commit or one that followed it. */
export async function newerSkipper(
  context: RunContext,
  gate: string,
  signal: AbortSignal,
): Promise<number | undefined> {
  const { api } = context;
  const { origin, sha } = context.run;
  const recent = await api.commits(origin.ref, commitsSearched, signal);
  const later = recent.includes(sha) ? recent.slice(0, recent.indexOf(sha)) : recent;
  for (const commit of [...later, sha]) {
    const newer = byNewerRuns(await api.statuses(commit, signal), context);
    const skip = newer.find(({ url }) => url.endsWith(skipQuery(gate, origin.ref)));
    if (skip) return runOf(skip);
  }
  return undefined;
}
