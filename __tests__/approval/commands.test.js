import { parseCommands, slug } from '../../src/approval/commands.js';

test.each([
  '> /approve review',
  '> quoted\n/approve review',
  '```\n/approve review\n```',
  '~~~\n/approve review',
  '    /approve review',
  '\t/approve review',
  '<!--\n\n/approve review\n\n-->',
  'text <!--\n/approve review\n-->',
  'a `span\n/approve review\n` of code',
  '<pre>\n/approve review\n</pre>',
  '<blockquote>\n\n/approve review\n\n</blockquote>',
  '[link](x "title\n/approve review\n")',
  '- /approve review',
  'please /approve review',
  '/approved review',
  '&#xE000;1&#xE000; <!--\n/approve review\n-->',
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
])('%j holds one', (body) => {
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
