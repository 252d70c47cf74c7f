// Reads a guard as logic (tests joined by and, or and not), and decides whether one condition implies another.
import { type Expr, Parser, data } from '@actions/expressions';
import * as ast from '@actions/expressions/ast';
import { TokenType } from '@actions/expressions/lexer';
import { tokenize } from '../../graph/expression/compile.js';
import type { Edge, GraphNode, GuardedChoice } from '../../graph/model.js';

type Relation = '==' | '<' | '<=' | '>' | '>=';

export interface Test {
  /** What is tested, spelled the same for expressions that are written alike. A state field has no `state.` prefix. */
  subject: string;
  /** This is absent when the test only asks whether the subject counts as true. */
  comparison?: { relation: Relation; value: number | string | boolean };
  holds: boolean;
}

export type Condition = Test | { needs: 'all' | 'any'; parts: Condition[] };
export type GuardedEdge = Edge & { choice: GuardedChoice };

const mirrored: Record<Relation, Relation> = { '==': '==', '<': '>', '<=': '>=', '>': '<', '>=': '<=' };

export function guardedEdges({ outgoing }: GraphNode): GuardedEdge[] {
  return outgoing.filter((edge): edge is GuardedEdge => typeof edge.choice === 'object');
}

/** Returns undefined if the guard is not a valid expression, as in a design that uses another language. */
export function parseCondition({ text }: { text: string }): Condition | undefined {
  try {
    const tokens = tokenize(text.trim().replace(/^\$\{\{(.*)\}\}$/s, '$1'));
    const names = tokens.filter(({ type }) => type === TokenType.IDENTIFIER).map(({ lexeme }) => lexeme);
    return toCondition(new Parser(tokens, names, []).parse());
  } catch {
    return undefined;
  }
}

export function not(condition: Condition): Condition {
  if ('subject' in condition) return { ...condition, holds: !condition.holds };
  return { needs: condition.needs === 'all' ? 'any' : 'all', parts: condition.parts.map(not) };
}

export function listTests(condition: Condition): Test[] {
  return 'subject' in condition ? [condition] : condition.parts.flatMap(listTests);
}

function toCondition(tree: Expr): Condition {
  if (tree instanceof ast.Grouping) return toCondition(tree.group);
  if (tree instanceof ast.Unary) return not(toCondition(tree.expr));
  if (tree instanceof ast.Logical) {
    return { needs: tree.operator.type === TokenType.AND ? 'all' : 'any', parts: tree.args.map(toCondition) };
  }
  return tree instanceof ast.Binary ? toComparison(tree) : { subject: spell(tree), holds: true };
}

function toComparison({ left, operator, right }: ast.Binary): Test {
  const holds = operator.type !== TokenType.BANG_EQUAL;
  const relation = holds ? (operator.lexeme as Relation) : '==';
  const [before, after] = [readConstant(left), readConstant(right)];
  if (after !== undefined) return { subject: spell(left), comparison: { relation, value: after }, holds };
  if (before === undefined) return { subject: `(${spell(left)} ${relation} ${spell(right)})`, holds };
  return { subject: spell(right), comparison: { relation: mirrored[relation], value: before }, holds };
}

function readConstant(tree: Expr): number | string | boolean | undefined {
  if (!(tree instanceof ast.Literal)) return undefined;
  const { literal } = tree;
  if (literal instanceof data.NumberData) return Number.isFinite(literal.value) ? literal.value : undefined;
  return literal instanceof data.StringData || literal instanceof data.BooleanData
    ? literal.value
    : undefined;
}

function spell(tree: Expr): string {
  if (tree instanceof ast.Grouping) return spell(tree.group);
  if (tree instanceof ast.ContextAccess) return tree.name.lexeme;
  if (tree instanceof ast.Literal) return JSON.stringify(readConstant(tree)) ?? tree.token.lexeme;
  if (tree instanceof ast.Unary) return `(!${spell(tree.expr)})`;
  if (tree instanceof ast.Binary) return `(${spell(tree.left)} ${tree.operator.lexeme} ${spell(tree.right)})`;
  if (tree instanceof ast.Logical) return `(${tree.args.map(spell).join(` ${tree.operator.lexeme} `)})`;
  if (tree instanceof ast.FunctionCall) return `${tree.functionName.lexeme}(${tree.args.map(spell).join()})`;
  if (!(tree instanceof ast.IndexAccess)) return '*';
  const [holder, key] = [spell(tree.expr), spell(tree.index)];
  return holder === 'state' && /^"[\w-]+"$/.test(key) ? key.slice(1, -1) : `${holder}[${key}]`;
}

/** Cases multiply with each `||`, so the search gives up after looking at this many parts. */
const MOST_STEPS = 400;

const relations: Record<Relation, (a: number, b: number) => boolean> = {
  '==': (a, b) => a === b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

/** Whether the premise forces the conclusion. True is always right, but false may mean that it cannot be told. */
export function implies(premise: Condition, conclusion: Condition): boolean {
  return !canHold([premise, not(conclusion)]) && canHold([premise]);
}

function canHold(conditions: Condition[]): boolean {
  let steps = 0;
  const search = ([next, ...rest]: Condition[], assumed: Test[]): boolean => {
    if (!next || ++steps > MOST_STEPS) return true;
    if ('subject' in next) {
      const alike = assumed.filter(({ subject }) => subject === next.subject);
      return !alike.some((test) => clash(test, next)) && someNumberFits([...alike, next])
        ? search(rest, [...assumed, next])
        : false;
    }
    if (next.needs === 'all') return search([...next.parts, ...rest], assumed);
    return next.parts.some((part) => search([part, ...rest], assumed));
  };
  return search(conditions, []);
}

function clash(a: Test, b: Test): boolean {
  const [one, other] = [a.comparison, b.comparison];
  if (one?.relation !== other?.relation) return false;
  if (one?.value === other?.value) return a.holds !== b.holds;
  return a.holds && b.holds && one?.relation === '==' && areDistinct(one.value, other?.value);
}

/** Whether no value can equal both. Expressions ignore case, and 0 equals both '' and '0'. */
function areDistinct(a: unknown, b: unknown): boolean {
  if (typeof a === 'boolean') return typeof b === 'boolean';
  if (typeof a !== 'string' || typeof b !== 'string') return false;
  return a.toUpperCase() !== b.toUpperCase() && (Number.isNaN(Number(a)) || Number.isNaN(Number(b)));
}

/** Tries each bound, a number in each gap between them, and a value that is no number at all. */
function someNumberFits(tests: Test[]): boolean {
  const bounds = tests.flatMap(({ comparison, holds }) =>
    typeof comparison?.value === 'number'
      ? { compare: relations[comparison.relation], value: comparison.value, holds }
      : [],
  );
  const values = bounds.map(({ value }) => value).sort((a, b) => a - b);
  const gaps = values.map((value, index) => value / 2 + (values[index + 1] ?? Infinity) / 2);
  return [NaN, -Infinity, ...values, ...gaps].some((sample) =>
    bounds.every(({ compare, value, holds }) => compare(sample, value) === holds),
  );
}
