import { parseCommands, slug } from '../../src/approval/commands.js';

test.each([
  '> /approve review',
  '```\n/approve review\n```',
  '~~~\n/approve review',
  '<!--\n\n/approve review\n\n-->',
  'text <!--\n/approve review\n-->',
  'a `span\n/approve review\n` of code',
  '<pre>\n/approve review\n</pre>',
  '<blockquote>\n\n/approve review\n\n</blockquote>',
  '[link](x "title\n/approve review\n")',
  '&#xE000;1&#xE000; <!--\n/approve review\n-->',
  'you can write `/approve review` when ready',
  'Write /reject review if it is wrong',
  'To stop it, use: /abort',
  'Does `/reject` need a reason?',
  'I will /approve review tomorrow',
  'src/approve',
  './reject review',
  '/approve/index.ts',
  '/approve.sh review',
  '/approve-all',
  'https://example.com/reject',
  'approve / reject',
  '> /reject review',
  '> > `/reject review`',
  '<!-- /reject review -->',
  'It said:\n```\n/reject review\n```',
  '- It said:\n  ```\n  /reject review\n  ```',
])('%j holds no command', (body) => {
  expect(parseCommands(body)).toEqual([]);
});

test.each([
  '/APPROVE Review',
  '\uFEFF/approve review\r\n',
  '> quoted\r\n\r\n/approve review',
  '```\ncode\n```\n/approve review',
  '<!-- note -->\n/approve review <!-- note -->',
  'Looks right.\n/approve review.\n---',
  '/approve review!!',
  '/approve: review',
  '\u200B/approve\u00A0review\u200B\u00A0\r\n',
  '/approve review\n\nSent from my iPhone',
  'From: v1\nTo: v2\n\n/approve review',
  '@bob, your comment is right.\n/approve review',
  'Fine.\n\n---\n\n/approve review',
  '> To approve, comment:\n\n/approve review',
  'On 2 Jan 2027, Bob <\nbob@example.com> wrote:\n\n> /reject review\n\n/approve review',
])('%j holds one', (body) => {
  expect(parseCommands(body).filter(({ nearMiss, withdraws }) => nearMiss || withdraws)).toEqual([]);
  expect(parseCommands(body)).toMatchObject([{ verb: 'approve', target: 'review', reason: null }]);
});

test('reads each command of a comment, with its commit, fields and reason', () => {
  const body = `/approve eu/a 1A2B3C4 x=1 y="a \\"b\\"" z='c d' Looks good\n/reject b x=1 is wrong\n/abort\n/approve x=`;
  const fields = Object.entries({ x: '1', y: 'a "b"', z: 'c d' });
  expect(parseCommands(body)).toEqual([
    { verb: 'approve', line: 1, target: 'eu/a', commit: '1a2b3c4', fields, reason: 'Looks good' },
    { verb: 'reject', line: 2, target: 'b', fields: [], reason: 'x=1 is wrong' },
    { verb: 'abort', line: 3, fields: [], reason: null },
    { verb: 'approve', line: 4, fields: [['x', '']], reason: null },
  ]);
});

test('a slug is one word', () => {
  expect(['Deploy (eu/west, 20.1)', 'c++', '🚀'].map(slug)).toEqual(['deploy-eu-west-20.1', 'c++', 'run']);
});

test.each([
  ['`/approve review`', /as code/],
  ['`/approve review`.', /as code/],
  ['```/approve review```', /as code/],
  ['@graphgate /approve review', /start its line/],
  ['@github-actions[bot], `/approve review`', /start its line/],
  ['- /approve review', /start its line/],
  ['1. /approve review', /start its line/],
  ['**/approve review**', /start its line/],
  ['"/approve review"', /start its line/],
  ['LGTM /approve review', /start its line/],
  ['please /approve review', /start its line/],
  ['The plan is fine. /approve review', /start its line/],
  ['/approved review', /spelled "\/approve"/],
  ['/aprove review', /spelled/],
  ['/approve:review', /spelled/],
  ['\\approve review', /ordinary slash/],
  ['／approve review', /ordinary slash/],
  ['/ approve review', /ordinary slash/],
  ['    /approve review', /indented/],
  ['\t/approve review', /indented/],
  ['> quoted\n/approve review', /below a quote/],
  ['/approve review?', /question/],
  ['/approve review ?', /question/],
  ['/approve review? Not sure', /question/],
  ['/approve review or wait?', /question/],
  ['Hello\n-- \nBob\n/approve review', /signature/],
  ['Bob wrote:\n/approve review', /copy/],
])('%j is a near miss', (body, why) => {
  expect(parseCommands(body)).toMatchObject([
    { verb: 'approve', target: 'review', nearMiss: expect.stringMatching(why) },
  ]);
});

