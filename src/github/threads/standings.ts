import { type Examined, examine } from '../../approval/conditions.js';
import { teamParts } from '../../approval/eligibility.js';
import type {
  ApprovalRequest,
  Standing,
  StandingQuery,
  Thread,
  Uncounted,
  Verdict,
  Written,
} from '../../approval/evidence.js';
import { type Reconsidered, lateCommands, reconsider, secondThoughts } from '../../approval/late-commands.js';
import { judge, sift, standingNeeded } from '../../approval/policy.js';
import type { Warn } from '../../logs/warnings.js';
import type { GitHubApi } from '../api/client.js';
import { GitHubError } from '../api/error.js';
import { Edits } from './edits.js';

/** The time of the last thing that each person wrote. */
function lastWords({ comments, reviews }: Written): Map<string, number> {
  const times = new Map<string, number>();
  for (const { author, at } of [...comments, ...reviews]) {
    const login = author?.login.toLowerCase() ?? '';
    times.set(login, Math.max(at, times.get(login) ?? 0));
  }
  return times;
}

/** Applies the policy, finding out who has access. An answer is kept until its person writes again, since a "no" is never a free 304. */
export class PermissionCache {
  /** A failure to read someone's access that may not last. */
  transientFailure?: GitHubError;
  private readonly known = new Map<string, Standing>();
  private readonly edits: Edits;

  constructor(
    private readonly api: GitHubApi,
    private readonly warn: Warn,
  ) {
    this.edits = new Edits(api);
  }

  judge(request: ApprovalRequest, written: Written, signal: AbortSignal): Promise<Verdict> {
    const judgeAsKnown = async (known: Written) => {
      const examined = examine(request, known);
      return judge(request, await this.withStandings(known, examined, signal), examined);
    };
    return this.edits.verdict(written, judgeAsKnown, signal);
  }

  /** Whether an approved request has been rejected since. */
  async reconsider(request: ApprovalRequest, written: Written, signal: AbortSignal): Promise<Reconsidered> {
    const examined = secondThoughts(request, written);
    return reconsider(request, await this.withStandings(written, examined, signal), examined);
  }

  /** The commands that came for settled requests, and have had no reply. */
  async lateCommands(
    written: Written & { answered: ReadonlySet<string> },
    signal: AbortSignal,
  ): Promise<Uncounted[]> {
    const examined = lateCommands(written, written.answered);
    return sift(examined, await this.withStandings(written, examined, signal)).uncounted;
  }

  forget(): void {
    this.known.clear();
  }

  private async withStandings(written: Written, examined: Examined[], signal: AbortSignal): Promise<Thread> {
    const times = lastWords(written);
    const standings = new Map<string, Standing>();
    for (const query of standingNeeded(examined)) {
      const key = JSON.stringify([query, times.get(query.login)]);
      const standing = this.known.get(key) ?? (await this.read(query, signal));
      if (standing !== 'unreadable') this.known.set(key, standing);
      standings.set(query.login, standing);
    }
    return { ...written, standings };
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
      if (error.kind === 'transient') this.transientFailure = error;
      return this.unreadable(login, error.message);
    }
  }

  private unreadable(login: string, cause: string): Standing {
    this.warn(`standing of ${login}`, `What ${login} wrote waits until their access is known. ${cause}`);
    return 'unreadable';
  }
}
