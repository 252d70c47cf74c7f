// How secrets are recognised: the encodings in which a known secret may appear, the formats that give a credential
// away in any text, and the variable names that suggest a secret which nobody declared.
import { inspect } from 'node:util';

/** Shorter encoded text would match by chance. */
const SHORTEST_ENCODED = 6;
/** Where the `base64` program wraps its lines. */
const BASE64_LINE = /.{1,76}/g;

/** Splits a secret into lines. A lone bracket of a JSON key file is dropped, since masking it would ruin the log. */
export function splitSecret(secret: string): string[] {
  const lines = secret.split(/[\r\n]+/).map((line) => line.trim());
  if (lines.filter(Boolean).length === 1) return lines.filter(Boolean);
  return lines.filter((line) => line.length > 3 || /[\p{L}\p{N}]/u.test(line));
}

/** Lists the ways in which a secret may appear in a log: whole, line by line, and encoded. */
export function listEncodings(secret: string): string[] {
  return [
    ...new Set([secret, ...splitSecret(secret), ...encodeSecret(secret), ...encodeSecret(secret.trim())]),
  ];
}

function encodeSecret(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // Through bytes, since encodeURIComponent throws on half a surrogate pair.
  const inUrl = encodeURIComponent(bytes.toString());
  return [
    JSON.stringify(secret).slice(1, -1),
    // As console.log shows it inside an object.
    inspect(secret, { maxStringLength: null, breakLength: Infinity }).slice(1, -1),
    inUrl,
    inUrl.replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`),
    new URLSearchParams({ s: secret }).toString().slice('s='.length),
    // As @actions/core writes it in an annotation.
    secret.replace(/[%\r\n]/g, encodeURIComponent),
    // As JSON.parse quotes the start of what it could not read.
    `${secret.slice(0, 10)}"...`,
    ...encodeBase64(bytes).filter((form) => form.length >= SHORTEST_ENCODED),
  ];
}

function encodeBase64(bytes: Buffer): string[] {
  // Inside longer text, such as user:password, it can start at any of three offsets.
  const embedded = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const wrapped = embedded[0]?.match(BASE64_LINE) ?? [];
  return [bytes.toString('base64'), bytes.toString('base64url'), ...embedded, ...wrapped];
}

/** A part of a text to hide. `context` is where the text that gives it away begins, if that is earlier. */
export type Span = [start: number, end: number, context?: number];

/** How much text may be needed to recognise a format. */
export const LONGEST_FORMAT = 8192;

/** Each token begins with its issuer's prefix. Every repeat is bounded, which keeps a search linear and within the stack. */
const TOKENS = {
  github: /gh[pousr]_[A-Za-z\d]{36,4096}|github_pat_\w{40,4096}/,
  gitlab: /gl(?:pat|ptt|dt|rt|cbt|oas)-[\w-]{20,4096}(?:\.[a-z\d.]{9,12})?/,
  npm: /npm_[A-Za-z\d]{36,4096}/,
  pypi: /pypi-AgE[\w-]{50,4096}/,
  rubyGems: /rubygems_[a-f\d]{48}/,
  dockerHub: /dckr_[po]at_[\w-]{27,4096}/,
  aws: /A[KS]IA[A-Z\d]{16}\b/,
  google: /AIza[\w-]{35}|ya29\.[\w.-]{40,4096}|GOCSPX-[\w-]{28}/,
  digitalOcean: /do[por]_v1_[a-f\d]{64}/,
  vault: /hv[sbr]\.[\w-]{24,4096}/,
  slack: /xox[abeprs]-\d[A-Za-z\d-]{20,4096}|xapp-\d-[A-Za-z\d-]{20,4096}/,
  stripe: /[sr]k_(?:live|test)_[A-Za-z\d]{24,4096}|whsec_[A-Za-z\d]{32,4096}/,
  sendGrid: /SG\.[\w-]{22}\.[\w-]{43}/,
  openAi: /\bsk-(?:proj|svcacct|admin)-[\w-]{40,4096}|sk-[A-Za-z\d]{20}T3BlbkFJ[A-Za-z\d]{20}/,
  anthropic: /sk-ant-[a-z]{3,5}\d\d-[\w-]{40,4096}/,
  huggingFace: /\bhf_[A-Za-z]{34}\b/,
  age: /AGE-SECRET-KEY-1[A-Z\d]{58}/,
  jsonWebToken: /\beyJ(?<!-eyJ)[\w-]{10,4096}\.eyJ[\w-]{10,4096}\.[\w-]{10,4096}/,
};
const TOKEN = new RegExp(
  Object.values(TOKENS)
    .map(({ source }) => source)
    .join('|'),
  'g',
);

