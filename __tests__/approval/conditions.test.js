import { commandToType } from '../../src/approval/addressing.js';
import { examine } from '../../src/approval/conditions.js';
import { listAccessQueries } from '../../src/approval/policy.js';
import { idAt, request, review, say, thread, time, verdict } from './threads.js';

const APPROVE = '/approve review';
const named = (...approvers) => ({ policy: { approvers } });
const reviews = { policy: { via: ['comment', 'review'] } };
const region = {
  policy: { fields: [{ name: 'region', type: 'string', enum: ['eu', 'us'], default: 'us' }] },
};
const accessByLogin = { carol: { write: false, teams: ['acme/ops'] } };

test.each([
  ['a writer', {}, say('alice', APPROVE)],
  ['a named person in another case', named('STRANGER'), say('Stranger', APPROVE)],
  ['a team member', named('Acme/Ops'), say('carol', APPROVE)],
  ['a named bot', named('ci[bot]'), say('ci[bot]', APPROVE)],
  ['the author, when allowed', { policy: { allowSelf: true } }, say('author', APPROVE)],
  ['an early approval', {}, say('alice', APPROVE, 50)],
  ['the commit of a fork', { fromFork: true }, say('alice', `${APPROVE} 1A2B3C4`)],
  ['a review of a fork', { ...reviews, fromFork: true }, review('alice', 'approved')],
  ['an early review', reviews, review('alice', 'approved', 50)],
  ['a command in a review', {}, review('alice', 'commented', 200, { body: APPROVE })],
  ['a later id in the same second', { hasShow: true }, say('alice', APPROVE, 100, { id: idAt(100) + 6 })],
  ['a request that was not posted', { hasShow: true, commentId: undefined }, say('alice', APPROVE, 101)],
  ['the last second, read late', {}, say('alice', APPROVE, 999)],
  ['a bare command', {}, say('alice', '/approve')],
])('%s counts', (_, asked, written) => {
  expect(verdict(request(asked), [written], { accessByLogin, readAt: 5000 }).status).toBe('approved');
});

test.each([
  ['not-eligible', false, {}, say('stranger', APPROVE)],
  ['not-eligible', false, {}, say('ci[bot]', APPROVE)],
  ['not-eligible', true, named('bob', 'acme/ops'), say('alice', APPROVE)],
  ['not-eligible', false, {}, say('stranger', '/abort review')],
  ['self-approval', true, {}, say('AUTHOR', APPROVE)],
  ['edited', true, {}, say('alice', APPROVE, 200, { edited: true })],
  ['dismissed', true, reviews, review('alice', 'dismissed', 200, { body: APPROVE })],
  ['before-run', true, {}, say('alice', APPROVE, -1)],
  ['before-run', true, {}, say('alice', '/reject review', -1)],
  ['other-commit', true, reviews, review('alice', 'approved', 200, { commit: 'f'.repeat(40) })],
  ['other-commit', true, {}, say('alice', '/reject review fffffff')],
  ['commit-missing', true, { fromFork: true }, say('alice', APPROVE)],
  ['before-request', true, { hasShow: true }, say('alice', APPROVE, 100)],
  ['before-request', true, { round: 2 }, say('alice', APPROVE, 50)],
  ['after-expiry', true, {}, say('alice', APPROVE, 1000)],
  ['via', false, {}, review('alice', 'approved')],
  ['via', true, { policy: { via: ['review'] } }, say('alice', APPROVE)],
  ['ambiguous', true, {}, say('alice', '/approve', 50)],
  ['ambiguous', true, { ...reviews, onlyReviewGate: false }, review('alice', 'approved', 50)],
  ['unknown-gate', true, {}, say('alice', '/approve reveiw')],
  ['unknown-gate', true, { gates: ['review'] }, say('alice', '/approve looks good')],
  ['other-gate', false, { gates: ['review', 'review2'] }, say('alice', '/approve review2')],
  ['other-gate', false, {}, say('alice', '/approve docs/review')],
  ['fields', true, region, say('alice', `${APPROVE} region=mars`)],
  ['fields', true, region, say('alice', `${APPROVE} fine region=eu`)],
  ['fields', true, region, say('alice', `${APPROVE} region="eu`)],
  ['fields', true, region, say('alice', `${APPROVE} region=eu region=us`)],
  ['fields', true, region, say('alice', `${APPROVE} __proto__=x`)],
])('%s does not count (reply: %s, case %#)', (cause, reply, asked, written) => {
  expect(verdict(request(asked), [written])).toMatchObject({
    status: 'waiting',
    uncounted: [{ cause, reply }],
  });
});

