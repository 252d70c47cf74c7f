// Parses JSON into a tree. JSON is also YAML, but the YAML parser is many times slower on a large file.
import { printParseErrorCode, visit } from 'jsonc-parser';
import type { Diagnostic } from '../../base/diagnostics.js';
import { MAX_NESTING } from '../limits.js';
import {
  type List,
  type Mapping,
  ParseError,
  type Scalar,
  type Span,
  type Tree,
  addEntry,
  createScalar,
  tooDeep,
} from './tree.js';

export function parseJson(text: string, diagnostics: Diagnostic[]): Tree | undefined {
  const open: { tree: List | Mapping; at: (string | number)[] }[] = [];
  let root: Tree | undefined;
  let name = '';
  let key: Span = { start: 0, end: 0 };

  function add(value: Tree): void {
    const parent = open.at(-1);
    if (!parent) root = value;
    else if (parent.tree.kind === 'list') parent.tree.items.push(value);
    else addEntry(parent.tree, parent.at, name, { key, value }, diagnostics);
  }

  function begin(tree: List | Mapping): void {
    if (open.length >= MAX_NESTING) throw tooDeep(tree);
    const parent = open.at(-1);
    const at = parent ? [...parent.at, parent.tree.kind === 'list' ? parent.tree.items.length : name] : [];
    add(tree);
    open.push({ tree, at });
  }

  function end(offset: number): void {
    const closed = open.pop();
    if (closed) closed.tree.end = offset + 1;
  }

  visit(
    text,
    {
      onObjectBegin: (start) => begin({ kind: 'map', start, end: start + 1, entries: new Map() }),
      onArrayBegin: (start) => begin({ kind: 'list', start, end: start + 1, items: [] }),
      onObjectEnd: end,
      onArrayEnd: end,
      onObjectProperty(property, start, length) {
        name = property;
        key = { start, end: start + length };
      },
      onLiteralValue(literal: Scalar['value'], start, length) {
        const overflows = typeof literal === 'number' && !Number.isFinite(literal);
        const source = text.slice(start, start + length);
        add(createScalar(overflows ? source : literal, source, { start, end: start + length }));
      },
      onError(code, start, length) {
        const cause = printParseErrorCode(code).replace(/\B[A-Z]/g, ' $&');
        const span = { start, end: start + length };
        throw new ParseError('syntax-error', `this is not valid JSON: ${cause.toLowerCase()}`, span);
      },
    },
    { allowEmptyContent: true },
  );
  return root;
}
