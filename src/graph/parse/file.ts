// Reads a YAML or JSON file into a tree, whatever it is meant to hold. This file also recognises the damage
// that copying from a web page or a chat does, which the parsers' own errors do not explain.
import { isUtf8 } from 'node:buffer';
import { closeSync, openSync, readSync } from 'node:fs';
import { getSystemErrorMap } from 'node:util';
import type { Diagnostic } from '../../base/diagnostics.js';
import { UserError, messageOf } from '../../base/errors.js';
import { MAX_FILE_BYTES } from '../limits.js';
import { parseJson } from './json.js';
import { type ExactPlace, NOWHERE, ParseError, Source, type Span, type Tree } from './tree.js';
import { parseYaml } from './yaml.js';

const TOO_LARGE = `is larger than the limit of ${MAX_FILE_BYTES / 1024 / 1024} MiB`;

/** A file whose syntax has been parsed. If there is no tree, the diagnostics say why. */
export interface ParsedFile {
  source: Source;
  tree?: Tree;
  diagnostics: Diagnostic[];
}

export function parseText(file: string, text: string): ParsedFile {
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) {
    return failedParse(file, '', new ParseError('limit-exceeded', `the file ${TOO_LARGE}`, NOWHERE));
  }
  if (text.includes('\0')) {
    const message = 'the file holds NUL bytes, so it is UTF-16 or binary';
    return failedParse(file, '', new ParseError('bad-encoding', message, NOWHERE, 'save it as UTF-8'));
  }
  const clean = normalize(text);
  try {
    const { tree, diagnostics } = parse(file, clean);
    return { source: new Source(file, clean, tree), tree, diagnostics };
  } catch (error) {
    if (error instanceof ParseError) return failedParse(file, clean, error);
    throw error;
  }
}

export function parseFile(file: string): ParsedFile {
  const bytes = readUpToLimit(file);
  if (bytes.length > MAX_FILE_BYTES) throw new UserError(`${file} ${TOO_LARGE}`);
  const text = bytes.toString();
  if (isUtf8(bytes) || text.includes('\0')) return parseText(file, text);
  const clean = normalize(text);
  const start = clean.indexOf('\uFFFD');
  const span = { start, end: start + 1 };
  const message = 'this is not UTF-8 text';
  return failedParse(file, clean, new ParseError('bad-encoding', message, span, 'save it as UTF-8'));
}

/** Reads a file even if it is too large or badly encoded. `isWhole` is true if it is neither. */
export function peekAt(file: string): { text: string; isWhole: boolean } {
  const bytes = readUpToLimit(file);
  const isWhole = bytes.length <= MAX_FILE_BYTES && isUtf8(bytes) && !bytes.includes(0);
  const text = normalize(bytes.toString());
  // Without its NULs and its byte order mark, UTF-16 reads well enough to be recognised.
  return { text: isWhole ? text : text.replaceAll('\0', '').replaceAll('\uFFFD', ''), isWhole };
}

function normalize(text: string): string {
  return text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
}

export function failedParse(file: string, text: string, { diagnostic }: ParseError): ParsedFile {
  return { source: new Source(file, text), diagnostics: [diagnostic] };
}

/** The buffer is reused, because one for each of hundreds of files keeps the garbage collector busy. */
let readBuffer: Buffer | undefined;

