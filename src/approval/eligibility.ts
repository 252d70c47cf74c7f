// Who may decide, and who is worth a reply.
import type { Policy } from '../graph/model.js';
import type { Author, Standing, StandingQuery } from './evidence.js';

/** A `bystander` has write access but may not decide. `unread` may turn out to be anyone. */
export type Role = 'eligible' | 'bystander' | 'stranger' | 'unread';

export const isTeam = (approver: string): boolean => approver.includes('/');

export function teamParts(team: string): [org: string, slug: string] {
  const [org = '', slug = ''] = team.split('/');
  return [org, slug];
}

const teamsOf = ({ approvers }: Policy) => approvers.filter(isTeam);
const holds = (names: readonly string[], wanted: string) =>
  names.some((name) => name.toLowerCase() === wanted.toLowerCase());

export function roleOf(author: Author, policy: Policy, standing: Standing = 'unreadable'): Role {
  if (holds(policy.approvers, author.login)) return 'eligible';
  if (author.bot) return 'stranger';
  const isOpenToWriters = policy.approvers.length === 0;
  const teams = teamsOf(policy);
  if (standing === 'unreadable') return isOpenToWriters || teams.length > 0 ? 'unread' : 'stranger';
  if (teams.some((team) => holds(standing.teams, team))) return 'eligible';
  if (!standing.write) return 'stranger';
  return isOpenToWriters ? 'eligible' : 'bystander';
}

/** Absent when the policy alone tells their role. Write access also decides whether they get a reply. */
export function queryFor(author: Author, policy: Policy): StandingQuery | undefined {
  if (author.bot || holds(policy.approvers, author.login)) return undefined;
  return { login: author.login.toLowerCase(), teams: teamsOf(policy) };
}
