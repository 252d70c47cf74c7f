// Which variables probably hold a secret, although nobody declared one.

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
function wordsOf(name: string): string {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toUpperCase()
    .replace(/[^A-Z\d]+/g, '_')
    .replace(/(?<!\d|BASE|_B)_?\d+$/, '');
}

function isSecretByName(name: string, value: string): boolean {
  const words = wordsOf(name);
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

/** The whole value if its name suggests a secret, and the passwords of the URLs in it. */
export function guessesIn(name: string, value: string): string[] {
  if (value.length < SHORTEST_PASSWORD) return [];
  const passwords = [...value.matchAll(URL_PASSWORD), ...value.matchAll(PARAMETER)]
    .flatMap(([, password = '']) => [password, decoded(password)])
    .filter((password) => password.length >= SHORTEST_PASSWORD);
  return isSecretByName(name, value) ? [value, ...passwords] : passwords;
}
