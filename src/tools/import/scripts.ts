// Turns a step's script into a node's body. Each `${{ }}` moves to an environment variable, and the script reads
// that variable in the way that suits its language and the quotes around it.
import type { JsonObject } from '../../base/json.js';
import { splitTemplate } from '../../graph/expression/compile.js';
import { shell as shellShape } from '../../graph/work.js';
import {
  Names,
  type Position,
  holdsSecret,
  rewrite,
  rewriteTemplate,
  slugOf,
  soleKeyOf,
} from './expressions.js';

/** A variable's name between two of these marks stands for its value. No workflow can contain this character. */
const MARK = '\0';
const MARKED = /\0(\w+)\0/g;

const HEREDOC = /<<(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\0])+)/y;
const OPENERS = /\$\(\(|\(\(|\$\(|\$'|[('"`]/y;
const OPENERS_IN_TEXT = /\$\(\(|\$\(|`/y;
const CLOSERS: Record<string, string> = { '$((': '))', '((': '))', '$(': ')', '(': ')', "$'": "'" };

interface Heredoc {
  word: string;
  stripsTabs: boolean;
  /** The index of its delimiter among the pieces that have been written. */
  piece: number;
}

class ShellRewriter {
  private readonly pieces: string[] = [];
  private readonly heredocs: Heredoc[] = [];
  private at = 0;

  /** `open` holds the quotes and brackets not yet closed. `<<` is a heredoc's body. */
  constructor(
    private readonly script: string,
    private readonly open: string[] = [],
  ) {}

  rewritten(): string {
    while (this.at < this.script.length) this.advance(this.open.at(-1) ?? '');
    return this.pieces.join('');
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    return pattern.exec(this.script);
  }

  private emit(length: number, text = this.script.slice(this.at, this.at + length)): void {
    this.pieces.push(text);
    this.at += length;
  }

  private advance(within: string): void {
    const inText = within === '"' || within === '<<';
    const inQuotes = within.endsWith("'");
    const value = this.match(/\0(\w+)\0/y);
    if (value)
      return this.emit(value[0].length, inQuotes ? `'"\${${value[1]}}"${within}` : `\${${value[1]}}`);
    if (within !== "'" && this.match(/[\\$]\0/y)) return this.emit(1, `\\${this.script[this.at]}`);
    if (within !== "'" && this.match(/\\/y)) return this.emit(2);
    const closer = CLOSERS[within] ?? within;
    if (within && within !== '<<' && this.script.startsWith(closer, this.at)) {
      this.open.pop();
      return this.emit(closer.length);
    }
    const opener = inQuotes ? undefined : this.match(inText ? OPENERS_IN_TEXT : OPENERS)?.[0];
    if (opener) this.open.push(opener);
    if (opener || inQuotes || inText || within.endsWith('((')) return this.emit(opener?.length ?? 1);
    this.advanceInCommand();
  }

  private advanceInCommand(): void {
    const plain = this.match(/(?<![^\s;&|(])#.*|<<</y)?.[0];
    if (plain) return this.emit(plain.length, plain.replace(MARKED, '$$$1'));
    const heredoc = this.match(HEREDOC);
    if (heredoc) {
      const [whole, dash, word = ''] = heredoc;
      this.emit(whole.length - word.length);
      this.heredocs.push({ word, stripsTabs: dash === '-', piece: this.pieces.length });
      return this.emit(word.length);
    }
    const endsLine = this.script[this.at] === '\n';
    this.emit(1);
    if (endsLine) for (const pending of this.heredocs.splice(0)) this.readHeredoc(pending);
  }

  private readHeredoc({ word, stripsTabs, piece }: Heredoc): void {
    const end = word.replace(/['"\\]/g, '');
    const lines = this.script.slice(this.at).split(/(?<=\n)/);
    const found = lines.findIndex((line) => line.replace(stripsTabs ? /^\t+|\n/g : /\n/, '') === end);
    const body = (found < 0 ? lines : lines.slice(0, found)).join('');
    const last = lines[found] ?? '';
    if (end === word)
      return this.emit(body.length + last.length, new ShellRewriter(body, ['<<']).rewritten() + last);
    if (!body.includes(MARK)) return this.emit(body.length + last.length);
    // A quoted heredoc expands nothing, so it loses its quotes and the rest of its text is escaped.
    const unquoted = end.replace(/\W/g, '_') || 'END';
    this.pieces[piece] = unquoted;
    const escaped = body.replace(/[\\$`]/g, '\\$&').replace(MARKED, '${$1}');
    this.emit(body.length + last.length, escaped + (last && `${unquoted}\n`));
  }
}

interface Language {
  /** Matches comments and string literals. The first group captures a literal. */
  tokens: RegExp;
  /** Returns code for the literal with the variable `name` in place of `placeholder`. */
  fill: (literal: string, placeholder: string, name: string) => string;
  bare: (name: string) => string;
}

const QUOTED = String.raw`'(?:[^'\\\n]|\\[^])*'|"(?:[^"\\\n]|\\[^])*"`;
const PYTHON_STRING = String.raw`(?:\b[rfuRFU]{1,2})?(?:'''[^]*?'''|"""[^]*?"""|${QUOTED})`;

const python: Language = {
  tokens: new RegExp(String.raw`#.*|((?:${PYTHON_STRING})(?:[ \t]*(?:${PYTHON_STRING}))*)`, 'g'),
  fill: (literal, placeholder, name) =>
    `${literal}.replace('${placeholder}', __import__('os').environ['${name}'])`,
  bare: (name) => `__import__('json').loads(__import__('os').environ['${name}'])`,
};

const javaScript: Language = {
  tokens: new RegExp(String.raw`//.*|/\*[^]*?\*/|(${QUOTED}|\x60(?:[^\x60\\]|\\[^])*\x60)`, 'g'),
  fill: (literal, placeholder, name) => `${literal}.replaceAll('${placeholder}', () => process.env.${name})`,
  bare: (name) => `JSON.parse(process.env.${name})`,
};

const powerShell: Language = {
  tokens: /#.*|@"\n[^]*?\n"@|"(?:[^"`]|`[^])*"|(@'\n[^]*?\n'@|'(?:[^']|'')*')/g,
  fill: (literal, placeholder, name) => `(${literal}.Replace('${placeholder}', "$env:${name}"))`,
  bare: (name) => `\${env:${name}}`,
};

const languages = new Map(
  Object.entries({ python, node: javaScript, pwsh: powerShell, powershell: powerShell }),
);

function findProgramName(shell: string): string {
  return /([a-z]+)[\d.]*(?:\.exe)?$/i.exec(shell.replace(/^\S*env +/, '').split(' ')[0] ?? '')?.[1] ?? '';
}

function isPosix(shell: string): boolean {
  return ['bash', 'sh', 'dash', 'ksh', 'zsh'].includes(findProgramName(shell));
}

function fillLiteral(literal: string, { fill }: Language): string {
  const names = new Set(Array.from(literal.matchAll(MARKED), ([, name = '']) => name));
  return [...names].reduce((text, name) => fill(text, `@${name}@`, name), literal.replace(MARKED, '@$1@'));
}

/** Replaces the marks with reads of variables. Returns undefined if the script's language is unknown. */
function withVariables(marked: string, shell: string, note: (text: string) => void): string | undefined {
  if (!marked.includes(MARK)) return marked;
  if (isPosix(shell)) {
    if (/\$\{?\0\w/.test(marked)) note('a ${{ }} right after $ named a shell variable; it is now only text');
    // A value outside quotes stays outside them, so that it splits into words as the pasted text did.
    return new ShellRewriter(marked).rewritten();
  }
  const language = languages.get(findProgramName(shell));
  if (!language) return undefined;
  note(`check how the ${findProgramName(shell)} script reads the values that were moved to env`);
  return marked
    .replace(language.tokens, (token, literal?: string) => (literal ? fillLiteral(literal, language) : token))
    .replace(MARKED, (_, name: string) => language.bare(name));
}

/** GitHub uses this for a step with no `shell`. Unlike `bash`, it has no pipefail. */
export const DEFAULT_SHELL = 'bash -e {0}';

interface StepScript {
  script: string;
  shell: string;
  folder: string;
  /** The step's variables, and those of the job that hold secrets. */
  variables: ReadonlyMap<string, string>;
  jobVariables: ReadonlyMap<string, string>;
}

const doubleQuoted = (text: string) => `"${text.replace(/["\\$`]/g, '\\$&')}"`;

class BodyBuilder {
  readonly env = new Map<string, string>();
  readonly secrets = new Set<string>();
  /** Marked shell lines that come before the script. */
  readonly prelude: string[] = [];
  private readonly moved = new Map<string, string>();
  private readonly names: Names;

  constructor(
    private readonly work: StepScript,
    private readonly position: Position,
  ) {
    this.names = new Names([...work.jobVariables.keys(), ...work.variables.keys()]);
    for (const [name, value] of work.variables) {
      if (holdsSecret(value, position.secretVariables)) this.setSecretVariable(name, value);
      else this.env.set(name, rewriteTemplate(value, position));
    }
    this.position = { ...position, siblings: new Map(this.env) };
  }

  marked(template: string): string {
    return splitTemplate(template)
      .map((piece) =>
        typeof piece === 'string' ? piece : MARK + this.variableFor(piece.source.trim()) + MARK,
      )
      .join('');
  }

  private setSecretVariable(name: string, value: string): void {
    if (!isPosix(this.work.shell) || !/^\w+$/.test(name)) return void this.addSecret(name, value);
    const marked = this.marked(value);
    if (marked !== MARK + name + MARK) this.prelude.push(`export ${name}=${doubleQuoted(marked)}`);
  }

  private addSecret(name: string, value: string): string {
    const { wiring, note } = this.position;
    const known = wiring.secrets.get(name) ?? value;
    if (known !== value) note(`${name} was ${value} here, but is ${known} in an earlier step: rename one`);
    if (name !== 'GITHUB_TOKEN') wiring.secrets.set(name, known);
    else if (!/^\$\{\{\s*(github\.token|secrets\.GITHUB_TOKEN)\s*\}\}$/i.test(value)) {
      note(`GITHUB_TOKEN was ${value}: pass that as the action's token`);
    }
    this.secrets.add(name);
    return name;
  }

  /** Whether the workflow gives the variable `name` a value other than `source`. */
  private meansOther(name: string, source: string): boolean {
    const value = this.work.variables.get(name) ?? this.work.jobVariables.get(name);
    return value !== undefined && value.replace(/\s/g, '') !== `\${{${source}}}`;
  }

  private variableFor(source: string): string {
    const written = `\${{ ${source} }}`;
    const isToken = soleKeyOf(source, 'github')?.toLowerCase() === 'token';
    const secret = isToken
      ? 'GITHUB_TOKEN'
      : soleKeyOf(source, 'secrets')?.toUpperCase().replaceAll('-', '_');
    if (secret) return this.addSecret(this.meansOther(secret, source) ? `SECRET_${secret}` : secret, written);
    const own = soleKeyOf(source, 'env');
    if (own && /^\w+$/.test(own) && this.position.secretVariables.has(own.toLowerCase())) return own;
    // The prefix keeps clear of the variables that a script or the runner sets.
    const name = this.moved.get(source) ?? this.names.claim(`EXPR_${slugOf(source).toUpperCase()}`);
    this.moved.set(source, name);
    if (holdsSecret(written, this.position.secretVariables)) return this.addSecret(name, written);
    this.env.set(name, `\${{ ${rewrite(source, this.position)} }}`);
    return name;
  }
}

/** A step that cannot be carried over fails, rather than passing without having done its work. */
function failingBody(work: StepScript, cause: string, { note }: Position): JsonObject {
  note(`${cause}, so this node fails until you rewrite it; its script is in "x-original"`);
  return { 'x-original': work.script, run: 'echo "This step was not imported." >&2; exit 1' };
}

export function buildBody(work: StepScript, position: Position): JsonObject {
  const { shell, script } = work;
  if (
    shell.includes('${{') ||
    ['cmd', 'powershell'].includes(shell) ||
    !shellShape.safeParse(shell).success
  ) {
    return failingBody(work, `a graph cannot use the shell "${shell}"`, position);
  }
  const body = new BodyBuilder(work, position);
  const folder = work.folder.replace(/^\$\{\{\s*github\.workspace\s*\}\}(\/|$)/, './');
  const isFixed = !folder.includes('${{');
  if (!isFixed) {
    if (!isPosix(shell))
      return failingBody(work, `the working directory ${folder} is an expression`, position);
    body.prelude.push(`cd -- ${doubleQuoted(body.marked(folder))} || exit`);
  }
  const marked = body.marked(script.trim() ? script : '\n# The step was empty.');
  const run = withVariables([...body.prelude, marked].join('\n'), shell, position.note);
  if (run === undefined)
    return failingBody(work, `\${{ }} cannot be moved out of a "${shell}" script`, position);
  return {
    ...(shell !== DEFAULT_SHELL && { shell }),
    ...(isFixed && folder && { working_directory: folder }),
    ...(body.env.size > 0 && { env: Object.fromEntries(body.env) }),
    ...(body.secrets.size > 0 && { secrets: [...body.secrets] }),
    run,
  };
}