/** The group is the secret part of a URL: a password, or the path of a webhook. */
const URL_SECRET =
  /:\/\/(?:[^\s:/"<>]{0,256}:([^\s/"<>?#]{1,1024})(?=@(?!sha\d+:))|(?:hooks\.slack\.com\/(?:services|workflows|triggers)|discord(?:app)?\.com\/api\/webhooks)\/([\w/-]{20,4096}))/g;

const KEY_START = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----/g;
/** A line of a key after its line break, which JSON may have escaped. Only the last lines may be short. */
const KEY_LINE =
  /(?:\s|\\[nr]){0,80}(?:(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]{0,200}|([A-Za-z\d+/=]{16,4096}|[A-Za-z\d+/=]{1,15}(?=(?:\s|\\[nr]){0,80}(?:-----END|=|$))))/y;

/** The lines of private keys. `startsInside` and `endsInside` carry a key from one text to the next. */
export function findKeyLines(text: string, startsInside = false): { spans: Span[]; endsInside: boolean } {
  const spans: Span[] = [];
  let end: number | undefined;
  const readKey = (context: number, from: number) => {
    KEY_LINE.lastIndex = end = from;
    for (let line = KEY_LINE.exec(text); line; line = KEY_LINE.exec(text)) {
      end = KEY_LINE.lastIndex;
      if (line[1]) spans.push([end - line[1].length, end, context]);
    }
  };
  if (startsInside) readKey(0, 0);
  if (text.includes('PRIVATE KEY')) {
    for (const { 0: header, index } of text.matchAll(KEY_START)) {
      if (index >= (end ?? 0)) readKey(index, index + header.length);
    }
  }
  return { spans, endsInside: end !== undefined && text.slice(end).trim() === '' };
}

/** Tokens, secrets in URLs and private keys, in no set order. */
export function findFormats(text: string): Span[] {
  const { spans } = findKeyLines(text);
  for (let token = TOKEN.exec(text); token; token = TOKEN.exec(text))
    spans.push([token.index, TOKEN.lastIndex]);
  for (let url = URL_SECRET.exec(text); url; url = URL_SECRET.exec(text)) {
    const end = URL_SECRET.lastIndex;
    spans.push([end - (url[1] ?? url[2] ?? '').length, end, url.index]);
  }
  return spans;
}

/** A shorter value would match ordinary text by chance. */
const SHORTEST_GUESS = 8;
const SHORTEST_PASSWORD = 6;

/** Matches any of these as a whole word of a name such as `DB_PASS`. */
const anyWord = (words: string) => new RegExp(`(?:^|_)(?:${words})(?:_|$)`);

const PASSWORD_NAME = anyWord('[A-Z]*PASS(?:WORD|WD|PHRASE)S?|(?:DB|PG|SSH|KEY|STORE)?PASS|(?<=_)(?:PWD|PW)');
const SECRET_NAME = anyWord(
  [
    '[A-Z]*(?:TOKEN|SECRETS?)|PAT|CREDENTIALS?|CREDS|WEBHOOKS?|DSN|CONNECTION_?STRING',
    '(?:API|ACCESS|PRIVATE|SSH|DEPLOY|SIGNING|ENCRYPTION|MASTER|LICENSE)_?KEYS?',
    '(?:[A-Z]*KEY|AUTH|AUTHORIZATION|COOKIE)(?:_(?:BASE64|B64|JSON|PEM))?$',
  ].join('|'),
);
/** Such a variable describes a secret or says where it is kept, or is another kind of key. */
const HARMLESS_NAME =
  /_(?:FILE|PATH|DIR|NAME|ID|ARN|USER|USERNAME|HOST|REGION|TYPE|MODE|STORE|HELPER|ENDPOINT)$|(?:^|_)(?:TOKEN_(?:REQUEST_)?UR[LI]|(?:PUBLIC|CACHE|SORT|PARTITION|IDEMPOTENCY)_KEY)$/;

/** People do not always escape a password, so it runs to the last `@`. Digits before a path are a port. */
const URL_PASSWORD = /:\/\/[^\s:/]{0,256}:(?!\d+[/?#,])((?:(?!:\/\/)\S){1,1024})@(?!sha\d+:)/g;
/** As in a JDBC URL, a signed URL or a connection string. */
const PARAMETER =
  /[?&;](?:password|pwd|sig|(?:access_|private_)?token|(?:client_)?secret|api_?key)=([^\s&;"']{1,4096})/gi;

/** `dbPass2` and `db-pass` both become `DB_PASS`. */
function normalizeName(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toUpperCase()
    .replace(/[^A-Z\d]+/g, '_')
    .replace(/(?<!\d|BASE|_B)_?\d+$/, '');
}

function isSecretByName(name: string, value: string): boolean {
  const words = normalizeName(name);
  if (HARMLESS_NAME.test(words)) return false;
  return PASSWORD_NAME.test(words) || (value.length >= SHORTEST_GUESS && SECRET_NAME.test(words));
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

/** Finds a variable's likely secrets: its whole value if the name suggests one, and the passwords in its URLs. */
export function guessSecrets(name: string, value: string): string[] {
  if (value.length < SHORTEST_PASSWORD) return [];
  const passwords = [...value.matchAll(URL_PASSWORD), ...value.matchAll(PARAMETER)]
    .flatMap(([, password = '']) => [password, decoded(password)])
    .filter((password) => password.length >= SHORTEST_PASSWORD);
  return isSecretByName(name, value) ? [value, ...passwords] : passwords;
}
