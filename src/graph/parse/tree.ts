// What YAML and JSON are both parsed into: values that know where they stand in the text.
import type { Diagnostic, Path, Place } from '../../base/diagnostics.js';
import type { Json } from '../../base/json.js';
import { readsBack } from '../../base/numbers.js';
import { MAX_NESTING, MAX_NODES } from '../limits.js';

export interface Span {
  start: number;
  end: number;
}

export interface Scalar extends Span {
  kind: 'scalar';
  value: null | boolean | number | string;
  /** How a number was typed, if it would not read back the same. */
  numeral?: string;
}

export interface List extends Span {
  kind: 'list';
  items: Tree[];
}

export interface Mapping extends Span {
  kind: 'map';
  entries: Map<string, Entry>;
}

export interface Entry {
  key: Span;
  value: Tree;
}

/** An alias is the very same object as its anchor's value. */
export type Tree = Scalar | List | Mapping;

/** A place that no path leads to, such as a syntax error or the second of two equal keys. */
export interface ExactPlace extends Place {
  span: Span;
}

function exactly(span: Span): ExactPlace {
  return { path: [], span };
}

/** Ends parsing: nothing in the file is usable. */
export class Unreadable extends Error {
  readonly fault: Diagnostic;

  constructor(rule: string, message: string, span: Span, fix?: string) {
    super(message);
    this.fault = { rule, severity: 'error', message, place: exactly(span), ...(fix && { fix }) };
  }
}

export function tooDeep(span: Span): Unreadable {
  return new Unreadable('limit-exceeded', `nesting is deeper than the limit of ${MAX_NESTING} levels`, span);
}

export function tooManyNodes(span: Span): Unreadable {
  const message = `the graph has more than the limit of ${MAX_NODES.toLocaleString('en-US')} nodes`;
  return new Unreadable('limit-exceeded', message, span, 'split it into several graphs');
}

/** Adds an entry to the map at `at`. Of two equal keys the first is kept and the second reported. */
export function addEntry(map: Mapping, at: Path, name: string, entry: Entry, faults: Diagnostic[]): void {
  const holdsNodes = at.length === 1 && at[0] === 'nodes';
  const first = map.entries.get(name);
  if (!first) {
    map.entries.set(name, entry);
    if (holdsNodes && map.entries.size > MAX_NODES) throw tooManyNodes(entry.key);
    return;
  }
  faults.push({
    rule: holdsNodes ? 'duplicate-id' : 'duplicate-key',
    severity: 'error',
    message: holdsNodes ? `two nodes have the id "${name}"` : `the key "${name}" is given twice`,
    place: exactly(entry.key),
    fix: holdsNodes ? 'rename or remove one of them' : 'remove one of them',
    related: [{ place: exactly(first.key), message: 'first given here' }],
  });
}

/** `source` is the scalar as it was typed. */
export function scalarOf(value: Scalar['value'], source: string, { start, end }: Span): Scalar {
  const scalar: Scalar = { kind: 'scalar', start, end, value };
  return typeof value === 'number' && !readsBack(source) ? { ...scalar, numeral: source } : scalar;
}

function jsonWith(valueOf: (scalar: Scalar) => Json): (tree: Tree) => Json {
  return function convert(tree): Json {
    if (tree.kind === 'scalar') return valueOf(tree);
    if (tree.kind === 'list') return tree.items.map(convert);
    return Object.fromEntries(Array.from(tree.entries, ([name, { value }]) => [name, convert(value)]));
  };
}

/** A number that would not read back the same stays text. */
export const toJson = jsonWith(({ numeral, value }) => numeral ?? value);

/** Every number is one, as the `maximum: 1.0` of a JSON Schema must be. */
export const toJsonWithNumbers = jsonWith(({ value }) => value);
