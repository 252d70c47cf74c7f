// Rewrites a workflow's expressions for a graph. Step results and status functions become tests of node statuses,
// and whatever only the workflow knows becomes an input of the graph.
import { type Token, TokenType } from '@actions/expressions/lexer';
import { type Json, type JsonObject, asType, isObject, typeOf } from '../../base/json.js';
import { compile, splitTemplate, tokenize } from '../../graph/expression/compile.js';
import { type Job, type Workflow, valueAt } from './workflow.js';

/** Hands out identifiers that differ from each other by more than letter case. */
export class Names {
  private readonly taken: Set<string>;

  constructor(reserved: Iterable<string> = []) {
    this.taken = new Set(Array.from(reserved, (name) => name.toLowerCase()));
  }

  claim(wanted: string): string {
    // The expression language would read these as values.
    const base = /^(?!(true|false|null|NaN|Infinity)$)[a-z_]/i.test(wanted) ? wanted : `_${wanted}`;
    let name = base;
    for (let count = 2; this.taken.has(name.toLowerCase()); count++) name = `${base}_${count}`;
    this.taken.add(name.toLowerCase());
    return name;
  }
}

export function slugOf(text: string): string {
  return (text.match(/[a-z\d]+/gi) ?? []).slice(0, 6).join('_');
}

/** The value that an expression gives to something unset, for each type that it can be read as. */
const UNSET: JsonObject = { string: '', boolean: false, number: 0 };

/** Collects the inputs and secrets that the workflow must pass to the graph. */
export class Wiring {
  /** The key is the workflow's expression, in lower case. */
  readonly inputs = new Map<string, { name: string; source: string; declaration: JsonObject }>();
  /** Each variable's value in the workflow. */
  readonly secrets = new Map<string, string>();
  private readonly names = new Names();

  constructor(
    private readonly workflow: Workflow,
    private readonly job: Job,
  ) {}

  /** Declares an input for the workflow's expression `source`, and returns the expression that reads it. */
  input(source: string, declaration: JsonObject, wanted = slugOf(source)): string {
    const key = /'/.test(source) ? source : source.toLowerCase();
    const input = this.inputs.get(key) ?? { name: this.names.claim(wanted), source, declaration };
    this.inputs.set(key, input);
    return `inputs.${input.name}`;
  }

  /** Does the same as `input` for a path into a context that only workflows have, such as `matrix`. */
  context(root: string, keys: string[]): string {
    const source = [root, ...keys].join('.');
    const [first] = keys;
    if (first === undefined) return this.input(source, { type: 'object' });
    if (root === 'inputs') return this.input(source, this.declaredInput(first), first);
    if (root === 'vars') return this.input(source, { type: 'string', default: '' });
    if (root === 'matrix') return this.input(source, this.matrixInput(keys));
    const isWhole = root === 'needs' && (keys.length === 1 || keys.slice(1).join() === 'outputs');
    return this.input(source, { type: isWhole ? 'object' : 'string' });
  }

  private declaredInput(name: string): JsonObject {
    const declared = ['workflow_dispatch', 'workflow_call']
      .map((event) => valueAt(this.workflow, 'on', event, 'inputs', name))
      .find(isObject);
    const type = declared?.type === 'boolean' || declared?.type === 'number' ? declared.type : 'string';
    const given = declared?.default;
    if (typeof given !== 'object' && given !== undefined && !String(given).includes('${{')) {
      const value = asType(String(given), type);
      if (value !== undefined) return { type, default: value };
    }
    if (declared?.required === true || given) return { type };
    return { type, default: UNSET[type] ?? '' };
  }

  private matrixInput([axis = '', ...keys]: string[]): JsonObject {
    const listAt = (key: string): Json[] => [valueAt(this.job, 'strategy', 'matrix', key) ?? []].flat();
    const values = [...listAt(axis), ...listAt('include').map((entry) => valueAt(entry, axis))];
    const types = new Set(
      values.flatMap((value) => {
        const member = valueAt(value, ...keys);
        return member === undefined || member === null ? [] : typeOf(member);
      }),
    );
    const [only = 'string'] = types.size === 1 ? types : [];
    // A leg that lacks the value passes null, which a required input would refuse.
    const lacks = (value: Json | undefined) => (valueAt(value, ...keys) ?? null) === null;
    const hasOwnLegs = Object.keys(valueAt(this.job, 'strategy', 'matrix') ?? {}).some(
      (key) => key !== 'include',
    );
    const isOptional =
      types.size > 0 &&
      (listAt(axis).length > 0 ? listAt(axis).some(lacks) : hasOwnLegs || values.some(lacks));
    const unset = isOptional ? UNSET[only] : undefined;
    return unset === undefined ? { type: only } : { type: only, default: unset };
  }
}

