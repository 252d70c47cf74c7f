// Guards and templates: from what the user wrote to an Expression.
import { type Diagnostic, type Path, errorAt } from '../base/diagnostics.js';
import { type Json, asText, isObject } from '../base/json.js';
import { type BareFields, type CompiledExpression, compile } from './expression/compile.js';
import { splitTemplate } from './expression/template.js';
import { jsonOf, memberOf } from './expression/values.js';
import type { Expression, Read, Scope } from './formula.js';

const STRING_LITERAL = /'[^']*'|"(?:[^"\\]|\\.)*"/gs;

/** Whether each `${{` is text in a string. One that reads a context was meant to be filled in, and never would be. */
function onlyQuotesBraces(guard: string): boolean {
  if (!guard.includes('${{') || guard.replace(STRING_LITERAL, ' ').includes('${{')) return false;
  return splitTemplate(guard).every(
    (piece) => typeof piece === 'string' || !compile(piece.source, [], [])?.reads.length,
  );
}

export function parseGuard(
  text: string,
  at: Path,
  faults: Diagnostic[],
  bare?: BareFields,
): Expression | undefined {
  const pieces = onlyQuotesBraces(text) ? [text.trim()] : splitTemplate(text.trim());
  const [only] = pieces;
  const fault = (rule: string, message: string, fix?: string) =>
    void faults.push(errorAt({ path: at }, rule, message, fix));
  if (only === undefined) return fault('expression-syntax', 'the guard is empty', 'remove it, or write one');
  if (pieces.length > 1) {
    const message = 'the guard has text outside its ${{ }}, so it would always be true';
    return fault('text-outside-expression', message, 'leave the braces out, or put one pair around it all');
  }
  const guard =
    typeof only === 'string' ? compile(only, at, faults, bare) : parseText(text.trim(), at, faults, bare);
  return guard && formulaOf(text, at, guard);
}

export function parseTemplate(
  value: Json,
  at: Path,
  faults: Diagnostic[],
  bare?: BareFields,
): Expression | undefined {
  const template = parseValue(value, at, faults, bare);
  return template && formulaOf(typeof value === 'string' ? value : JSON.stringify(value), at, template);
}

export function valueOfRead({ context, keys }: Read, scope: Scope): Json {
  return jsonOf(keys.reduce(memberOf, scope(context)));
}

function formulaOf(
  text: string,
  at: Path,
  { reads, evaluate, syntax, parts }: CompiledExpression,
): Expression {
  const distinct = new Map(reads.map((read) => [JSON.stringify(read), read]));
  return { text, at, reads: [...distinct.values()], evaluate, syntax, parts };
}

function constant(value: Json): CompiledExpression {
  return { reads: [], evaluate: () => value, parts: () => [] };
}

function combine(
  parts: (CompiledExpression | undefined)[],
  build: (values: Json[]) => Json,
): CompiledExpression | undefined {
  if (!parts.every((part) => part !== undefined)) return undefined;
  return {
    reads: parts.flatMap(({ reads }) => reads),
    evaluate: (scope) => build(parts.map((part) => part.evaluate(scope))),
    parts: () => parts.flatMap((part) => part.parts()),
  };
}

function parseValue(
  value: Json,
  at: Path,
  faults: Diagnostic[],
  bare?: BareFields,
): CompiledExpression | undefined {
  if (typeof value === 'string') return parseText(value, at, faults, bare);
  if (Array.isArray(value)) {
    const items = value.map((item, index) => parseValue(item, [...at, index], faults, bare));
    return combine(items, (values) => values);
  }
  if (!isObject(value)) return constant(value);
  const entries = Object.entries(value);
  const members = entries.map(([key, member]) => parseValue(member, [...at, key], faults, bare));
  return combine(members, (values) =>
    Object.fromEntries(entries.map(([key], index) => [key, values[index] ?? null])),
  );
}

function parseText(
  text: string,
  at: Path,
  faults: Diagnostic[],
  bare?: BareFields,
): CompiledExpression | undefined {
  const parts = splitTemplate(text).map((piece) => {
    if (typeof piece === 'string') return constant(piece);
    if (piece.closed) return compile(piece.source, at, faults, bare);
    const place = { path: at, text: piece.written.split('\n', 1)[0] };
    const fix = 'close it with }}, and any string inside it with its quote';
    return void faults.push(errorAt(place, 'expression-syntax', 'this ${{ is never closed', fix));
  });
  return parts.length === 1 ? parts[0] : combine(parts, (values) => values.map(asText).join(''));
}
