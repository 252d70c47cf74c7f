import { inspect } from 'node:util';
import fc from 'fast-check';
import { LONGEST_FORMAT } from '../../src/secrets/detection.js';
import { Redactor } from '../../src/secrets/redactor.js';

function knowing(...secrets) {
  const redactor = new Redactor();
  for (const secret of secrets) redactor.add(secret);
  return redactor;
}

test('covers overlapping secrets wholly', () => {
  expect(knowing('abcdef', 'defghi', 'xyxy').text('<abcdefghi> <xyxyxy>')).toBe('<***> <***>');
});

test('finds a secret in its encodings', () => {
  const secret = 'p@ss "word"/100%';
  const redactor = knowing(secret);
  expect(redactor.text(JSON.stringify(secret))).toBe('"***"');
  expect(redactor.text(encodeURIComponent(secret))).toBe('***');
  expect(redactor.text(btoa(secret))).toBe('***');
  for (const user of ['a:', 'ab:', 'abc:']) {
    expect(redactor.text(btoa(`${user}${secret}\n`))).toMatch(/^.{2,6}\*{3}.{0,5}$/);
  }
});

test('finds a secret as console.log shows it in an object', () => {
  const password = 'Zq8"kk\\Lm29';
  expect(knowing(password).text(inspect({ password }))).toBe("{ password: '***' }");
});

test('takes each line of a secret, but not its lone brackets', () => {
  const heard = [];
  const redactor = new Redactor((line) => heard.push(line));
  redactor.add('{\r\n  first-line\r\n  second-line\r\n}');
  expect(redactor.text('{ second-line }')).toBe('{ *** }');
  expect(heard).toEqual(['first-line', 'second-line']);
});

test('redacts the strings, keys and numbers of JSON, and ignores short leaves', () => {
  const redactor = knowing({ pin: 482913, on: true, count: 1, list: ['hidden', ''] });
  const value = JSON.parse('{"hidden": [482913, 1, true, "a hidden b"], "__proto__": null}');
  expect(JSON.stringify(redactor.json(value))).toBe('{"***":["***",1,true,"a *** b"],"__proto__":null}');
});

test('text that is split anywhere shows what the whole would', () => {
  const word = (minLength, maxLength) =>
    fc.string({ unit: fc.constantFrom('a', 'b'), minLength, maxLength, size: 'max' });
  const property = fc.property(
    fc.array(word(3, 6), { maxLength: 3 }),
    word(0, 60),
    word(0, 9),
    (secrets, words, end) => {
      // So much is held back that the cut falls among the words only if this follows them.
      const start = words + '.'.repeat(LONGEST_FORMAT - 10);
      const redactor = knowing(...secrets);
      const [head, rest] = redactor.split(start);
      const shown = (text) => text.replace(/\*+/g, '*');
      expect(shown(head + redactor.text(rest + end))).toBe(shown(redactor.text(start + end)));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('thousands of other secrets change nothing of what is masked or stored', () => {
  const others = Array.from({ length: 2000 }, (_, index) => `other-${index}-value`);
  const word = fc.string({ unit: fc.constantFrom('a', 'b', '"', '\n', 'é'), minLength: 2, maxLength: 9 });
  fc.assert(
    fc.property(fc.array(word, { maxLength: 5 }), fc.array(word), (secrets, words) => {
      const [alone, crowded] = [knowing(...secrets), knowing(...others.slice(0, 20), ...secrets)];
      const text = [...words, ...secrets.slice(1)].join('');
      const stored = (redactor) => redactor.secretsToStore(() => JSON.stringify(text)).sort();
      expect(crowded.text(text)).toBe(alone.text(text));
      expect(stored(crowded)).toEqual(stored(alone));
    }),
    { seed: 1, numRuns: 60 },
  );
  const redactor = knowing(...others);
  expect(redactor.text('other-1999-value other-2000-value')).toBe('*** other-2000-value');
  expect(redactor.secretsToStore(() => '"other-1500-value"')).toEqual(['other-1500-value']);
  expect(redactor.secretsToStore(() => '"other-1500-value"')).toEqual([]);
});
