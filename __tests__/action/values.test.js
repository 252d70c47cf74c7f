import { parseGraphInputs } from '../../src/action/settings.js';
import { fitOutputs } from '../../src/action/step.js';
import { UserError } from '../../src/base/errors.js';

const declared = new Map([
  ['text', { type: 'string' }],
  ['count', { type: 'number' }],
]);

test.each([
  ['', {}],
  ['# none\n', {}],
  ['text: 1.10', { text: '1.10' }],
  ['text: 012e3', { text: '012e3' }],
  ['text: True', { text: 'True' }],
  ['text:', {}],
  ['text: null\ncount: ~', {}],
  ['text: ""', { text: '' }],
  ['text: "null"', { text: 'null' }],
  ['txet:', { txet: null }],
  ['list: [3.9, 3.10, 007, 1234567890123456789]', { list: [3.9, '3.10', '007', '1234567890123456789'] }],
  ['text: "a\\nb"', { text: 'a\nb' }],
  ['\uFEFFtext: |\r\n  a\r\n  b\r\ncount: 2\r\n', { text: 'a\nb\n', count: 2 }],
  ['count: &n 1.10\ntext: *n', { count: 1.1, text: '1.10' }],
  ['{\n\t"text": 1.10,\n\t"count": 3\n}', { text: '1.10', count: 3 }],
  ['{"text": null}', {}],
  ['__proto__: 1', JSON.parse('{"__proto__": 1}')],
])('inputs %j', (text, expected) => {
  expect(parseGraphInputs(text, declared)).toEqual(expected);
});

test.each([
  ['text: a\ntext: b', /line 2, column 1/],
  ['{"text": ', /not valid YAML or JSON/],
  ['text: !urgent', /not valid YAML or JSON/],
  ['text=a', /must be a map/],
  ['text: *nowhere', /cannot be read/],
  ['list: &self [*self]', /cannot be read/],
])('inputs %j are refused', (text, message) => {
  expect(() => parseGraphInputs(text, declared)).toThrow(UserError);
  expect(() => parseGraphInputs(text, declared)).toThrow(message);
});

test("a big value is left out without the node's small ones", () => {
  const outputs = { build: { plan: 'x'.repeat(600_000), version: '1' }, list: ['y'.repeat(500_000)], n: 1 };
  const { json, leftOut } = fitOutputs(outputs, true);
  expect(JSON.parse(json)).toEqual({ build: { version: '1' }, n: 1 });
  expect(leftOut).toEqual(['build.plan', 'list']);
});

test('many small outputs are cut until they fit', () => {
  const entries = Array.from({ length: 20_000 }, (_, index) => [`${'node'.repeat(8)}${index}`, { a: '1' }]);
  expect(fitOutputs(Object.fromEntries(entries), true).json.length * 2).toBeLessThan(1_000_000);
});