test.each(['/rejected review', 'I have to /reject review', '```\n/reject review\n```', '/reject review?'])(
  '%j is a rejection that gets a reply',
  (body) => {
    expect(parseCommands(body)).toMatchObject([
      { verb: 'reject', target: 'review', nearMiss: expect.any(String) },
    ]);
  },
);

test('a near miss keeps its commit and fields', () => {
  expect(parseCommands('`/approve eu/my_gate 1a2b3c4 x="a b"` thanks')).toMatchObject([
    { target: 'eu/my_gate', commit: '1a2b3c4', fields: [['x', 'a b']], reason: 'thanks' },
  ]);
});

test.each([
  ['/reject.', undefined, null],
  ['/reject!', undefined, null],
  ['/reject: too risky', undefined, 'too risky'],
  ['/reject - too risky', undefined, 'too risky'],
  ['/reject review: why now?', 'review', 'why now?'],
  ['/approve dns db', 'dns', 'db'],
  ['/approve review cancellation works 👩‍💻', 'review', 'cancellation works 👩‍💻'],
])('%j counts as written', (body, target, reason) => {
  expect(parseCommands(body)).toEqual([{ verb: body.match(/\w+/)[0], line: 1, target, fields: [], reason }]);
});

test.each([
  ['/approve cancel', 'cancel'],
  ['/approve review cancel', 'review'],
  ['/approve review 1a2b3c4 Cancel.', 'review'],
  ['/approve review x=1 cancel, I misread it', 'review'],
  ['/approve review (cancelled)', 'review'],
  ['/approve dns db cancel', 'dns'],
])('%j withdraws', (body, target) => {
  expect(parseCommands(body)).toMatchObject([{ verb: 'approve', target, withdraws: true }]);
});

describe.each([
  '-----Original Message-----',
  '-------- Ursprüngliche Nachricht --------',
  '________________________________',
  '*From:* Bob\n*Sent:* Saturday\n*To:* acme/app',
  'De : Bob\nEnvoyé : samedi',
  'On Sat, Jan 2, 2027 at 9:00 AM Bob ***@***.***>\nwrote:',
  'Am 02.01.2027 um 09:00 schrieb Bob <\nbob@example.com>:',
  'Le 2 janv. 2027 à 09:00, Bob a\nécrit\u00A0:',
  'El 2 ene 2027, Bob escribió:',
  '在 2027年1月2日，Bob 写道：',
  'сб, 2 янв. 2027 г. в 09:00, Bob <bob@example.com>:',
  'Bob left a comment (acme/app#1)',
  '—\nReply to this email directly, view it on GitHub, or unsubscribe.',
])('below %j', (header) => {
  test('an approval is ignored, and what was typed above counts', () => {
    expect(parseCommands(`/reject dns\n\n${header}\n\n/approve review`)).toEqual([
      { verb: 'reject', line: 1, target: 'dns', fields: [], reason: null },
    ]);
  });

  test('a rejection gets a reply', () => {
    expect(parseCommands(`${header}\n\n/reject review`)).toMatchObject([
      { nearMiss: expect.stringMatching(/copy/) },
    ]);
  });
});

test.each(['/approve review', '/reject review'])(
  'a copy of our reply that suggests %s holds nothing',
  (command) => {
    const reply = `@alice, your comment does not count.\n\nIt names no gate.\n\n${command}\n\n${command}-2`;
    expect(parseCommands(`please wait\n\n${reply}`)).toEqual([]);
  },
);

test.each([
  ' ',
  '.',
  '?',
  '`',
  '*',
  '@a',
  '<!--',
  '/approve ',
  '/reject\n',
  'x on at ',
  'From: a\n',
  'a / b',
  '> ',
])('a comment of the greatest length, full of %j, is read', (filler) => {
  const long = filler.repeat(21_000 / filler.length);
  const [first] = parseCommands(`/abort now\n\n${long}x\n/approve a${long}x\n${long}/reject ${'x'}`);
  expect(first).toEqual({ verb: 'abort', line: 1, target: 'now', fields: [], reason: null });
});

test('a rejection below a copy of our reply gets a reply', () => {
  const body = '@alice, your comment is noted.\n\nWhy.\n\n/approve review\n\n/reject review';
  expect(parseCommands(body)).toMatchObject([{ verb: 'reject', nearMiss: expect.any(String) }]);
});
