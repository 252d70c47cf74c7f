// The `hashFiles` function of expressions. It gives the same hash as GitHub's runner, so that a graph and a workflow
// can share a cache key. The hash depends on the order of the files, so they are visited as the runner visits them.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { pathInside } from '../base/files.js';

const IS_WINDOWS = process.platform === 'win32';
const FOLLOW = '--follow-symbolic-links';
const ANY_DEPTH = '**';

interface Pattern {
  excludes: boolean;
  /** It ended in a separator, so it matches what is in a folder, and no file by that name. */
  needsFolder: boolean;
  /** The absolute path up to the first wildcard. */
  base: string;
  segments: (RegExp | typeof ANY_DEPTH)[];
}

/** An escaped character, a set in brackets, or any other single character. */
const TOKEN = /\\.|\[[!^]?.[^\]]*\]|./gs;

const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');

/** Returns the character that a token stands for, or undefined for a wildcard. `[*]` is a way to escape. */
function literalOf(token: string): string | undefined {
  if (token === '*' || token === '?') return undefined;
  if (token.length <= 2) return token.at(-1);
  return token.length === 3 ? token[1] : undefined;
}

/** Braces and parentheses are plain text here, and a wildcard also matches a leading dot. */
function compileSegment(segment: string): RegExp | typeof ANY_DEPTH {
  if (segment === ANY_DEPTH) return ANY_DEPTH;
  const parts = (segment.replace(/\*+/g, '*').match(TOKEN) ?? []).map((token) => {
    const literal = literalOf(token);
    if (literal !== undefined) return escapeRegExp(literal);
    if (token.length === 1) return token === '*' ? '.*' : '.';
    return `[${token.slice(1, -1).replace(/^!/, '^').replace(']', '\\]')}]`;
  });
  return new RegExp(`^${parts.join('')}$`, IS_WINDOWS ? 'is' : 's');
}

function parsePattern(line: string, workspace: string): Pattern {
  const [marks = ''] = /^[!\s]*/.exec(line) ?? [];
  const text = line.slice(marks.length).replaceAll(path.sep, '/');
  const { root } = path.parse(text);
  const written = text.slice(root.length).split('/').filter(Boolean);
  if (!text) throw new Error('hashFiles was given a pattern with nothing after its "!"');
  if (written.some((segment, index) => segment === '..' || (segment === '.' && index > 0)))
    throw new Error(`hashFiles does not allow "." or ".." inside the pattern ${line}`);
  let base = path.resolve(workspace, root);
  if (!root && written[0] === '~') base = homedir();
  if (!root && (written[0] === '~' || written[0] === '.')) written.shift();
  for (const segment of [...written]) {
    const characters = (segment.match(TOKEN) ?? []).map(literalOf);
    if (characters.includes(undefined)) break;
    base = path.join(base, characters.join(''));
    written.shift();
  }
  const excludes = marks.replace(/\s/g, '').length % 2 === 1;
  return { excludes, needsFolder: text.endsWith('/'), base, segments: written.map(compileSegment) };
}

/** Returns the names that lead from `folder` to `file`, or undefined if the file is not in it. */
const namesBelow = (folder: string, file: string) => pathInside(folder, file)?.split('/').filter(Boolean);

/** Whether the pattern matches the file or a folder above it. For a folder, whether it could match something inside. */
function matches({ base, segments, needsFolder }: Pattern, file: string, isFolder: boolean): boolean {
  const names = namesBelow(base, file);
  if (!names) return isFolder && namesBelow(file, base) !== undefined;
  const matchFrom = (at: number, depth: number): boolean => {
    const [segment, name] = [segments[at], names[depth]];
    // To the runner, `a/**` also matches a file named `a`.
    if (name === undefined)
      return isFolder || (!needsFolder && segments.slice(at).every((rest) => rest === ANY_DEPTH));
    if (segment === undefined) return true;
    if (segment === ANY_DEPTH) return matchFrom(at + 1, depth) || matchFrom(at, depth + 1);
    return segment.test(name) && matchFrom(at + 1, depth + 1);
  };
  return matchFrom(0, 0);
}

function* findFiles(patterns: readonly Pattern[], followsLinks: boolean): Iterable<string> {
  const including = patterns.filter(({ excludes }) => !excludes);
  function* visit(file: string, above: readonly string[]): Iterable<string> {
    if (!fs.existsSync(file)) return;
    if (!(followsLinks ? fs.statSync(file) : fs.lstatSync(file)).isDirectory()) {
      const last = patterns.findLast((pattern) => matches(pattern, file, false));
      if (last && !last.excludes && fs.statSync(file).isFile()) yield file;
      return;
    }
    const real = followsLinks ? fs.realpathSync(file) : file;
    if (above.includes(real) || !including.some((pattern) => matches(pattern, file, true))) return;
    for (const name of fs.readdirSync(file)) yield* visit(path.join(file, name), [...above, real]);
  }
  const bases = [...new Set(including.map(({ base }) => base))];
  for (const base of bases)
    if (!bases.some((other) => namesBelow(other, base)?.length)) yield* visit(base, []);
}

function digestOf(file: string, buffer: Buffer): Buffer {
  const hash = createHash('sha256');
  const descriptor = fs.openSync(file, 'r');
  try {
    for (let size; (size = fs.readSync(descriptor, buffer)) > 0;) hash.update(buffer.subarray(0, size));
  } finally {
    fs.closeSync(descriptor);
  }
  return hash.digest();
}

/** Returns the SHA-256 of the digests of the workspace's files that match, or empty text if none does. */
export function hashWorkspaceFiles(workspace: string, args: readonly string[]): string {
  const option = args[0]?.startsWith('--') ? args[0] : undefined;
  if (option && option.toLowerCase() !== FOLLOW)
    throw new Error(`hashFiles has no option ${option}, only ${FOLLOW}`);
  const patterns = args
    .slice(option ? 1 : 0)
    .flatMap((text) => text.split('\n'))
    .map((line) => line.trim())
    .filter((line) => line && !line.startsWith('#'))
    .map((line) => parsePattern(line, workspace));
  const files = [...findFiles(patterns, option !== undefined)].filter((file) => namesBelow(workspace, file));
  const buffer = Buffer.allocUnsafe(1 << 16);
  const hash = createHash('sha256');
  for (const file of files) hash.update(digestOf(file, buffer));
  return files.length > 0 ? hash.digest('hex') : '';
}
