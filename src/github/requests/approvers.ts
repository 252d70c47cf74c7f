// A gate's named approvers: whether they can open it, and asking them for reviews.
import { isTeam, teamParts } from '../../approval/eligibility.js';
import type { ApprovalRequest } from '../../approval/evidence.js';
import { failedAs } from '../api/error.js';
import type { GitHubApi } from '../api/client.js';
import type { RequestMarker } from '../threads/marker.js';
import type { Warn } from '../../logs/warnings.js';

function withoutSelf(logins: readonly string[], { policy, self }: ApprovalRequest): string[] {
  const barred = new Set(policy.allowSelf ? [] : self.map((login) => login.toLowerCase()));
  return [...new Set(logins.map((login) => login.toLowerCase()))].filter((login) => !barred.has(login));
}

/** Undefined when the token sees the team, but not who is in it. */
async function membersOf(api: GitHubApi, team: string, signal: AbortSignal): Promise<string[] | undefined> {
  try {
    return (await api.teamMembers(...teamParts(team), signal)).map(({ login }) => login);
  } catch (error) {
    if (failedAs(error, 'permission', 'not-found')) return undefined;
    throw error;
  }
}

/** Why the gate could never open, if that is so. */
export async function obstacleTo(
  api: GitHubApi,
  { request, onPull }: RequestMarker,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { approvers, minimum, via } = request.policy;
  if (!onPull && !via.includes('comment')) {
    return 'it takes only reviews, and this run has no open pull request to review. Add "comment" to its "via"';
  }
  const people = approvers.filter((name) => !isTeam(name));
  let countable = approvers.length > 0;
  for (const team of approvers.filter(isTeam)) {
    if (!(await api.canSeeTeam(...teamParts(team), signal))) {
      return (
        `the team ${team} does not exist, or the token cannot read it. GITHUB_TOKEN never can: set "token" to ` +
        `a GitHub App token that may read the organisation's members, or a personal access token with read:org`
      );
    }
    const members = await membersOf(api, team, signal);
    countable &&= members !== undefined;
    people.push(...(members ?? []));
  }
  const able = withoutSelf(people, request).length;
  if (!countable || able >= minimum) return undefined;
  const own = request.self.filter((login) =>
    people.some((name) => name.toLowerCase() === login.toLowerCase()),
  );
  const why = own.length > 0 && !request.policy.allowSelf;
  return (
    `its minimum is ${minimum}, but only ${able} of its approvers (${approvers.join(', ')}) can approve` +
    (why ? `: ${own.join(' and ')} cannot approve their own run without allow_self` : '')
  );
}

/** One name that GitHub will not take spoils a whole request, so then each is asked for alone. */
export async function requestReviews(
  api: GitHubApi,
  pull: number,
  request: ApprovalRequest,
  warn: Warn,
  signal: AbortSignal,
): Promise<void> {
  const ask = async (names: string[]): Promise<void> => {
    const users = names.filter((name) => !isTeam(name));
    const teams = names.filter(isTeam).map((team) => teamParts(team)[1]);
    try {
      await api.requestReviewers(pull, { users, teams }, signal);
    } catch (error) {
      if (!failedAs(error, 'invalid', 'permission', 'not-found')) throw error;
      if (error.kind === 'invalid' && names.length > 1) for (const name of names) await ask([name]);
      else
        warn(
          `review by ${names.join()}`,
          `No review was requested from ${names.join(', ')}. ${error.message}`,
        );
    }
  };
  const names = withoutSelf(request.policy.approvers, request);
  if (names.length > 0) await ask(names);
}
