import type { Fault } from '../finding.js';
import { parseJson } from './json-tree.js';
import { type Tree, Unreadable } from './tree.js';
import { parseYaml } from './yaml-tree.js';

/** Throws Unreadable, or gives the tree with the faults that did not stop it from being read. */
export function parse(file: string, text: string): { tree: Tree; faults: Fault[] } {
  const namedJson = /\.json$/i.test(file);
  if (namedJson || /^\s*\{\s*"/.test(text)) {
    try {
      return parseWith(parseJson, text);
    } catch (error) {
      // YAML in flow style can start just like JSON.
      const mayBeYaml = !namedJson && error instanceof Unreadable && error.fault.rule === 'syntax-error';
      if (!mayBeYaml) throw error;
    }
  }
  return parseWith(parseYaml, text);
}

function parseWith(parser: typeof parseYaml, text: string): { tree: Tree; faults: Fault[] } {
  const faults: Fault[] = [];
  const tree = parser(text, faults);
  if (tree) return { tree, faults };
  throw new Unreadable('empty-file', 'the file is empty', { start: 0, end: 0 }, 'a graph needs "nodes"');
}
