// Runs the rules over a graph. Those in shared/ apply to both forms, and those in dag/ and spec/ to one form each.
import type { Diagnostic, Finding } from '../base/diagnostics.js';
import type { LoadedGraph } from '../graph/load.js';
import type { Control, Graph } from '../graph/model.js';
import { type Analysis, analyse } from './analysis/analysis.js';
import { Dominators, analyseControl } from './analysis/control-flow.js';
import { checkGates } from './dag/gates.js';
import { checkState } from './dag/state.js';
import { checkCycles, checkEndings, checkLoops } from './dag/structure.js';
import { checkBodies, checkPlaceholders, checkRetries, checkSchemas, checkScripts } from './shared/bodies.js';
import { checkGuards } from './shared/guards.js';
import { checkEnvironment, checkReads } from './shared/reads.js';
import { checkUnapprovedRoutes } from './spec/gates.js';
import { checkBranches, checkGroupDepth, checkGroups, checkJoinEntries, checkJoins } from './spec/groups.js';
import { checkDeclaredLoops, checkPasses, checkSteps, checkTimeouts } from './spec/loops.js';
import { firstFound } from './spec/reporting.js';
import { checkReachability, checkRoutes } from './spec/routes.js';
import { checkData, checkVisibleResults } from './spec/state.js';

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

/** Leaves out any problem that only follows from one of the loader's own diagnostics. */
export function checkGraph(graph: Graph, loaderDiagnostics: readonly Diagnostic[] = []): Diagnostic[] {
  const analysis = analyse(graph, loaderDiagnostics);
  const { control } = graph;
  const families = control ? sharedFamilies : [...sharedFamilies, ...dagFamilies];
  const diagnostics = families.flatMap((check) => [...check(analysis)]);
  return control?.intact ? [...diagnostics, ...checkSpec(analysis, control)] : diagnostics;
}

/** Returns what the loader and the rules found, with lines, in the order of the file and without repeats. */
export function listFindings({ source, graph, diagnostics }: LoadedGraph): Finding[] {
  const findings = [...diagnostics, ...(graph ? checkGraph(graph, diagnostics) : [])].map((diagnostic) =>
    source.locate(diagnostic),
  );
  const distinct = new Map(
    findings.map((one) => [`${one.line}:${one.column} ${one.rule} ${one.message}`, one]),
  );
  return [...distinct.values()].sort((a, b) => a.line - b.line || a.column - b.column);
}

const layoutFamilies = [checkGroups, checkJoinEntries, checkBranches, checkJoins, checkReachability];

/** Runs the rules of a Graph Spec. A family is left out when one that it builds on has found an error. */
function* checkSpec(shared: Analysis, control: Control): Iterable<Diagnostic> {
  const excess = checkGroupDepth(shared.graph, control);
  if (excess) {
    yield excess;
    return;
  }
  const analysis = analyseControl(shared.graph, control);
  const routes = [...checkRoutes(analysis, shared.invalid)];
  const layout = firstFound(...layoutFamilies.map((check) => () => check(analysis)));
  const shape = layout.length > 0 ? layout : [...checkDeclaredLoops(analysis)];
  const isRouted = routes.every(({ severity }) => severity !== 'error');
  yield* routes;
  yield* checkTimeouts(analysis);
  if (isRouted) yield* shape;
  if (shape.length > 0) return;
  yield* checkPasses(analysis, shared.invalid);
  yield* checkData(analysis, shared.invalid);
  if (!isRouted) return;
  const dominators = new Dominators(analysis);
  yield* checkSteps(analysis);
  yield* checkUnapprovedRoutes(analysis, dominators);
  yield* checkVisibleResults(shared, analysis, dominators);
}
