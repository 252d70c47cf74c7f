// Reads marked values from the environment, in the language of a step's shell.
import { MARK, MARKED, withShellVariables } from './posix-script.js';

interface Language {
  /** Comments, then string literals as the first group. */
  tokens: RegExp;
  /** The literal, with the value of `name` in place of `standIn`. */
  fill: (literal: string, standIn: string, name: string) => string;
  bare: (name: string) => string;
}

const QUOTED = String.raw`'(?:[^'\\\n]|\\[^])*'|"(?:[^"\\\n]|\\[^])*"`;
const PYTHON_STRING = String.raw`(?:\b[rfuRFU]{1,2})?(?:'''[^]*?'''|"""[^]*?"""|${QUOTED})`;

const python: Language = {
  tokens: new RegExp(String.raw`#.*|((?:${PYTHON_STRING})(?:[ \t]*(?:${PYTHON_STRING}))*)`, 'g'),
  fill: (literal, standIn, name) => `${literal}.replace('${standIn}', __import__('os').environ['${name}'])`,
  bare: (name) => `__import__('json').loads(__import__('os').environ['${name}'])`,
};

const javaScript: Language = {
  tokens: new RegExp(String.raw`//.*|/\*[^]*?\*/|(${QUOTED}|\x60(?:[^\x60\\]|\\[^])*\x60)`, 'g'),
  fill: (literal, standIn, name) => `${literal}.replaceAll('${standIn}', () => process.env.${name})`,
  bare: (name) => `JSON.parse(process.env.${name})`,
};

const powerShell: Language = {
  tokens: /#.*|@"\n[^]*?\n"@|"(?:[^"`]|`[^])*"|(@'\n[^]*?\n'@|'(?:[^']|'')*')/g,
  fill: (literal, standIn, name) => `(${literal}.Replace('${standIn}', "$env:${name}"))`,
  bare: (name) => `\${env:${name}}`,
};

const languages = new Map(
  Object.entries({ python, node: javaScript, pwsh: powerShell, powershell: powerShell }),
);

function programOf(shell: string): string {
  return /([a-z]+)[\d.]*(?:\.exe)?$/i.exec(shell.replace(/^\S*env +/, '').split(' ')[0] ?? '')?.[1] ?? '';
}

export function isPosix(shell: string): boolean {
  return ['bash', 'sh', 'dash', 'ksh', 'zsh'].includes(programOf(shell));
}

function filled(literal: string, { fill }: Language): string {
  const names = new Set(Array.from(literal.matchAll(MARKED), ([, name = '']) => name));
  return [...names].reduce((text, name) => fill(text, `@${name}@`, name), literal.replace(MARKED, '@$1@'));
}

/** Undefined where the language is not one whose quoting we know. */
export function withVariables(
  marked: string,
  shell: string,
  note: (text: string) => void,
): string | undefined {
  if (!marked.includes(MARK)) return marked;
  if (isPosix(shell)) {
    if (/\$\{?\0\w/.test(marked)) note('a ${{ }} right after $ named a shell variable; it is now only text');
    return withShellVariables(marked);
  }
  const language = languages.get(programOf(shell));
  if (!language) return undefined;
  note(`check how the ${programOf(shell)} script reads the values that were moved to env`);
  return marked
    .replace(language.tokens, (token, literal?: string) => (literal ? filled(literal, language) : token))
    .replace(MARKED, (_, name: string) => language.bare(name));
}
