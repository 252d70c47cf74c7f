import type { Diagnostic, Finding } from '../base/diagnostics.js';
import type { LoadedGraph } from '../graph/load.js';
import type { Graph } from '../graph/model.js';
import { analyse } from './analysis.js';
import { checkControl } from './control/check.js';
import { checkBodies } from './rules/bodies.js';
import { checkCycles } from './rules/cycles.js';
import { checkEndings } from './rules/endings.js';
import { checkEnvironment } from './rules/environment.js';
import { checkGates } from './rules/gates.js';
import { checkGuards } from './rules/guards.js';
import { checkLoops } from './rules/loops.js';
import { checkPlaceholders } from './rules/placeholders.js';
import { checkReads } from './rules/reads.js';
import { checkRetries } from './rules/retries.js';
import { checkSchemas } from './rules/schemas.js';
import { checkScripts } from './rules/scripts.js';
import { checkState } from './rules/state.js';

const sharedFamilies = [
  checkReads,
  checkEnvironment,
  checkGuards,
  checkRetries,
  checkBodies,
  checkScripts,
  checkPlaceholders,
  checkSchemas,
];
const dagFamilies = [checkCycles, checkLoops, checkEndings, checkState, checkGates];

/** What merely follows from one of `loaderFaults` is not reported again. */
export function checkGraph(graph: Graph, loaderFaults: readonly Diagnostic[] = []): Diagnostic[] {
  const analysis = analyse(graph, loaderFaults);
  const { control } = graph;
  const families = control ? sharedFamilies : [...sharedFamilies, ...dagFamilies];
  const faults = families.flatMap((check) => [...check(analysis)]);
  return control?.intact ? [...faults, ...checkControl(analysis, control)] : faults;
}

export function findingsOf({ source, graph, faults }: LoadedGraph): Finding[] {
  const findings = [...faults, ...(graph ? checkGraph(graph, faults) : [])].map((fault) =>
    source.locate(fault),
  );
  const distinct = new Map(
    findings.map((one) => [`${one.line}:${one.column} ${one.rule} ${one.message}`, one]),
  );
  return [...distinct.values()].sort((a, b) => a.line - b.line || a.column - b.column);
}
