// One expression, without its braces.
import { Evaluator, type Expr, Lexer, Parser, data } from '@actions/expressions';
import * as ast from '@actions/expressions/ast';
import { MAX_EXPRESSION_LENGTH } from '@actions/expressions/errors';
import { type Token, TokenType } from '@actions/expressions/lexer';
import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import { messageOf } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import { LazyObject, type Part, type Read, type Scope } from '../formula.js';
import { CheckingEvaluator, ConfusionError, type Use, findComparisons, findUses } from './condition.js';
import { functions } from './functions.js';
import { nameFaults } from './names.js';
import { fromData, keysOf, memberOf, toData } from './values.js';

export interface CompiledExpression {
  reads: readonly Read[];
  evaluate: (scope: Scope) => Json;
  syntax?: () => Expr;
  parts: () => Part[];
}

class Contexts extends data.Dictionary {
  constructor(private readonly scope: Scope) {
    super();
  }

  override get(name: string): data.ExpressionData {
    const context = name.toLowerCase();
    return toData(context === 'state' ? stateWithOutputs(this.scope) : this.scope(context));
  }
}

/** `state['workflow:build']` is another way to write `nodes.build.outputs`. */
function nodeInStateKey(key: string | undefined): string | undefined {
  return /^workflow:(.*)$/is.exec(key ?? '')?.[1];
}

function stateWithOutputs(scope: Scope): LazyObject {
  return new LazyObject(
    () => keysOf(scope('state')),
    (key) => {
      const id = nodeInStateKey(key);
      return id === undefined
        ? memberOf(scope('state'), key)
        : memberOf(memberOf(scope('nodes'), id), 'outputs');
    },
  );
}

export const contexts = ['inputs', 'state', 'env', 'github', 'item', 'loop', 'failure', 'nodes'];

/** The state fields that may be named without `state.`, in lower case. One hides a context of the same name. */
export type BareFields = Pick<ReadonlySet<string>, 'has'>;

export function compile(
  source: string,
  at: Path,
  faults: Diagnostic[],
  bare?: BareFields,
): CompiledExpression | undefined {
  try {
    const tokens = bare ? qualified(tokensOf(source), bare) : tokensOf(source);
    const misnamed = nameFaults(tokens, contexts, at);
    if (misnamed.length > 0) return void faults.push(...misnamed);
    const tree = new Parser(tokens, contexts, []).parse();
    let comparisons: Use[] | undefined;
    return {
      reads: readsOf(tree),
      evaluate: (scope) => evaluateTemplate(tree, scope, (comparisons ??= findComparisons(tree))),
      syntax: () => tree,
      parts: () => [{ tree, at }],
    };
  } catch (error) {
    return void faults.push(syntaxFault(messageOf(error), source, at));
  }
}

export function evaluateTree(tree: Expr, scope: Scope): Json {
  return fromData(new Evaluator(tree, new Contexts(scope), functions).evaluate());
}

/** Throws a ConfusionError where the language would mistake text for a boolean, or misorder numbers. */
export function evaluateCondition(tree: Expr, scope: Scope): Json {
  return fromData(new CheckingEvaluator(tree, new Contexts(scope), findUses(tree)).evaluate());
}

function evaluateTemplate(tree: Expr, scope: Scope, comparisons: readonly Use[]): Json {
  if (comparisons.length === 0) return evaluateTree(tree, scope);
  try {
    return fromData(new CheckingEvaluator(tree, new Contexts(scope), comparisons).evaluate());
  } catch (error) {
    throw error instanceof ConfusionError ? new Error(`it ${error.message}`, { cause: error }) : error;
  }
}

function syntaxFault(problem: string, source: string, path: Path): Diagnostic {
  const cause = problem
    .replace(/\. Located at position .*/s, '')
    .replace(/^./, (first) => first.toLowerCase());
  const fix = cause.endsWith("symbol: '='") ? 'compare with ==' : undefined;
  const place = { path, text: source.trim().split('\n', 1)[0] };
  return errorAt(place, 'expression-syntax', `this is not a valid expression: ${cause}`, fix);
}

export function tokensOf(source: string): Token[] {
  if (!source.trim()) throw new Error('it is empty');
  if (source.length > MAX_EXPRESSION_LENGTH) {
    throw new Error(
      `it is longer than the limit of ${MAX_EXPRESSION_LENGTH.toLocaleString('en-US')} characters`,
    );
  }
  const { tokens } = new Lexer(source.replace(/'[^']*'|"(?:[^"\\]|\\.)*"/gs, singleQuoted)).lex();
  for (const token of tokens) {
    // The lexer undoubles only the first quote in a string.
    if (token.type === TokenType.STRING) token.value = token.lexeme.slice(1, -1).replaceAll("''", "'");
  }
  return tokens;
}

function qualified(tokens: Token[], bare: BareFields): Token[] {
  return tokens.flatMap((token, index) => {
    const isRoot =
      token.type === TokenType.IDENTIFIER &&
      tokens[index - 1]?.type !== TokenType.DOT &&
      tokens[index + 1]?.type !== TokenType.LEFT_PAREN;
    if (!isRoot || !bare.has(token.lexeme.toLowerCase())) return token;
    return [{ ...token, lexeme: 'state' }, { ...token, type: TokenType.DOT, lexeme: '.' }, token];
  });
}

function singleQuoted(literal: string): string {
  if (literal.startsWith("'")) return literal;
  try {
    return `'${(JSON.parse(literal) as string).replaceAll("'", "''")}'`;
  } catch {
    throw new Error(`${literal} is not a JSON string, so it needs single quotes`);
  }
}

export function readsOf(tree: Expr): Read[] {
  const reads: Read[] = [];
  const pending = [tree];
  for (let next = pending.pop(); next; next = pending.pop()) {
    let keys: string[] = [];
    while (next instanceof ast.IndexAccess || next instanceof ast.Grouping) {
      if (next instanceof ast.Grouping) {
        next = next.group;
        continue;
      }
      keys = next.index instanceof ast.Literal ? [next.index.literal.coerceString(), ...keys] : [];
      pending.push(next.index);
      next = next.expr;
    }
    if (next instanceof ast.ContextAccess) reads.push(readOf(next.name.lexeme.toLowerCase(), keys));
    else pending.push(...operandsOf(next).toReversed());
  }
  return reads;
}

function readOf(context: string, keys: string[]): Read {
  const id = context === 'state' ? nodeInStateKey(keys[0]) : undefined;
  return id === undefined ? { context, keys } : { context: 'nodes', keys: [id, 'outputs', ...keys.slice(1)] };
}

function operandsOf(expression: Expr): Expr[] {
  if (expression instanceof ast.Unary) return [expression.expr];
  if (expression instanceof ast.Binary) return [expression.left, expression.right];
  return expression instanceof ast.Logical || expression instanceof ast.FunctionCall ? expression.args : [];
}
