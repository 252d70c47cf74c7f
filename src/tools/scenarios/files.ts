// Finds scenario files, and reads them and their graphs.
import fs from 'node:fs';
import path from 'node:path';
import { type Diagnostic, type Finding, errorAt } from '../../base/diagnostics.js';
import { UserError } from '../../base/errors.js';
import { findingsOf } from '../../check/check.js';
import { loadGraphFile } from '../../graph/load.js';
import type { Graph } from '../../graph/model.js';
import { type ParsedFile, parseFile, parseText, unusable } from '../../graph/parse/file.js';
import { findPastingDamage } from '../../graph/parse/pasting.js';
import { readShape } from '../../graph/shape/read.js';
import type { Source } from '../../graph/source.js';
import { type GraphFile, graphFilesAt, scenarioName, splitTargets } from '../../session/graph-files.js';
import { looksLikeGraph, looksLikeScenarios } from '../../session/recognition.js';
import { referenceFaults } from './references.js';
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

/** Other tools name their files NAME.test.yml too. One beside a graph is ours, however broken it is. */
function isScenarioFile({ file, named }: GraphFile): boolean {
  return named || looksLikeScenarios(file) || existing(file.replace(scenarioName, '')).some(looksLikeGraph);
}

/** Every target must lead to one, so that a mistyped one cannot pass. */
export function scenarioFilesAt(given: readonly string[]): string[] {
  const { targets, isExcluded } = splitTargets(given);
  const refusal = (target: string) =>
    new UserError(`no scenario file matches ${target}. The scenarios of NAME.yml go in NAME.test.yml`);
  const files = targets.flatMap((target) => {
    const entries = graphFilesAt(target, 'scenarios');
    const kept = entries.filter(({ file }) => !isExcluded(file));
    const found = kept.filter(isScenarioFile).flatMap(scenarioFilesFor);
    if (found.length === 0 && kept.length === entries.length) throw refusal(target);
    return found.filter(({ file }) => !isExcluded(file));
  });
  if (files.length === 0) throw refusal(given.join(' '));
  return [...new Map(files.map(({ identity, file }) => [identity, file])).values()];
}

/** The shared reader speaks of graphs. */
function reworded(fault: Diagnostic): Diagnostic {
  if (fault.rule === 'empty-file') return { ...fault, fix: 'a scenario file needs "scenarios"' };
  return { ...fault, message: fault.message.replace(/^the graph|the graph$/, 'the scenario file') };
}

interface ScenarioReading {
  source: Source;
  content?: ScenarioFile;
  faults: Diagnostic[];
}

export function readScenarioFile(file: string, parsed = parseFile(file)): ScenarioReading {
  const reading = readScenarios(parsed);
  const { text } = parsed.source;
  const damage = findPastingDamage(
    text,
    reading.faults,
    (mended) => readScenarios(parseText(file, mended)).faults,
  );
  return damage ? unusable(file, text, damage) : reading;
}

function readScenarios({ source, tree, faults }: ParsedFile): ScenarioReading {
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
  throw new UserError(`cannot open the graph of ${file}`, [source.locate(fault)]);
}

export function openSubject(file: string): Subject {
  const loaded = loadGraphFile(file);
  const errors = findingsOf(loaded).filter(({ severity }) => severity === 'error');
  return { source: loaded.source, graph: errors.length === 0 ? loaded.graph : undefined, errors };
}

/** Gives a fault of one scenario its line in the file. */
export function locateInScenario(
  source: Source,
  name: string,
  { place, message, ...fault }: Diagnostic,
): Finding {
  return source.locate({
    ...fault,
    message: `${name}: ${message}`,
    place: { ...place, path: ['scenarios', name, ...place.path] },
  });
}

/** Checks its shape, and the names that it takes from its graph. Nothing is played. */
export function checkScenarioFile(parsed: ParsedFile): Finding[] {
  const { source, content, faults } = readScenarioFile(parsed.source.file, parsed);
  if (!content) return faults.map((fault) => source.locate(fault));
  try {
    const { graph, source: graphSource } = openSubject(graphFileOf(source, content));
    if (!graph) {
      const message = `the scenarios cannot be checked against ${graphSource.file}, which has errors`;
      return [source.locate(errorAt({ path: ['scenarios'], key: true }, 'unknown-graph', message))];
    }
    return [...content.scenarios].flatMap(([name, scenario]) =>
      referenceFaults(graph, scenario).map((fault) => locateInScenario(source, name, fault)),
    );
  } catch (error) {
    if (error instanceof UserError && error.findings.length > 0) return [...error.findings];
    throw error;
  }
}
