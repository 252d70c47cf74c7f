// The shapes in which a secret tends to turn up in a log.

/** Shorter encoded text would match by chance. */
const SHORTEST_ENCODED = 6;
/** Where the `base64` program wraps its lines. */
const BASE64_LINE = /.{1,76}/g;

/** Each line of a secret. A lone bracket of a JSON key file tells nothing, and would shred the log. */
export function linesOf(secret: string): string[] {
  const lines = secret.split(/[\r\n]+/).map((line) => line.trim());
  if (lines.filter(Boolean).length === 1) return lines.filter(Boolean);
  return lines.filter((line) => line.length > 3 || /[\p{L}\p{N}]/u.test(line));
}

export function formsOf(secret: string): string[] {
  return [...new Set([secret, ...linesOf(secret), ...encodingsOf(secret), ...encodingsOf(secret.trim())])];
}

function encodingsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  // Through bytes, since encodeURIComponent throws on half a surrogate pair.
  const inUrl = encodeURIComponent(bytes.toString());
  return [
    JSON.stringify(secret).slice(1, -1),
    inUrl,
    inUrl.replace(/[!'()*]/g, (sign) => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`),
    new URLSearchParams({ s: secret }).toString().slice('s='.length),
    // As @actions/core writes it in an annotation.
    secret.replace(/[%\r\n]/g, encodeURIComponent),
    // As JSON.parse quotes the start of what it could not read.
    `${secret.slice(0, 10)}"...`,
    ...base64FormsOf(bytes).filter((form) => form.length >= SHORTEST_ENCODED),
  ];
}

function base64FormsOf(bytes: Buffer): string[] {
  // Inside longer text, such as user:password, it can start at any of three offsets.
  const embedded = [0, 1, 2].map((offset) =>
    Buffer.concat([Buffer.alloc(offset), bytes])
      .toString('base64')
      .slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3)),
  );
  const wrapped = embedded[0]?.match(BASE64_LINE) ?? [];
  return [bytes.toString('base64'), bytes.toString('base64url'), ...embedded, ...wrapped];
}
