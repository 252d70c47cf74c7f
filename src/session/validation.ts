import type { Finding } from '../base/diagnostics.js';
import { UserError } from '../base/errors.js';
import { findingsOf } from '../check/check.js';
import { loadGraphFile, loadParsedGraph } from '../graph/load.js';
import { type ParsedFile, parseFile } from '../graph/parse/file.js';
import type { CheckedFile, PassedOver, Validation } from '../report/findings/validation.js';
import { type GraphFile, graphFilesAt, scenarioName, splitTargets } from './graph-files.js';
import { recognizeGraph } from './recognition.js';

/** Scenarios are a layer above this one, so the caller supplies their check. */
type ScenarioCheck = (parsed: ParsedFile) => Finding[];

function holdsScenarios({ source, tree }: ParsedFile): boolean {
  const has = (key: string) => tree?.kind === 'map' && tree.entries.has(key);
  return !has('nodes') && (has('scenarios') || scenarioName.test(source.file));
}

function examine(
  { file, named }: GraphFile,
  checkScenarios: ScenarioCheck,
): CheckedFile | PassedOver | undefined {
  const found = named ? { parsed: parseFile(file) } : recognizeGraph(file);
  if (found === 'other') return undefined;
  if (found === 'doubtful') return { file, kind: 'not like a graph, although it has "nodes"' };
  if (found !== 'graph' && holdsScenarios(found.parsed))
    return { file, holdsScenarios: true, findings: checkScenarios(found.parsed) };
  const loaded = found === 'graph' ? loadGraphFile(file) : loadParsedGraph(found.parsed);
  return { file, graph: loaded.graph, findings: findingsOf(loaded) };
}

/** Checks each file once. Every target must lead to a graph, so that a mistyped one cannot pass. */
export function validateAll(
  given: readonly string[],
  strict: boolean,
  checkScenarios: ScenarioCheck,
): Validation {
  const { targets, isExcluded } = splitTargets(given);
  const results = new Map<string, CheckedFile | PassedOver>();
  for (const target of targets) {
    let isMatched = false;
    for (const entry of graphFilesAt(target)) {
      if (isExcluded(entry.file)) {
        isMatched = true;
        continue;
      }
      const known = results.get(entry.identity);
      const result = !known || (entry.named && 'kind' in known) ? examine(entry, checkScenarios) : known;
      if (!result) continue;
      results.set(entry.identity, result);
      isMatched ||= 'findings' in result;
    }
    if (!isMatched) throw new UserError(`no graph file matches ${target}`);
  }
  const checked = [...results.values()].filter((result) => 'findings' in result);
  if (checked.length === 0) throw new UserError(`no graph file matches ${given.join(' ')}`);
  const findings = checked.flatMap((result) => result.findings);
  return {
    checked,
    passedOver: [...results.values()].filter((result) => 'kind' in result),
    findings,
    failed: findings.some(({ severity }) => severity === 'error' || (strict && severity === 'warning')),
  };
}