const STATUS_FUNCTIONS = new Set(['success', 'failure', 'always', 'cancelled']);

export interface EarlierStep {
  node: string;
  /** This is true if the step has `continue-on-error`. */
  forgiven: boolean;
}

const statusIs = (node: string, status: string) => `nodes.${node}.status == '${status}'`;

export function anyFailed(steps: EarlierStep[]): string {
  const tests = steps.filter(({ forgiven }) => !forgiven).map(({ node }) => statusIs(node, 'failed'));
  return tests.length > 0 ? `(${tests.join(' || ')})` : 'false';
}

/** Returns the test, for a `finally` node, that the main steps were cut short by something other than a failure. */
export function wasCancelled(main: EarlierStep[], last: string | undefined): string {
  if (last === undefined) return 'false';
  return `((${statusIs(last, 'cancelled')} || ${statusIs(last, 'blocked')}) && !${anyFailed(main)})`;
}

function stepResult({ node, forgiven }: EarlierStep, key: 'outcome' | 'conclusion'): string {
  const failed = forgiven && key === 'conclusion' ? 'success' : 'failure';
  const words = Object.entries({ succeeded: 'success', failed, cancelled: 'cancelled' });
  return `(${words.map(([status, word]) => `${statusIs(node, status)} && '${word}' || `).join('')}'skipped')`;
}

/** Where in the job an expression stands. */
export interface Position {
  wiring: Wiring;
  note: (text: string) => void;
  /** The earlier steps, by lower-case id. A `uses` step has no node, so its entry is undefined. */
  steps: ReadonlyMap<string, EarlierStep | undefined>;
  /** Expressions for `failure()` and `cancelled()`. */
  failed: string;
  cancelled: string;
  /** The variables that hold secrets, in lower case. */
  secretVariables: ReadonlySet<string>;
  /** The step's own variables, already rewritten. They are given if the expression is to go in the same `env`. */
  siblings?: ReadonlyMap<string, string>;
}

/** A context with the fixed keys after it, a function's name, or any other token. */
type Term = { root: string; keys: string[] } | { call: string } | { text: string };

function keyAt(tokens: Token[], at: number): { key: string; length: number } | undefined {
  const [first, second, third] = tokens.slice(at, at + 3);
  if (first?.type === TokenType.DOT && second?.type === TokenType.IDENTIFIER)
    return { key: second.lexeme, length: 2 };
  const isIndex = first?.type === TokenType.LEFT_BRACKET && third?.type === TokenType.RIGHT_BRACKET;
  const key = isIndex ? /^'([a-z_][\w-]*)'$/i.exec(second?.lexeme ?? '')?.[1] : undefined;
  return key === undefined ? undefined : { key, length: 3 };
}

/** Returns no terms if the text is not an expression. */
function parseTerms(source: string): Term[] {
  let tokens: Token[];
  try {
    tokens = tokenize(source).filter(({ type }) => type !== TokenType.EOF);
  } catch {
    return [];
  }
  const terms: Term[] = [];
  for (let at = 0, token = tokens[0]; token; token = tokens[at]) {
    const isName = token.type === TokenType.IDENTIFIER && tokens[at - 1]?.type !== TokenType.DOT;
    at++;
    if (!isName)
      terms.push({ text: token.lexeme.replace(/^(&&|\|\||[=!<>]=|[<>])$/, ' $& ').replace(/^,/, ', ') });
    else if (tokens[at]?.type === TokenType.LEFT_PAREN) {
      terms.push({ call: token.lexeme });
      if (STATUS_FUNCTIONS.has(token.lexeme.toLowerCase())) at += 2;
    } else {
      const keys: string[] = [];
      for (let next = keyAt(tokens, at); next; next = keyAt(tokens, at)) {
        keys.push(next.key);
        at += next.length;
      }
      terms.push({ root: token.lexeme.toLowerCase(), keys });
    }
  }
  return terms;
}

