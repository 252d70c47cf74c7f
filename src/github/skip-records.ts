// A run that skips a gate posts no comment, so it records the skip in the link of its commit status.
import { z } from 'zod';
import { systemClock } from '../session/clock.js';
import { failedAs } from './api-error.js';
import { Transport } from './api-transport.js';
import type { WorkflowRun } from './workflow-run.js';

const commitsSearched = 30;
const commits = z.array(z.object({ sha: z.string() }));
const statuses = z.array(z.object({ context: z.string(), target_url: z.string().nullish() }));

export const statusContext = (name: string): string => `graphgate/${name}`;

function skipQuery(gate: string, ref: string): string {
  return `?${new URLSearchParams({ skipped: gate, ref }).toString()}`;
}

export function skipUrl(run: WorkflowRun, gate: string): string {
  return run.url + skipQuery(gate, run.origin.ref);
}

export class SkipRecords {
  private readonly transport: Transport;

  constructor(
    token: string,
    private readonly run: WorkflowRun,
    private readonly name: string,
  ) {
    this.transport = new Transport(token, run.apiUrl, systemClock);
  }

  /** The id of a newer run that skipped `gate`, on this run's commit or one that followed it. */
  async newerRun(gate: string, signal: AbortSignal): Promise<number | undefined> {
    const { origin, sha } = this.run;
    const query = { sha: origin.ref, per_page: commitsSearched };
    const recent = (await this.get('commits', query, commits, signal)).map((commit) => commit.sha);
    const later = recent.includes(sha) ? recent.slice(0, recent.indexOf(sha)) : recent;
    for (const ref of [...later, sha]) {
      for (const status of await this.get('commits/{ref}/statuses', { ref }, statuses, signal)) {
        const url = status.target_url ?? '';
        const id = Number(/\/actions\/runs\/(\d+)\/attempts\//.exec(url)?.[1]);
        const matches =
          status.context === statusContext(this.name) && url.endsWith(skipQuery(gate, origin.ref));
        if (matches && id > origin.workflowRun) return id;
      }
    }
    return undefined;
  }

  /** A job that may not read statuses could not have written one either. */
  private async get<T>(
    path: string,
    query: object,
    reply: z.ZodType<T[]>,
    signal: AbortSignal,
  ): Promise<T[]> {
    const [owner, repo] = this.run.repository.split('/');
    const call = {
      route: `GET /repos/{owner}/{repo}/${path}`,
      action: "read newer commits' statuses",
      permissions: ['contents: read', 'statuses: write'],
      parameters: { owner, repo, ...query },
      reply,
      signal,
    };
    try {
      return await ('per_page' in query ? this.transport.read(call) : this.transport.list(call));
    } catch (error) {
      if (failedAs(error, 'permission', 'not-found', 'invalid')) return [];
      throw error;
    }
  }
}
