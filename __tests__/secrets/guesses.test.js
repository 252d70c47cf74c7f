import { LineStream } from '../../src/logs/node-log.js';
import { LONGEST_FORMAT, guessSecrets } from '../../src/secrets/detection.js';
import { Redactor, releaseOutputs } from '../../src/secrets/redactor.js';

// Tokens are joined here, so that no scanner takes this file for a leak.
const filler = (length) => 'Ab3'.repeat(length).slice(0, length);
const githubToken = ['ghp', filler(36)].join('_');
const keyEdge = (word) => `-----${word} RSA PRIVATE ${'KEY'}-----`;
const shown = (text) => new Redactor().text(text);

test('a name suggests a secret by its words', () => {
  const isGuessed = (name) => guessSecrets(name, 'some-value').length > 0;
  const secret = `DB_PASS GH_PAT GH_PAT_2 PGPASSWORD MYSQL_PWD AZURE_CREDENTIALS SLACK_WEBHOOK_URL API_TOKEN dbPass
    TOKEN_PROD SECRET_KEY_BASE APIKEY STRIPE_KEY2 TLS_KEY_B64 SENTRY_DSN npm_config__auth GPG_PASSPHRASE`;
  const harmless = `PATH PATTERN PASSED BYPASS COMPASS COMPAT PWD OLDPWD GITHUB_PATH SSH_AUTH_SOCK GIT_ASKPASS TOKEN_FILE
    SECRET_NAME TOKEN_URL KEYBOARD GIT_AUTHOR_NAME CACHE_KEY TOKENIZER MAX_TOKENS`;
  expect(secret.split(/\s+/).filter((name) => !isGuessed(name))).toEqual([]);
  expect(harmless.split(/\s+/).filter(isGuessed)).toEqual([]);
  expect([guessSecrets('DB_PASS', 'true'), guessSecrets('DB_PASS', 'hunter2')]).toEqual([[], ['hunter2']]);
});

test.each([
  ['postgres://app:p%40ssword@db/app', ['p%40ssword', 'p@ssword']],
  ['redis://:un/esc@ped@cache:6379', ['un/esc@ped']],
  ['amqp://a:first-one@x,amqp://b:second-one@y', ['first-one', 'second-one']],
  ['jdbc:mysql://db/app?user=a&password=in-query&ssl=true', ['in-query']],
  ['https://registry:8443/@scope/name', []],
  ['docker://alpine:3.19.1-slim@sha256:abc', []],
])('the passwords in %s', (value, passwords) => {
  expect([...new Set(guessSecrets('ADDRESS', value))]).toEqual(passwords);
});

test.each([
  githubToken,
  ['github', 'pat', filler(22), filler(59)].join('_'),
  ['glpat', filler(20)].join('-'),
  ['npm', filler(36)].join('_'),
  ['AKIA', 'B2'.repeat(8)].join(''),
  ['xoxb', '1234567890', filler(24)].join('-'),
  ['sk', 'live', filler(24)].join('_'),
  ['sk', 'ant', 'api03', filler(90)].join('-'),
  [`eyJ${filler(20)}`, `eyJ${filler(40)}`, filler(43)].join('.'),
])('a token is hidden by its format (%#)', (token) => {
  expect(shown(`a="${token}" b`)).toBe('a="***" b');
});

test('only the secret part of a URL is hidden, and ordinary text is left alone', () => {
  expect(shown('postgres://app:p@w@db/app')).toBe('postgres://app:***@db/app');
  expect(shown(`https://hooks.slack.com/services/${filler(40)}`)).toBe(
    'https://hooks.slack.com/services/***',
  );
  const ordinary = `${'0a'.repeat(20)} npm_config_cache task-admin-${filler(40)} ssh://git@host:22/a
    docker://alpine:3@sha256:abc ["http://host:80","a@b"] ${keyEdge('BEGIN')} is not a key`;
  expect(shown(ordinary)).toBe(ordinary);
});

test('a private key is hidden whole, in JSON, and when it comes a line at a time', () => {
  const lines = [keyEdge('BEGIN'), filler(64), `x${filler(63)}`, 'Zm9v==', keyEdge('END'), filler(20)];
  const hidden = [lines[0], '***', '***', '***', ...lines.slice(4)].join('\n');
  expect(shown(lines.join('\n'))).toBe(hidden);
  expect(shown(JSON.stringify(lines.join('\n')))).toBe(JSON.stringify(hidden));
  const printed = [];
  const stream = new LineStream(new Redactor(), (text) => printed.push(text.trim()));
  for (const line of lines) stream.write(Buffer.from(`${line}\n`));
  expect(printed).toEqual([lines[0], '***', '***', ...lines.slice(3)]);
});

test('an endless word does not overflow the search', () => {
  expect(shown(`eyJ${'a'.repeat(8_000_000)} ${githubToken}`).slice(-5)).toBe('a ***');
});

test('a long line may be cut anywhere in a format', () => {
  const redactor = new Redactor();
  for (let after = LONGEST_FORMAT - 80; after <= LONGEST_FORMAT; after++) {
    const padding = ' '.repeat(after);
    const [head, rest] = redactor.split(`${githubToken} ftp://me:hunter2@host${padding}`);
    expect(head + redactor.text(rest)).toBe(`*** ftp://me:***@host${padding}`);
  }
});

test('outputs keep guesses, and lose by name what holds a declared secret', () => {
  const registered = [];
  const redactor = new Redactor((secret) => registered.push(secret));
  redactor.addGuess('storefront');
  redactor.addField('inputs.image');
  redactor.add('declared');
  const open = { image: 'acme/storefront', token: githubToken };
  const outputs = { a: { ...open, deep: [{ text: 'is declared' }] }, b: 'declared' };
  expect(releaseOutputs(outputs, true, redactor)).toEqual({ kept: { a: open }, withheld: ['a.deep', 'b'] });
  expect(releaseOutputs(outputs, false, redactor)).toEqual({ kept: {}, withheld: ['a', 'b'] });
  expect(registered).toEqual(['declared']);
});

test('a stored guess is stored again once it is declared', () => {
  const redactor = new Redactor();
  redactor.addStored({ secret: 'storefront', guessed: true });
  expect(redactor.secretsToStore(() => '"storefront"')).toEqual([]);
  redactor.add('storefront');
  expect([redactor.secretsToStore(() => ''), redactor.isGuess('storefront')]).toEqual([
    ['storefront'],
    false,
  ]);
});
