import { doubtTerms } from '../../src/approval/model.js';
import { request, say, settled, verdict } from './threads.js';

const doubt = (rest) => request({ ...doubtTerms, gate: 'deploy[2]', gates: ['deploy[2]'], ...rest });

test.each(['retry', 'assume-done'])('/%s from a writer resolves it, even their own run', (action) => {
  const result = verdict(doubt(), [say('author', `/${action} Deploy[2]`)]);
  expect(result).toMatchObject({ status: 'resolved', action, by: ['author'] });
});

test.each([
  ['not-eligible', say('stranger', '/retry deploy[2]')],
  ['edited', say('alice', '/retry deploy[2]', 200, { edited: true })],
  ['before-request', say('alice', '/retry deploy[2]', 50)],
  ['ambiguous', say('alice', '/retry')],
  ['unknown-gate', say('alice', '/retry deploy[1]')],
])('%s does not count', (cause, comment) => {
  expect(verdict(doubt(), [comment])).toMatchObject({ status: 'waiting', uncounted: [{ cause }] });
});

test('a command is used once', () => {
  const written = [say('alice', '/retry deploy[2]')];
  const requests = [settled(doubt(), verdict(doubt(), written), 200)];
  expect(verdict(doubt({ round: 2, at: 199 }), written, { requests }).status).toBe('waiting');
});

test('when people disagree the effect is not repeated', () => {
  const written = [say('alice', '/assume-done deploy[2]'), say('bob', '/retry deploy[2]', 210)];
  expect(verdict(doubt(), written)).toMatchObject({ action: 'assume-done', by: ['alice'] });
});

test("gates and doubts ignore each other's commands", () => {
  const requests = [doubt(), request()];
  const idle = { status: 'waiting', uncounted: [] };
  expect(verdict(request(), [say('alice', '/retry review')], { requests })).toMatchObject(idle);
  expect(verdict(doubt(), [say('alice', '/approve deploy[2]')], { requests })).toMatchObject(idle);
  expect(verdict(request(), [say('alice', '/approve')], { requests }).status).toBe('approved');
});
