import type { Diagnostic } from '../../base/diagnostics.js';
import { parseJson } from './json-tree.js';
import { type ExactPlace, type Tree, Unreadable } from './tree.js';
import { parseYaml } from './yaml-tree.js';

/** Throws Unreadable, or gives the tree with the faults that did not stop it from being read. */
export function parse(file: string, text: string): { tree: Tree; faults: Diagnostic[] } {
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
  try {
    return parseWith(parseYaml, text);
  } catch (error) {
    throw (error instanceof Unreadable && missingDollar(text, error)) || error;
  }
}

/** To YAML, an unquoted `{{ x }}` is a map whose key is a map. */
function missingDollar(text: string, { fault }: Unreadable): Unreadable | undefined {
  const start = (fault.place as ExactPlace).span.start - 1;
  const written = /^\{\{[^{}\n]+\}\}/.exec(text.slice(Math.max(start, 0)))?.[0];
  if (!written || start < 0 || text[start - 1] === '$') return undefined;
  const span = { start, end: start + written.length };
  return new Unreadable(
    'syntax-error',
    `${written} has no "$", so YAML takes it for a map`,
    span,
    `write $${written}`,
  );
}

function parseWith(parser: typeof parseYaml, text: string): { tree: Tree; faults: Diagnostic[] } {
  const faults: Diagnostic[] = [];
  const tree = parser(text, faults);
  if (tree) return { tree, faults };
  throw new Unreadable('empty-file', 'the file is empty', { start: 0, end: 0 }, 'a graph needs "nodes"');
}
