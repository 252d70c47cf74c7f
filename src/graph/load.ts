// Loads a graph: parses the file, detects which of the two forms it is in, and reads it into the model.
import { parse as parsePath } from 'node:path';
import type { Diagnostic } from '../base/diagnostics.js';
import { readDag } from './dag/graph.js';
import type { Graph } from './model.js';
import { type ParsedFile, failedParse, parseFile, parseText, readOrBlamePasting } from './parse/file.js';
import { ParseError, type Source } from './parse/tree.js';
import { isSpec, readSpec } from './spec/graph.js';

export interface LoadedGraph {
  source: Source;
  /** If there are errors, the graph can be checked but not run. Absent if nothing could be read. */
  graph?: Graph;
  diagnostics: Diagnostic[];
}

export function loadGraph(file: string, text: string): LoadedGraph {
  return loadParsedGraph(parseText(file, text));
}

export function loadGraphFile(file: string): LoadedGraph {
  return loadParsedGraph(parseFile(file));
}

export function loadParsedGraph(parsed: ParsedFile): LoadedGraph {
  return readOrBlamePasting(parsed, readGraph);
}

function readGraph({ source, tree, diagnostics }: ParsedFile): LoadedGraph {
  if (!tree) return { source, diagnostics };
  const { file, text } = source;
  try {
    const read = isSpec(tree) ? readSpec : readDag;
    return { source, graph: read(tree, { text, diagnostics }, parsePath(file).name), diagnostics };
  } catch (error) {
    if (error instanceof ParseError) return failedParse(file, text, error);
    throw error;
  }
}
