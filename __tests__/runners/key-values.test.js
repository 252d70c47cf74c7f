import { parseKeyValues } from '../../src/runners/attempt-files.js';

test('reads pairs and blocks, with either line end', () => {
  const text = 'a=1\r\na=x=y<<z\n\nb<<E=F\r\none\r\n\r\nc=2\r\nE=F\r\nempty<<E\nE\n__proto__=p';
  expect(Object.entries(parseKeyValues(text, 'F'))).toEqual([
    ['a', 'x=y<<z'],
    ['b', 'one\n\nc=2'],
    ['empty', ''],
    ['__proto__', 'p'],
  ]);
});

test.each([
  ['a=1\nstray', /line 2 of \$F is not name=value/],
  ['=1', /no name/],
  ['a<<', /no delimiter/],
  ['a<<EOF\ntext', /delimiter "EOF"/],
])('names what is wrong with %j', (text, message) => {
  expect(() => parseKeyValues(text, 'F')).toThrow(message);
});
