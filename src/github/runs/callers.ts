// Every caller of a reusable workflow has the same GITHUB_JOB, run id and attempt. Only the job's name in the API
// tells them apart: there it is "caller / job", with one more part for each level of nesting.
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError, messageOf } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import { GitHubApi, type Job } from '../api/client.js';
import { GitHubError, failedAs, withRetries } from '../api/error.js';
import { ThreadReader } from '../requests/thread.js';
import { type JobClues, type OwnRun, possibleOwnJobs, readOwnRun } from './own-run.js';

type CallerSearch =
  /** `caller` is empty if the job is not in a reusable workflow. */
  | { caller: string }
  /** `mayBeCalled` is true if a job that could be this one is in a reusable workflow. */
  | { caller?: undefined; obstacle: string; mayBeCalled: boolean };

const timeLimit = 60_000;
/** How often, and how far apart, to list the jobs again while a job that has just started is missing. */
const relisting = { times: 3, pause: 1000 };
/** Allows for a runner whose clock is ahead of GitHub's. */
const clockMargin = 3_600_000;

const callerIn = (jobName: string): string => jobName.slice(0, Math.max(0, jobName.lastIndexOf(' / ')));

export class Callers {
  private readonly api: GitHubApi;
  private readonly run: OwnRun;

  constructor(github: JsonObject, token: string) {
    this.run = readOwnRun(github);
    this.api = new GitHubApi({ token, apiUrl: this.run.apiUrl, repository: this.run.repository });
  }

  /** Finds this job's caller. `legs` is the size of the job's own matrix, whose legs may share a name. */
  async findOwn(clues: JobClues, legs: number): Promise<CallerSearch> {
    const jobs = await this.ask((signal) => this.currentJobs(clues, signal));
    if (jobs instanceof GitHubError) {
      return {
        obstacle: `the run's jobs cannot be listed, which takes "actions: read" (${jobs.reason})`,
        mayBeCalled: false,
      };
    }
    const possible = possibleOwnJobs(jobs, clues);
    if ((possible.length > 0 ? possible : jobs).every(({ name }) => !callerIn(name))) return { caller: '' };
    const [own, ...more] = possible;
    if (!own || more.length > 0)
      return { obstacle: "it cannot find itself among the run's jobs", mayBeCalled: true };
    if (jobs.filter(({ name }) => name === own.name).length > legs)
      return { obstacle: `more than one job of this run is called "${own.name}"`, mayBeCalled: true };
    return { caller: callerIn(own.name) };
  }

  /** Returns whether `caller` began a run whose checkpoint does not name its caller, or undefined if unknown. */
  async hasBegun(
    caller: string,
    began: { runId: string; attempt: number; at: number },
  ): Promise<boolean | undefined> {
    const { api } = this;
    const askedBy = await this.ask(async (signal) => {
      const reader = await ThreadReader.open(api, signal);
      const requests = reader.requestsIn(await api.commentsSince(began.at - clockMargin, signal));
      return requests.find(({ marker }) => marker.request.run === began.runId)?.marker.jobName;
    });
    if (typeof askedBy === 'string') return callerIn(askedBy) === caller;

    const jobs = await this.ask((signal) => api.jobs(this.run.origin.workflowRun, began.attempt, signal));
    if (jobs instanceof GitHubError) return undefined;
    const started = jobs.filter(({ conclusion }) => conclusion !== 'skipped');
    const callers = new Set(started.map(({ name }) => callerIn(name)).filter(Boolean));
    if (!callers.has(caller)) return false;
    return callers.size === 1 ? true : undefined;
  }

  private async currentJobs({ id }: JobClues, signal: AbortSignal): Promise<Job[]> {
    const { workflowRun, attempt } = this.run.origin;
    for (let again = relisting.times; ; again--) {
      const jobs = await this.api.jobs(workflowRun, attempt, signal);
      if (again === 0 || id === undefined || jobs.some((job) => job.id === id)) return jobs;
      await sleep(relisting.pause);
    }
  }

  /**
   * Returns the answer or GitHub's refusal, which every attempt would get alike. An outage throws, because it must
   * not give this attempt another identity than the others.
   */
  private async ask<T>(question: (signal: AbortSignal) => Promise<T>): Promise<T | GitHubError> {
    const signal = AbortSignal.timeout(timeLimit);
    try {
      return await withRetries(() => question(signal), signal);
    } catch (error) {
      const isOutage = signal.aborted || failedAs(error, 'transient');
      if (!isOutage && error instanceof GitHubError) return error;
      throw new UserError(
        `Cannot tell which job of the workflow run this is, so nothing was run. Re-run the job. ${messageOf(error)}`,
      );
    }
  }
}
