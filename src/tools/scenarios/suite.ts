// Runs scenario files, as the CLI and the action both need it.
import path from 'node:path';
import type { Diagnostic, Finding } from '../../base/diagnostics.js';
import type { Graph } from '../../graph/model.js';
import type { Source } from '../../graph/source.js';
import { type Goal, goalsMetIn, goalsOf } from './coverage.js';
import { type Subject, graphFileOf, openSubject, readScenarioFile, scenarioFilesAt } from './files.js';
import { play } from './playing.js';
import { referenceFaults } from './references.js';
import type { Scenario } from './schema.js';
import { faultsIn } from './verdict.js';

export interface FileResult {
  file: string;
  /** What kept all of its scenarios from being played: its own faults, or its graph's. */
  findings: Finding[];
  /** One has passed if it has no findings. */
  scenarios: { name: string; findings: Finding[] }[];
}

export interface Coverage {
  graph: string;
  total: number;
  missed: (Omit<Goal, 'at'> & { line: number })[];
}

export interface Suite {
  files: FileResult[];
  coverage: Coverage[];
  counts: { passed: number; failed: number; unusable: number };
  failed: boolean;
}

type Subjects = Map<string, Subject & { met: Set<string> }>;

async function faultsOf(graph: Graph, scenario: Scenario, met: Set<string>): Promise<Diagnostic[]> {
  const mistakes = referenceFaults(graph, scenario);
  if (mistakes.length > 0) return mistakes;
  const played = await play(graph, scenario);
  for (const goal of goalsMetIn(graph, played.events)) met.add(goal);
  return faultsIn(played, scenario);
}

function located(source: Source, name: string, { place, message, ...fault }: Diagnostic): Finding {
  return source.locate({
    ...fault,
    message: `${name}: ${message}`,
    place: { ...place, path: ['scenarios', name, ...place.path] },
  });
}

async function testFile(file: string, subjects: Subjects): Promise<FileResult> {
  const { source, content, faults } = readScenarioFile(file);
  if (!content) return { file, findings: faults.map((fault) => source.locate(fault)), scenarios: [] };
  const graphFile = graphFileOf(source, content);
  const subject = subjects.get(path.resolve(graphFile)) ?? { ...openSubject(graphFile), met: new Set() };
  subjects.set(path.resolve(graphFile), subject);
  const result: FileResult = { file, findings: subject.errors, scenarios: [] };
  if (!subject.graph) return result;
  for (const [name, scenario] of content.scenarios) {
    const found = await faultsOf(subject.graph, scenario, subject.met);
    result.scenarios.push({ name, findings: found.map((fault) => located(source, name, fault)) });
  }
  return result;
}

function coverageOf(graph: Graph, source: Source, met: ReadonlySet<string>): Coverage {
  const goals = [...goalsOf(graph)];
  const missed = goals
    .filter(({ what }) => !met.has(what))
    .map(({ kind, what, at }) => {
      const { line } = source.locate({
        rule: kind,
        severity: 'note',
        message: what,
        place: { path: at, key: true },
      });
      return { kind, what, line };
    });
  return { graph: source.file, total: goals.length, missed: missed.sort((a, b) => a.line - b.line) };
}

export async function testAll(targets: readonly string[]): Promise<Suite> {
  const subjects: Subjects = new Map();
  const files: FileResult[] = [];
  for (const file of scenarioFilesAt(targets)) files.push(await testFile(file, subjects));
  const scenarios = files.flatMap((file) => file.scenarios);
  const failed = scenarios.filter(({ findings }) => findings.length > 0).length;
  const unusable = files.filter((file) => file.scenarios.length === 0).length;
  return {
    files,
    coverage: [...subjects.values()].flatMap(({ graph, source, met }) =>
      graph ? [coverageOf(graph, source, met)] : [],
    ),
    counts: { passed: scenarios.length - failed, failed, unusable },
    failed: failed + unusable > 0,
  };
}
