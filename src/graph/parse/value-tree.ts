// The tree of a program's own value, which stands in no text.
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { MAX_NESTING } from '../limits.js';
import { type Entry, type Span, type Tree, tooDeep } from './tree.js';

export const NOWHERE: Span = { start: 0, end: 0 };

/** A Map counts as an object, and a member that is undefined as absent. */
export function valueTree(root: unknown, faults: Diagnostic[]): Tree {
  const at: (string | number)[] = [];

  function memberTree(value: unknown, step: string | number): Tree {
    if (at.push(step) > MAX_NESTING) throw tooDeep(NOWHERE);
    const tree = treeOf(value);
    at.pop();
    return tree;
  }

  function entriesOf(object: object): Map<string, Entry> {
    const entries = new Map<string, Entry>();
    const add = (member: unknown, key: string) =>
      member === undefined || entries.set(key, { key: NOWHERE, value: memberTree(member, key) });
    if (object instanceof Map) object.forEach(add);
    else Object.keys(object).forEach((key) => add((object as Record<string, unknown>)[key], key));
    return entries;
  }

  function treeOf(value: unknown): Tree {
    if (
      typeof value === 'string' ||
      typeof value === 'number' ||
      typeof value === 'boolean' ||
      value === null
    )
      return { kind: 'scalar', start: 0, end: 0, value };
    if (Array.isArray(value))
      return { kind: 'list', start: 0, end: 0, items: [...(value as unknown[])].map(memberTree) };
    if (typeof value === 'object') return { kind: 'map', start: 0, end: 0, entries: entriesOf(value) };
    faults.push(
      errorAt({ path: [...at] }, 'wrong-type', `"${at.join('.')}" cannot be of type ${typeof value}`),
    );
    return treeOf(null);
  }

  return treeOf(root);
}