test("a deleted account's comment is no command", () => {
  const written = [say(undefined, APPROVE, 201)];
  expect(verdict(request(), written)).toMatchObject({ status: 'waiting', uncounted: [] });
});

test('a decision has who, why, the fields and when', () => {
  expect(verdict(request(region), [say('Alice', `${APPROVE} REGION=eu looks good`)]).decision).toEqual({
    status: 'approved',
    by: ['Alice'],
    reason: 'looks good',
    fields: { region: 'eu' },
    at: new Date(time(200)).toISOString(),
  });
});

test('an early, edited rejection by the author wins over approvals', () => {
  const written = [say('author', '/reject review no', 50, { edited: true }), say('alice', APPROVE)];
  expect(verdict(request({ hasShow: true }), written).decision).toMatchObject({
    status: 'rejected',
    reason: 'no',
  });
});

test("the minimum takes different people, and each person's latest decision stands", () => {
  const asked = request({ policy: { minimum: 2 } });
  const written = [say('alice', '/reject review'), say('alice', APPROVE, 201), say('ALICE', APPROVE, 202)];
  expect(verdict(asked, written)).toMatchObject({ status: 'waiting', approvals: [{ login: 'ALICE' }] });
  expect(verdict(asked, [...written, say('bob', APPROVE, 203)]).decision.by).toEqual(['ALICE', 'bob']);
  expect(verdict(asked, written, { readAt: 1000 }).decision).toMatchObject({ status: 'expired', by: [] });
});

test('an abort comes before any decision', () => {
  const written = [say('alice', '/reject review'), say('author', '/abort review not today', 201)];
  expect(verdict(request(), written)).toMatchObject({ status: 'aborted', by: 'author', reason: 'not today' });
});

test('an unread standing holds back the expiry, and an opening past a rejection', () => {
  const unread = { accessByLogin: { bob: 'unreadable' }, readAt: 2000 };
  const status = (...written) => verdict(request(), written, unread).status;
  expect(verdict(request(), [say('bob', APPROVE)], unread)).toMatchObject({
    status: 'waiting',
    unread: ['bob'],
  });
  expect(status(say('bob', '/reject review'), say('alice', APPROVE, 201))).toBe('waiting');
  expect(status(say('bob', '/abort review'), say('alice', APPROVE, 201))).toBe('waiting');
  expect(status(say('bob', APPROVE), say('alice', APPROVE, 201))).toBe('approved');
  expect(status(say('bob', APPROVE, 1500))).toBe('expired');
});

test('standing is needed only for unnamed people who addressed this gate', () => {
  const written = ['alice', 'Bob', 'bob', 'ci[bot]'].map((login, index) => say(login, APPROVE, 200 + index));
  written.push(say('carol', 'Nice'), say('dan', '/approve docs/publish'));
  expect(listAccessQueries(examine(request(named('alice', 'acme/ops')), thread(written)))).toEqual([
    { login: 'bob', teams: ['acme/ops'] },
  ]);
});

test('the command to type counts once its values are filled in', () => {
  const policy = { fields: [{ name: 'size', type: 'number' }] };
  const asked = request({ name: 'Deploy (eu)', fromFork: true, policy });
  const requests = [request({ run: 'run-2', name: 'docs', at: 110 })];
  const command = commandToType(asked, requests);
  expect(command).toBe('/approve deploy-eu/review 1a2b3c4 size=VALUE');
  expect(verdict(asked, [say('alice', APPROVE)], { requests }).uncounted[0].retype).toContain(command);
  const typed = say('alice', command.replace('VALUE', '3'));
  expect(verdict(asked, [typed], { requests }).decision.fields).toEqual({ size: 3 });
});
