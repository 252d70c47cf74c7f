import {
  type Alias,
  type ParsedNode,
  type Scalar as YamlScalar,
  type YAMLMap,
  isAlias,
  isMap,
  isScalar,
} from 'yaml';
import type { Diagnostic, Path } from '../../base/diagnostics.js';
import { MAX_EXPANDED_VALUES, MAX_NESTING } from '../limits.js';
import {
  type Mapping,
  type Scalar,
  type Span,
  type Tree,
  Unreadable,
  addEntry,
  scalarOf,
  tooDeep,
} from './tree.js';
import { parseDocument } from './yaml-document.js';

/** Long text counts as several values, or aliases could multiply it without bound. */
const CHARACTERS_PER_VALUE = 64;

interface Anchor {
  /** Absent while the anchored value is itself being read. */
  tree?: Tree;
  values: number;
  height: number;
}

export function parseYaml(text: string, faults: Diagnostic[]): Tree | undefined {
  const contents = parseDocument(text);
  return contents ? new TreeBuilder(faults).build(contents, []) : undefined;
}

/** Shares each anchored value among its aliases, and only counts what spelling them out would cost. */
class TreeBuilder {
  private readonly anchors = new Map<string, Anchor>();
  private values = 0;
  private deepest = 0;

  constructor(private readonly faults: Diagnostic[]) {}

  build(node: ParsedNode, at: Path): Tree {
    if (isAlias(node)) return this.resolve(node, at);
    if (!node.anchor) return this.convert(node, at);
    const anchor: Anchor = { values: 0, height: 0 };
    this.anchors.set(node.anchor, anchor);
    const { values, deepest } = this;
    this.deepest = at.length;
    anchor.tree = this.convert(node, at);
    anchor.values = this.values - values;
    anchor.height = this.deepest - at.length;
    this.deepest = Math.max(deepest, this.deepest);
    return anchor.tree;
  }

  private convert(node: Exclude<ParsedNode, Alias.Parsed>, at: Path): Tree {
    const span = spanOf(node);
    if (node.tag && !node.tag.startsWith('tag:yaml.org,2002:')) {
      // Left alone, `when: ! inputs.dry` would silently lose its negation.
      const message = 'YAML takes a value that starts with "!" as a tag';
      throw new Unreadable('syntax-error', message, span, 'put the whole value in quotes');
    }
    this.values++;
    if (isScalar(node)) {
      this.values += Math.floor((span.end - span.start) / CHARACTERS_PER_VALUE);
      return scalarOf(valueOf(node), node.source, span);
    }
    this.descendTo(at.length + 1, span);
    if (isMap(node)) return this.convertMap(node, at);
    const items = node.items.map((item, index) => this.build(item, [...at, index]));
    return { kind: 'list', start: span.start, end: span.end, items };
  }

  private convertMap(node: YAMLMap.Parsed, at: Path): Mapping {
    const map: Mapping = { kind: 'map', start: node.range[0], end: node.range[1], entries: new Map() };
    const merged: Tree[] = [];
    for (const pair of node.items) {
      const key = spanOf(pair.key);
      const name = this.nameOf(pair.key, at);
      const value: Tree = pair.value
        ? this.build(pair.value, [...at, name])
        : { kind: 'scalar', ...key, value: null };
      if (name === '<<' && isScalar(pair.key) && pair.key.type === 'PLAIN') merged.push(value);
      else addEntry(map, at, name, { key, value }, this.faults);
    }
    for (const source of merged.flatMap((tree) => (tree.kind === 'list' ? tree.items : [tree]))) {
      if (source.kind !== 'map') throw new Unreadable('syntax-error', '"<<" can only merge maps', source);
      for (const [name, entry] of source.entries) {
        if (!map.entries.has(name)) addEntry(map, at, name, entry, this.faults);
      }
    }
    return map;
  }

  private nameOf(key: ParsedNode, at: Path): string {
    const tree = this.build(key, at);
    if (tree.kind === 'scalar') return isScalar(key) ? key.source : (tree.numeral ?? String(tree.value));
    const fix = 'if this is an expression, put the whole value in quotes';
    throw new Unreadable('syntax-error', 'a key must be text, not a list or a map', spanOf(key), fix);
  }

  private resolve(alias: Alias.Parsed, at: Path): Tree {
    const span = spanOf(alias);
    const anchor = this.anchors.get(alias.source);
    if (!anchor) {
      const message = `the alias "*${alias.source}" has no anchor before it`;
      throw new Unreadable('syntax-error', message, span, 'if this is text, put it in quotes');
    }
    if (!anchor.tree) {
      throw new Unreadable('syntax-error', `the alias "*${alias.source}" is inside its own anchor`, span);
    }
    this.descendTo(at.length + anchor.height, span);
    this.values += anchor.values;
    if (this.values > MAX_EXPANDED_VALUES) {
      const limit = MAX_EXPANDED_VALUES.toLocaleString('en-US');
      throw new Unreadable('limit-exceeded', `aliases expand past the limit of ${limit} values`, span);
    }
    return anchor.tree;
  }

  private descendTo(depth: number, span: Span): void {
    if (depth > MAX_NESTING) throw tooDeep(span);
    this.deepest = Math.max(this.deepest, depth);
  }
}

function spanOf(node: ParsedNode): Span {
  return { start: node.range[0], end: node.range[1] };
}

/** What JSON cannot hold, such as `.inf`, stays the text it was. */
function valueOf({ value, source }: YamlScalar.Parsed): Scalar['value'] {
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
  return typeof value === 'number' && Number.isFinite(value) ? value : source;
}
