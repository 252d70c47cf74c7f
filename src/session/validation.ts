import { findingsOf } from '../check/check.js';
import { loadGraphFile } from '../graph/load.js';
import { Refusal } from '../graph/refusal.js';
import type { CheckedFile, PassedOver, Validation } from '../report/findings/validation.js';
import { graphFilesAt, type GraphFile } from './graph-files.js';
import { otherKindByContent, otherKindByName } from './other-tools.js';

function examine({ file, named }: GraphFile): CheckedFile | PassedOver {
  let kind = named ? undefined : otherKindByName(file);
  if (kind) return { file, kind };
  const loaded = loadGraphFile(file);
  kind = named ? undefined : otherKindByContent(loaded);
  return kind ? { file, kind } : { file, graph: loaded.graph, findings: findingsOf(loaded) };
}

/** Checks each file once. Every target must lead to a graph, so that a mistyped one cannot pass. */
export function validateAll(targets: readonly string[], strict: boolean): Validation {
  const results = new Map<string, CheckedFile | PassedOver>();
  for (const target of targets) {
    let hasGraph = false;
    for (const entry of graphFilesAt(target)) {
      const known = results.get(entry.identity);
      const result = !known || (entry.named && 'kind' in known) ? examine(entry) : known;
      results.set(entry.identity, result);
      hasGraph ||= 'findings' in result;
    }
    if (!hasGraph) throw new Refusal(`no graph file matches ${target}`);
  }
  const checked = [...results.values()].filter((result) => 'findings' in result);
  const findings = checked.flatMap((result) => result.findings);
  return {
    checked,
    passedOver: [...results.values()].filter((result) => 'kind' in result),
    findings,
    failed: findings.some(({ severity }) => severity === 'error' || (strict && severity === 'warning')),
  };
}
