// A guard as logic: tests joined by and, or and not.
import { type Expr, Parser, data } from '@actions/expressions';
import * as ast from '@actions/expressions/ast';
import { TokenType } from '@actions/expressions/lexer';
import { tokensOf } from '../../graph/expression/compile.js';
import type { Edge, GraphNode, GuardedChoice } from '../../graph/model.js';

export type Relation = '==' | '<' | '<=' | '>' | '>=';

export interface Test {
  /** Equal for expressions that are written alike. A field's starts with its bare name. */
  subject: string;
  /** Absent when all that is known is whether the subject counts as true. */
  comparison?: { relation: Relation; value: number | string | boolean };
  holds: boolean;
}

export type Condition = Test | { needs: 'all' | 'any'; parts: Condition[] };
export type GuardedEdge = Edge & { choice: GuardedChoice };

const mirrored: Record<Relation, Relation> = { '==': '==', '<': '>', '<=': '>=', '>': '<', '>=': '<=' };

export function guardedEdges({ outgoing }: GraphNode): GuardedEdge[] {
  return outgoing.filter((edge): edge is GuardedEdge => typeof edge.choice === 'object');
}

/** Undefined for a guard in another language. */
export function conditionOf({ text }: { text: string }): Condition | undefined {
  try {
    const tokens = tokensOf(text.trim().replace(/^\$\{\{(.*)\}\}$/s, '$1'));
    const names = tokens.filter(({ type }) => type === TokenType.IDENTIFIER).map(({ lexeme }) => lexeme);
    return logicOf(new Parser(tokens, names, []).parse());
  } catch {
    return undefined;
  }
}

export function not(condition: Condition): Condition {
  if ('subject' in condition) return { ...condition, holds: !condition.holds };
  return { needs: condition.needs === 'all' ? 'any' : 'all', parts: condition.parts.map(not) };
}

export function testsOf(condition: Condition): Test[] {
  return 'subject' in condition ? [condition] : condition.parts.flatMap(testsOf);
}

function logicOf(tree: Expr): Condition {
  if (tree instanceof ast.Grouping) return logicOf(tree.group);
  if (tree instanceof ast.Unary) return not(logicOf(tree.expr));
  if (tree instanceof ast.Logical) {
    return { needs: tree.operator.type === TokenType.AND ? 'all' : 'any', parts: tree.args.map(logicOf) };
  }
  return tree instanceof ast.Binary ? comparisonOf(tree) : { subject: spell(tree), holds: true };
}

function comparisonOf({ left, operator, right }: ast.Binary): Test {
  const holds = operator.type !== TokenType.BANG_EQUAL;
  const relation = holds ? (operator.lexeme as Relation) : '==';
  const [before, after] = [constantOf(left), constantOf(right)];
  if (after !== undefined) return { subject: spell(left), comparison: { relation, value: after }, holds };
  if (before === undefined) return { subject: `(${spell(left)} ${relation} ${spell(right)})`, holds };
  return { subject: spell(right), comparison: { relation: mirrored[relation], value: before }, holds };
}

function constantOf(tree: Expr): number | string | boolean | undefined {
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
  if (tree instanceof ast.Literal) return JSON.stringify(constantOf(tree)) ?? tree.token.lexeme;
  if (tree instanceof ast.Unary) return `(!${spell(tree.expr)})`;
  if (tree instanceof ast.Binary) return `(${spell(tree.left)} ${tree.operator.lexeme} ${spell(tree.right)})`;
  if (tree instanceof ast.Logical) return `(${tree.args.map(spell).join(` ${tree.operator.lexeme} `)})`;
  if (tree instanceof ast.FunctionCall) return `${tree.functionName.lexeme}(${tree.args.map(spell).join()})`;
  if (!(tree instanceof ast.IndexAccess)) return '*';
  const [holder, key] = [spell(tree.expr), spell(tree.index)];
  return holder === 'state' && /^"[\w-]+"$/.test(key) ? key.slice(1, -1) : `${holder}[${key}]`;
}
