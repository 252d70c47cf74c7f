// Requests and threads for the policy's tests. Times are seconds after the run began; comment ids follow the time.
import { judge } from '../../src/approval/policy.js';

const HEAD = '1a2b3c4d'.repeat(5);
export const time = (seconds) => Date.UTC(2030, 0, 1) + seconds * 1000;
export const idAt = (seconds) => 100_000 + seconds * 10;
const author = (login) => (login ? { login, bot: login.endsWith('[bot]') } : undefined);

export function request({ at = 100, policy, ...rest } = {}) {
  return {
    run: 'run-1',
    name: 'deploy',
    gate: 'review',
    round: 1,
    policy: { approvers: [], minimum: 1, allowSelf: false, via: ['comment'], fields: [], ...policy },
    hasShow: false,
    onlyReviewGate: true,
    commit: HEAD,
    fromFork: false,
    self: ['Author'],
    since: time(0),
    commentId: idAt(at) + 5,
    at: time(at),
    expiresAt: time(1000),
    state: 'waiting',
    used: [],
    ...rest,
  };
}

export function say(login, body, at = 200, rest = {}) {
  return { id: idAt(at), author: author(login), body, at: time(at), edited: false, ...rest };
}

export function review(login, state, at = 200, rest = {}) {
  return { id: at, author: author(login), body: '', at: time(at), state, commit: HEAD, ...rest };
}

export function thread(written, { requests = [], accessByLogin = {}, readAt = 500 } = {}) {
  const writer = { write: true, teams: [] };
  const known = { alice: writer, bob: writer, author: writer, stranger: { write: false, teams: [] } };
  return {
    comments: written.filter((item) => !item.state),
    reviews: written.filter((item) => item.state),
    requests,
    accessByLogin: new Map(Object.entries({ ...known, ...accessByLogin })),
    readAt: time(readAt),
  };
}

export const verdict = (asked, written, rest) => judge(asked, thread(written, rest));

export function settled(asked, { status, used }, at) {
  return { ...asked, state: status, used, stoppedAt: time(at) };
}
