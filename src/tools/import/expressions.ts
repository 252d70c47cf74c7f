// Rewrites a workflow's expressions as a graph's.
import { type Token, TokenType } from '@actions/expressions/lexer';
import { compile, tokensOf } from '../../graph/expression/compile.js';
import { splitTemplate } from '../../graph/expression/template.js';
import { type EarlierStep, STATUS_FUNCTIONS, stepResult } from './status.js';
import type { Wiring } from './wiring.js';

/** Where in the job an expression stands. */
export interface Position {
  wiring: Wiring;
  note: (text: string) => void;
  /** By lower-case id. A `uses` step has no node. */
  steps: ReadonlyMap<string, EarlierStep | undefined>;
  /** Expressions for `failure()` and `cancelled()`. */
  failed: string;
  cancelled: string;
  /** The variables that hold secrets, in lower case. */
  secretVariables: ReadonlySet<string>;
  /** The step's own variables, already rewritten, where the expression will stand beside them. */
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

/** Empty if the text is not an expression. */
function termsOf(source: string): Term[] {
  let tokens: Token[];
  try {
    tokens = tokensOf(source).filter(({ type }) => type !== TokenType.EOF);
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
  const calls = termsOf(source).flatMap((term) => ('call' in term ? term.call.toLowerCase() : []));
  return calls.filter((name) => STATUS_FUNCTIONS.has(name));
}

/** The key, if the expression is just `root.key`. */
export function soleKeyOf(source: string, root: string): string | undefined {
  const [term, more] = termsOf(source);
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
      typeof piece !== 'string' && termsOf(piece.source).some((term) => isSecret(term, secretVariables)),
  );
}

/** An expression whose value is that of the template. */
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

/** What a graph cannot work out becomes a required input, so that nothing runs on a guess. */
export function rewrite(source: string, position: Position, type = 'string'): string {
  const parts = termsOf(source).map((term) => rewriteTerm(term, position));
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
