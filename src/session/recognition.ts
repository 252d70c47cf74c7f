// Tells graphs and scenario files from the other YAML and JSON in a repository. A broken one must still be found.
import { nearestName } from '../base/text.js';
import { dagSchema } from '../graph/dag/schema.js';
import { type ParsedFile, parseText, peekAt } from '../graph/parse/file.js';
import { withPlainSpaces } from '../graph/parse/pasting.js';
import type { Mapping, Tree } from '../graph/parse/tree.js';
import { isFreeKey } from '../graph/shape/unknown-key.js';

/** Keys that a graph's nodes have, and that the nodes of a cluster or a drawing do not. */
const nodeKeys = ['run', 'script', 'agent', 'approval', 'after', 'for_each', 'side_effects', 'purpose'];

const NODE_KEY = new RegExp(`[\\s{,]["']?(${nodeKeys.join('|')})["']?\\s*:`);
/** Spares parsing the many files, some of them large, that have no key like `nodes` or `graph`. */
const LIKELY_KEY = /\b([nodes]{4,6}|n\w{0,2}des?|nod\w{1,3}|graph)["']?\s*:/i;
const OUR_SCHEMA = /\$schema\W.{0,200}\b(dag|graph-spec)\.schema\.json/;

/** `doubtful` is for a file that has `nodes` and nothing else of a graph. */
export type Recognition = { parsed: ParsedFile } | 'graph' | 'doubtful' | 'other';

const childOf = (tree: Tree | undefined, key: string) =>
  tree?.kind === 'map' ? tree.entries.get(key)?.value : undefined;

/** Judges by the text alone, for a file that may not parse. */
function hasTopKey(text: string, key: string): boolean {
  const isFlowStyle = /^(\s*(#|```).*\n)*\s*\{(?!\{)/.test(text);
  const indent = /^ *(?=[\w"'])/m.exec(text)?.[0] ?? '';
  return new RegExp(`${isFlowStyle ? '[\\s{,]' : `^(${indent})?`}["']?${key}["']?\\s*:`, 'm').test(text);
}

function holdsOurNodes(tree: Tree): boolean {
  if (tree.kind === 'scalar') return false;
  const nodes = tree.kind === 'list' ? tree.items : Array.from(tree.entries.values(), ({ value }) => value);
  return nodes.some((node) => nodeKeys.some((key) => childOf(node, key)));
}

function hasShapeOfGraph(root: Mapping): boolean {
  const [nodes, header] = [childOf(root, 'nodes'), childOf(root, 'graph')];
  if (childOf(root, 'schema_version') && (nodes ?? header)) return true;
  if (childOf(header, 'entry') && (nodes ?? childOf(header, 'terminals'))) return true;
  const entries = [...root.entries];
  if (entries.some(([key, { value }]) => holdsOurNodes(value) && nearestName(key.toLowerCase(), ['nodes'])))
    return true;
  const hasOnlyOurKeys = entries.every(([key]) => isFreeKey(key) || Object.hasOwn(dagSchema.shape, key));
  return hasOnlyOurKeys && (nodes?.kind === 'map' || isBlank(nodes));
}

const isBlank = (tree?: Tree) => tree?.kind === 'scalar' && tree.value === null;

/** A graph comes with its tree, unless its text had to be mended first and so must be read again. */
export function recognizeGraph(file: string): Recognition {
  const { text: written, isWhole } = peekAt(file);
  const text = withPlainSpaces(written);
  if (OUR_SCHEMA.test(text)) return 'graph';
  if (!LIKELY_KEY.test(text)) return 'other';
  const parsed = parseText(file, text);
  const { tree } = parsed;
  if (tree?.kind === 'map' && hasShapeOfGraph(tree))
    return isWhole && text === written ? { parsed } : 'graph';
  const nodes = childOf(tree, 'nodes');
  if (tree ? !nodes : !hasTopKey(text, 'nodes')) return 'other';
  // `nodes` is blank when its entries have lost their indentation.
  if (tree && !isBlank(nodes)) return 'doubtful';
  return NODE_KEY.test(text) || /^[\s{"']*nodes\b/.test(text) ? 'graph' : 'doubtful';
}

export function looksLikeGraph(file: string): boolean {
  const recognition = recognizeGraph(file);
  return recognition !== 'other' && recognition !== 'doubtful';
}

export function looksLikeScenarios(file: string): boolean {
  return hasTopKey(withPlainSpaces(peekAt(file).text), 'scenarios');
}
