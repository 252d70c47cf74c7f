import { parse as parsePath } from 'node:path';
import type { Diagnostic } from '../base/diagnostics.js';
import { readDag } from './dag/graph.js';
import type { Graph } from './model.js';
import { type ParsedFile, parseFile, parseText, unusable } from './parse/file.js';
import { findPastingDamage } from './parse/pasting.js';
import { Unreadable } from './parse/tree.js';
import type { Source } from './source.js';
import { isSpec, readSpec } from './spec/graph.js';

export interface LoadedGraph {
  source: Source;
  /** With faults this is a best effort, fit for checking but not for running. Absent when nothing is usable. */
  graph?: Graph;
  faults: Diagnostic[];
}

export function loadGraph(file: string, text: string): LoadedGraph {
  return loadParsedGraph(parseText(file, text));
}

export function loadGraphFile(file: string): LoadedGraph {
  return loadParsedGraph(parseFile(file));
}

export function loadParsedGraph(parsed: ParsedFile): LoadedGraph {
  const loaded = graphIn(parsed);
  const { file, text } = parsed.source;
  const damage = findPastingDamage(text, loaded.faults, (mended) => graphIn(parseText(file, mended)).faults);
  return damage ? unusable(file, text, damage) : loaded;
}

function graphIn({ source, tree, faults }: ParsedFile): LoadedGraph {
  if (!tree) return { source, faults };
  const { file, text } = source;
  try {
    const read = isSpec(tree) ? readSpec : readDag;
    return { source, graph: read(tree, { text, faults }, parsePath(file).name), faults };
  } catch (error) {
    if (error instanceof Unreadable) return unusable(file, text, error);
    throw error;
  }
}
