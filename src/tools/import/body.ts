// A step's script, with the variables and secrets that it needs.
import type { JsonObject } from '../../base/json.js';
import { splitTemplate } from '../../graph/expression/template.js';
import { shell as shellShape } from '../../graph/work.js';
import { type Position, holdsSecret, rewrite, rewriteTemplate, soleKeyOf } from './expressions.js';
import { Names, slugOf } from './names.js';
import { MARK } from './posix-script.js';
import { isPosix, withVariables } from './scripts.js';

/** What a step with no `shell` gets. Unlike `bash`, it has no pipefail. */
export const DEFAULT_SHELL = 'bash -e {0}';

export interface Work {
  script: string;
  shell: string;
  folder: string;
  /** The step's variables, and those of the job that hold secrets. */
  variables: ReadonlyMap<string, string>;
  jobVariables: ReadonlyMap<string, string>;
}

const doubleQuoted = (text: string) => `"${text.replace(/["\\$`]/g, '\\$&')}"`;

class Body {
  readonly env = new Map<string, string>();
  readonly secrets = new Set<string>();
  /** Marked shell lines that come before the script. */
  readonly prelude: string[] = [];
  private readonly moved = new Map<string, string>();
  private readonly names: Names;
  private readonly position: Position;

  constructor(
    private readonly work: Work,
    position: Position,
  ) {
    this.names = new Names([...work.jobVariables.keys(), ...work.variables.keys()]);
    this.position = position;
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
function standIn(work: Work, cause: string, { note }: Position): JsonObject {
  note(`${cause}, so this node fails until you rewrite it; its script is in "x-original"`);
  return { 'x-original': work.script, run: 'echo "This step was not imported." >&2; exit 1' };
}

export function bodyOf(work: Work, position: Position): JsonObject {
  const { shell, script } = work;
  if (
    shell.includes('${{') ||
    ['cmd', 'powershell'].includes(shell) ||
    !shellShape.safeParse(shell).success
  ) {
    return standIn(work, `a graph cannot use the shell "${shell}"`, position);
  }
  const body = new Body(work, position);
  const folder = work.folder.replace(/^\$\{\{\s*github\.workspace\s*\}\}(\/|$)/, './');
  const isFixed = !folder.includes('${{');
  if (!isFixed) {
    if (!isPosix(shell)) return standIn(work, `the working directory ${folder} is an expression`, position);
    body.prelude.push(`cd -- ${doubleQuoted(body.marked(folder))} || exit`);
  }
  const marked = body.marked(script.trim() ? script : '\n# The step was empty.');
  const run = withVariables([...body.prelude, marked].join('\n'), shell, position.note);
  if (run === undefined) return standIn(work, `\${{ }} cannot be moved out of a "${shell}" script`, position);
  return {
    ...(shell !== DEFAULT_SHELL && { shell }),
    ...(isFixed && folder && { working_directory: folder }),
    ...(body.env.size > 0 && { env: Object.fromEntries(body.env) }),
    ...(body.secrets.size > 0 && { secrets: [...body.secrets] }),
    run,
  };
}
