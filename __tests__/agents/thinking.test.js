import { parseOutput, readAnswer } from '../../src/runners/agent/reply.js';

const answerIn = (text) => readAnswer({ text, content: [{ type: 'text', text }] });
const draft = '```json\n{"risk":"low"}\n```';

test.each([
  `<think>\n${draft}\n</think>\n\nhigh`,
  '\n<think>low</think>high',
  '<think>\n\n</think>\n\nhigh',
  '<thinking>low</thinking> high',
  '<think>low</think>\n<think>or not</think>\nhigh',
  '<think>I end with </think> or `</think>`: low\n</think>\nhigh',
  '<think>low, or not </think>high',
  `Perhaps\n${draft}\n</think>\n\nhigh`,
  'Perhaps low.</think>high',
  'So I would say low </think>\n\nhigh',
  'The <think> tag is open.\n</think>\nhigh',
])('thinking is dropped from %j', (text) => {
  expect(answerIn(text)).toBe('high');
});

test.each([
  'Well.\n<think>low</think>\nhigh',
  'Well.\n<think>Perhaps low.\n</think>\nhigh',
  '<think>hm</think>Well.\n<think>\nlow\n</think>\nhigh',
  'hm\n</think>\nWell.\n<think>\nlow\n</think>\nhigh\n<think>\nor low',
])('every block is dropped from %j, and the text around them stays', (text) => {
  expect(answerIn(text).trimEnd()).toBe('Well.\nhigh');
});

test.each([
  ['```json\n"low"\n</think>\n\n', '```json\n"high"\n```'],
  ['It is `low, hm.</think>', 'It is `high`'],
])('code that the thinking %j leaves open does not hide its end', (thinking, answer) => {
  expect(answerIn(thinking + answer)).toBe(answer);
});

test('thinking is dropped from the middle, and a later mention stays', () => {
  expect(answerIn('Well.\n<think>\nlow\n</think>\nhigh')).toBe('Well.\nhigh');
  expect(answerIn('<think>hm</think>It ends with:\n</think>\nThat is all.')).toBe(
    'It ends with:\n</think>\nThat is all.',
  );
});

test.each([
  'Strip the </think> tag first.',
  'Models write <think> first.',
  'It wrote <think>low</think> and stopped.',
  'Split at `</think>`, or at "</think>".',
  'For example:\n```\n<think>\nlow\n</think>\n```\nis thinking.',
  '{"note":"a.</think>b"}',
  '  indented\n',
])('%j is kept whole', (text) => {
  expect(answerIn(text)).toBe(text);
});

test.each([`<think>\n${draft}`, '<think>low</think>\n', 'low\n</think>'])('%j has no answer', (text) => {
  expect(() => answerIn(text)).toThrow('only thinking');
});

test.each(['</think> high', '{"risk":"high"}', '["high"]', '{risk: high}', "{'risk': 'high'}", "['high']"])(
  'a fenced block is not taken beside %s',
  (rest) => {
    const answer = answerIn(`${draft}\nor rather ${rest}`);
    expect(parseOutput(answer, { type: 'object' }, { quote: String })).not.toHaveProperty('value');
  },
);

const fenced = (json) => `\`\`\`json\n${json}\n\`\`\``;

test.each([
  ['["a"]', '[]'],
  ['[1, 2]', '[1]'],
  ['true', 'false'],
  ['"low"', 'high'],
])('the draft %s is not taken before %s', (first, last) => {
  const answer = `${fenced(first)}\nOn reflection: ${last}`;
  expect(parseOutput(answer, {}, { quote: String })).not.toHaveProperty('value');
});

test.each([
  [
    `${draft}\nIt passes \${{ github.head_ref }} and \${TAG:-latest} and os.environ["HOME"] on [2 lines](x) [1].`,
    { risk: 'low' },
  ],
  [`It is safe:\n${fenced('true')}\n`, true],
])('the block in %j is the answer', (answer, value) => {
  expect(parseOutput(answer, {}, { quote: String })).toEqual({ value });
});
