const OPEN = '${{';
const CLOSE = '}}';

export interface Placeholder {
  /** With its braces. */
  written: string;
  /** What stands between the braces. */
  source: string;
  closed: boolean;
}

/** The plain text and the `${{ }}` of a string, in order. No piece is empty. */
export function splitTemplate(text: string): (string | Placeholder)[] {
  const pieces: (string | Placeholder)[] = [];
  let done = 0;
  for (let start = text.indexOf(OPEN); start >= 0; start = text.indexOf(OPEN, done)) {
    if (start > done) pieces.push(text.slice(done, start));
    const end = closingBraces(text, start + OPEN.length);
    done = end + CLOSE.length;
    const source = text.slice(start + OPEN.length, end);
    pieces.push({ written: text.slice(start, done), source, closed: end < text.length });
  }
  if (done < text.length) pieces.push(text.slice(done));
  return pieces;
}

/** Where the first `}}` outside a string literal is, or else the length of the text. */
function closingBraces(text: string, from: number): number {
  let quote: string | undefined;
  for (let at = from; at < text.length; at++) {
    const character = text[at];
    if (quote === '"' && character === '\\') at++;
    else if (quote) quote = character === quote ? undefined : quote;
    else if (character === "'" || character === '"') quote = character;
    else if (text.startsWith(CLOSE, at)) return at;
  }
  return text.length;
}
