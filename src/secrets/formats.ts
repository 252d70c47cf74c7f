// Credentials that can be told by their shape, in any text.

/** A part of a text to hide. `context` is where the text that gives it away begins, if that is earlier. */
export type Span = [start: number, end: number, context?: number];

/** How much text may be needed to recognise a format. */
export const LONGEST_FORMAT = 8192;

/** Each begins with its issuer's prefix. Every repeat is bounded, which keeps a search linear and within the stack. */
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