export function statusFunctionsIn(source: string): string[] {
  const calls = parseTerms(source).flatMap((term) => ('call' in term ? term.call.toLowerCase() : []));
  return calls.filter((name) => STATUS_FUNCTIONS.has(name));
}

/** Returns the key if the expression is just `root.key`. */
export function soleKeyOf(source: string, root: string): string | undefined {
  const [term, more] = parseTerms(source);
  return term && !more && 'root' in term && term.root === root && term.keys.length === 1
    ? term.keys[0]
    : undefined;
}

function isSecret(term: Term, secretVariables: ReadonlySet<string>): boolean {
  if (!('root' in term)) return false;
  const key = term.keys[0]?.toLowerCase() ?? '';
  if (term.root === 'env') return secretVariables.has(key);
  return term.root === 'secrets' || (term.root === 'github' && key === 'token');
}

export function holdsSecret(template: string, secretVariables: ReadonlySet<string>): boolean {
  return splitTemplate(template).some(
    (piece) =>
      typeof piece !== 'string' && parseTerms(piece.source).some((term) => isSecret(term, secretVariables)),
  );
}

/** Returns an expression that has the same value as the template. */
export function asExpression(template: string): string {
  const parts = splitTemplate(template);
  const values = parts.map((part) =>
    typeof part === 'string' ? `'${part.replaceAll("'", "''")}'` : part.source.trim(),
  );
  return `format(${[`'${parts.map((_, index) => `{${index}}`).join('')}'`, ...values].join(', ')})`;
}

function stepValue(keys: string[], { steps, wiring, note }: Position): string | undefined {
  const [id, member, ...rest] = keys;
  if (id === undefined || member === undefined) return undefined;
  const source = ['steps', ...keys].join('.');
  if (!steps.has(id.toLowerCase())) {
    note(`${source} names no earlier step, so it is empty`);
    return 'null';
  }
  const step = steps.get(id.toLowerCase());
  const part = member.toLowerCase();
  if (!step)
    return wiring.input(source, { type: part === 'outputs' && rest.length === 0 ? 'object' : 'string' });
  if (part === 'outcome' || part === 'conclusion') return stepResult(step, part);
  if (part !== 'outputs') return 'null';
  if (step.forgiven) note(`${source} is empty if that step fails, since a failed node has no outputs`);
  return ['nodes', step.node, 'outputs', ...rest].join('.');
}

function rewriteCall(name: string, { failed, cancelled }: Position): string {
  const success = cancelled === 'false' ? `!${failed}` : `(!${failed} && !${cancelled})`;
  const status = new Map(Object.entries({ success, failure: failed, always: 'true', cancelled }));
  return status.get(name.toLowerCase()) ?? name;
}

function rewriteTerm(term: Term, position: Position): string | undefined {
  if ('text' in term) return term.text;
  if ('call' in term) return rewriteCall(term.call, position);
  if (isSecret(term, position.secretVariables)) return undefined;
  const { root, keys } = term;
  const written = [root, ...keys].join('.');
  if (root === 'steps') return stepValue(keys, position);
  if (root === 'github') return written;
  if (root === 'env') {
    const sibling = position.siblings?.get(keys[0] ?? '');
    return sibling === undefined ? written : asExpression(sibling);
  }
  if (written === 'job.status') {
    return `(${position.cancelled} && 'cancelled' || ${position.failed} && 'failure' || 'success')`;
  }
  const known = ['inputs', 'matrix', 'vars', 'needs', 'runner', 'strategy', 'job'];
  return known.includes(root) ? position.wiring.context(root, keys) : undefined;
}

/** Rewrites one expression. If a graph cannot evaluate it, it becomes a required input and is never guessed. */
export function rewrite(source: string, position: Position, type = 'string'): string {
  const parts = parseTerms(source).map((term) => rewriteTerm(term, position));
  const rewritten = parts.join('');
  if (!parts.includes(undefined) && compile(rewritten, [], [])) return rewritten;
  const input = position.wiring.input(source.trim(), { type });
  position.note(`a graph cannot work out ${source.trim()}, so it is read from ${input}`);
  return input;
}

export function rewriteTemplate(template: string, position: Position): string {
  return splitTemplate(template)
    .map((piece) => (typeof piece === 'string' ? piece : `\${{ ${rewrite(piece.source, position)} }}`))
    .join('');
}
