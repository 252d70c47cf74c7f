// Finds scenario files, and reads them and their graphs.
import fs from 'node:fs';
import path from 'node:path';
import { findingsOf } from '../check/check.js';
import { type Fault, type Finding, errorAt } from '../graph/finding.js';
import { loadGraphFile } from '../graph/load.js';
import type { Graph } from '../graph/model.js';
import { Refusal } from '../graph/refusal.js';
import { readShape } from '../graph/shape/read.js';
import type { Source } from '../graph/source.js';
import { parseFile } from '../graph/syntax/file.js';
import { type GraphFile, graphFilesAt, scenarioName } from '../session/graph-files.js';
import { type ScenarioFile, scenarioFileSchema } from './schema.js';

export interface Subject {
  source: Source;
  /** Absent when it has errors. */
  graph?: Graph;
  errors: Finding[];
}

function existing(stem: string): string[] {
  return ['.yml', '.yaml', '.json'].map((ending) => stem + ending).filter((file) => fs.existsSync(file));
}

/** A graph that is named stands for the scenario files beside it. */
function scenarioFilesFor(entry: GraphFile): GraphFile[] {
  if (scenarioName.test(entry.file) || !fs.existsSync(entry.file)) return [entry];
  const { dir, name } = path.parse(entry.file);
  return existing(path.join(dir, `${name}.test`)).flatMap((file) => graphFilesAt(file));
}

/** Every target must lead to one, so that a mistyped one cannot pass. */
export function scenarioFilesAt(targets: readonly string[]): string[] {
  const files = targets.flatMap((target) => {
    const found = graphFilesAt(target, 'scenarios').flatMap(scenarioFilesFor);
    if (found.length > 0) return found;
    throw new Refusal(`no scenario file matches ${target}. The scenarios of NAME.yml go in NAME.test.yml`);
  });
  return [...new Map(files.map(({ identity, file }) => [identity, file])).values()];
}

/** The shared reader speaks of graphs. */
function reworded(fault: Fault): Fault {
  if (fault.rule === 'empty-file') return { ...fault, fix: 'a scenario file needs "scenarios"' };
  return { ...fault, message: fault.message.replace(/^the graph|the graph$/, 'the scenario file') };
}

export function readScenarioFile(file: string): { source: Source; content?: ScenarioFile; faults: Fault[] } {
  const { source, tree, faults } = parseFile(file);
  const content = tree && readShape(scenarioFileSchema, tree, { text: source.text, faults });
  if (content?.scenarios?.size === 0) {
    faults.push(errorAt({ path: ['scenarios'], key: true }, 'no-scenarios', 'the file has no scenario'));
  }
  return faults.length > 0
    ? { source, faults: faults.map(reworded) }
    : { source, content: content as ScenarioFile, faults };
}

export function graphFileOf(source: Source, { graph }: ScenarioFile): string {
  const { file } = source;
  const stem = file.replace(scenarioName, '');
  const named = graph && (path.isAbsolute(graph) ? graph : path.join(path.dirname(file), graph));
  const candidates = named ? [named].filter((one) => fs.existsSync(one)) : existing(stem);
  if (candidates[0] && candidates.length === 1) return candidates[0];
  const message = candidates[0]
    ? `its graph could be ${candidates.join(' or ')}`
    : `there is no ${named ?? `${stem}.yml, .yaml or .json`}`;
  const fix = 'name the graph under "graph", by its path from this file\'s folder';
  const fault = errorAt({ path: named ? ['graph'] : [] }, 'unknown-graph', message, fix);
  throw new Refusal(`cannot open the graph of ${file}`, [source.locate(fault)]);
}

export function openSubject(file: string): Subject {
  const loaded = loadGraphFile(file);
  const errors = findingsOf(loaded).filter(({ severity }) => severity === 'error');
  return { source: loaded.source, graph: errors.length === 0 ? loaded.graph : undefined, errors };
}
