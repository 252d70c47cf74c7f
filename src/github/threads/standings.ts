import { teamParts } from '../../approval/eligibility.js';
import type { ApprovalRequest, Standing, StandingQuery, Thread, Verdict } from '../../approval/evidence.js';
import { judge, standingNeeded } from '../../approval/policy.js';
import { GitHubError } from '../api/error.js';
import type { GitHubApi } from '../api/client.js';
import { ReviewEdits } from './review-edits.js';
import type { Warn } from '../../logs/warnings.js';

type Written = Omit<Thread, 'standings'>;

/** The time of the last thing that each person wrote. */
function lastWords({ comments, reviews }: Written): Map<string, number> {
  const times = new Map<string, number>();
  for (const { author, at } of [...comments, ...reviews]) {
    const login = author?.login.toLowerCase() ?? '';
    times.set(login, Math.max(at, times.get(login) ?? 0));
  }
  return times;
}

/** Finds out who has access. An answer is kept until its person writes again, since a "no" is never a free 304. */
export class Standings {
  private readonly known = new Map<string, Standing>();
  private readonly edits: ReviewEdits;

  constructor(
    private readonly api: GitHubApi,
    private readonly warn: Warn,
  ) {
    this.edits = new ReviewEdits(api);
  }

  async judge(request: ApprovalRequest, written: Written, signal: AbortSignal): Promise<Verdict> {
    const times = lastWords(written);
    const standings = new Map<string, Standing>();
    for (const query of standingNeeded(request, written)) {
      const key = JSON.stringify([query, times.get(query.login)]);
      const standing = this.known.get(key) ?? (await this.read(query, signal));
      if (standing !== 'unreadable') this.known.set(key, standing);
      standings.set(query.login, standing);
    }
    return this.edits.verdict(
      written.reviews,
      (reviews) => judge(request, { ...written, reviews, standings }),
      signal,
    );
  }

  forget(): void {
    this.known.clear();
  }

  private async read({ login, teams }: StandingQuery, signal: AbortSignal): Promise<Standing> {
    try {
      const access = await this.api.permission(login, signal);
      const memberOf: string[] = [];
      for (const team of teams) {
        if (await this.api.isTeamMember(...teamParts(team), login, signal)) memberOf.push(team);
        else if (!(await this.api.canSeeTeam(...teamParts(team), signal))) {
          return this.unreadable(login, `The token can no longer read the team ${team}.`);
        }
      }
      return { write: access === 'admin' || access === 'write', teams: memberOf };
    } catch (error) {
      if (!(error instanceof GitHubError)) throw error;
      return this.unreadable(login, error.message);
    }
  }

  private unreadable(login: string, cause: string): Standing {
    this.warn(`standing of ${login}`, `What ${login} wrote waits until their access is known. ${cause}`);
    return 'unreadable';
  }
}