/** Reads at most one byte more than a file may have. It does not ask for the size, because a pipe has none. */
function readUpToLimit(file: string): Buffer {
  const limit = MAX_FILE_BYTES + 1;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(file, 'r');
    const buffer = (readBuffer ??= Buffer.allocUnsafe(limit));
    let length = 0;
    while (length < limit) {
      const count = readSync(descriptor, buffer, length, limit - length, null);
      if (count === 0) break;
      length += count;
    }
    return buffer.subarray(0, length);
  } catch (error) {
    const { code, errno = 0 } = error as NodeJS.ErrnoException;
    const cause = code === 'EISDIR' ? 'it is a folder, not a file' : getSystemErrorMap().get(errno)?.[1];
    throw new UserError(`cannot open ${file}: ${cause ?? messageOf(error)}`);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Returns the tree, with any errors that did not stop the parser. Throws if one did. */
export function parse(file: string, text: string): { tree: Tree; diagnostics: Diagnostic[] } {
  const namedJson = /\.json$/i.test(file);
  if (namedJson || /^\s*\{\s*"/.test(text)) {
    try {
      return parseWith(parseJson, text);
    } catch (error) {
      // YAML in flow style can start just like JSON.
      const mayBeYaml = !namedJson && error instanceof ParseError && error.diagnostic.rule === 'syntax-error';
      if (!mayBeYaml) throw error;
    }
  }
  try {
    return parseWith(parseYaml, text);
  } catch (error) {
    throw (error instanceof ParseError && missingDollar(text, error)) || error;
  }
}

/** To YAML, an unquoted `{{ x }}` is a map whose key is a map. */
function missingDollar(text: string, { diagnostic }: ParseError): ParseError | undefined {
  const start = (diagnostic.place as ExactPlace).span.start - 1;
  const written = /^\{\{[^{}\n]+\}\}/.exec(text.slice(Math.max(start, 0)))?.[0];
  if (!written || start < 0 || text[start - 1] === '$') return undefined;
  const span = { start, end: start + written.length };
  const message = `${written} has no "$", so YAML takes it for a map`;
  return new ParseError('syntax-error', message, span, `write $${written}`);
}

function parseWith(parser: typeof parseYaml, text: string): { tree: Tree; diagnostics: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  const tree = parser(text, diagnostics);
  if (tree) return { tree, diagnostics };
  throw new ParseError('empty-file', 'the file is empty', NOWHERE, 'a graph needs "nodes"');
}

const WIDE = '\\u00A0\\u2000-\\u200A\\u202F\\u205F\\u3000';
const INVISIBLE = '\\u200B\\u2060\\uFEFF';
const ODD = `[${WIDE}${INVISIBLE}]`;
/** Matches an odd space as indentation or beside punctuation, where it is unlikely to be part of a text. */
const MISPLACED = new RegExp(`${ODD}(?:(?<=(?:^|[:,{[-]) {0,80}.)|(?=[:,}\\]]|$))`, 'm');

export function withPlainSpaces(text: string): string {
  return text.replace(new RegExp(`[${WIDE}]`, 'g'), ' ').replace(new RegExp(`[${INVISIBLE}]`, 'g'), '');
}

const spanOf = ({ index, 0: text }: RegExpExecArray): Span => ({ start: index, end: index + text.length });

/** Reads a parsed file with `read`. If pasting caused its errors, that one cause is reported in their place. */
export function readOrBlamePasting<T extends { diagnostics: Diagnostic[] }>(
  parsed: ParsedFile,
  read: (parsed: ParsedFile) => T,
): T | ParsedFile {
  const result = read(parsed);
  const { file, text } = parsed.source;
  const faultsIn = (mended: string) => read(parseText(file, mended)).diagnostics;
  const damage = findPastingDamage(text, result.diagnostics, faultsIn);
  return damage ? failedParse(file, text, damage) : result;
}

/** Finds a code fence or an odd space that caused the errors. The callback parses a mended text again. */
function findPastingDamage(
  text: string,
  diagnostics: readonly Diagnostic[],
  faultsIn: (text: string) => readonly Diagnostic[],
): ParseError | undefined {
  const errors = diagnostics.filter(({ severity }) => severity === 'error');
  if (errors.length === 0) return undefined;
  const isCuredBy = (mended: string) => {
    const gist = ({ rule, message }: Diagnostic) => `${rule} ${withPlainSpaces(message)}`;
    const left = new Set(faultsIn(mended).map(gist));
    return errors.some((error) => !left.has(gist(error)));
  };

  const fence = /^(```|~~~).*/m.exec(text);
  if (fence && errors.some(({ rule }) => rule === 'syntax-error')) {
    const message = 'this line is a Markdown code fence, which is neither YAML nor JSON';
    const fix = 'delete the fences, and any text outside them';
    return new ParseError('syntax-error', message, spanOf(fence), fix);
  }

  const odd = MISPLACED.exec(text) ?? new RegExp(ODD).exec(text);
  if (!odd || !isCuredBy(withPlainSpaces(text))) return undefined;
  const code = odd[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  const isInvisible = withPlainSpaces(odd[0]) === '';
  const space = ['00A0', '202F'].includes(code) ? 'a non-breaking space' : 'a typographic space';
  return new ParseError(
    'syntax-error',
    `this is ${isInvisible ? 'an invisible character' : space} (U+${code}), which is read as part of a word`,
    spanOf(odd),
    isInvisible
      ? 'delete it, and any others like it'
      : 'replace it, and any others like it, with an ordinary space',
  );
}
