// Puts a graph through the checks, and turns what they refuse into a WorkflowError.
import { fileURLToPath } from 'node:url';
import type { Diagnostic } from '../base/diagnostics.js';
import { UserError } from '../base/errors.js';
import { checkGraph } from '../check/check.js';
import { loadGraphFile } from '../graph/load.js';
import type { Graph } from '../graph/model.js';
import type { Source } from '../graph/source.js';
import { refuseDesign } from '../session/designs.js';
import { WorkflowError } from './error.js';
import type { GraphProblem, WorkflowErrorCode } from './types.js';

const MOST_PROBLEMS_TOLD = 10;
/** The most basic first, since the others may follow from it. */
const codesByRule: [string, WorkflowErrorCode][] = [
  ['duplicate-id', 'duplicate-node'],
  ['unknown-dependency', 'unknown-dependency'],
  ['cycle', 'cycle'],
];

export function refusedAs<T>(code: WorkflowErrorCode, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof UserError ? new WorkflowError(code, error.message) : error;
  }
}

function problemOf(fault: Diagnostic, source?: Source): GraphProblem {
  const { rule, message, fix, place } = fault;
  const [section, id] = place.path;
  const problem = {
    rule,
    message,
    fix,
    nodeId: section === 'nodes' && typeof id === 'string' ? id : undefined,
  };
  if (!source) return problem;
  const { file, line, column } = source.locate(fault);
  return { ...problem, file, line, column };
}

function told({ file, line, column, rule, message, fix }: GraphProblem): string {
  return `${file ? `${file}:${line}:${column} ` : ''}${rule}: ${message}${fix ? ` (${fix})` : ''}`;
}

function errorFor(problems: GraphProblem[]): WorkflowError {
  const [rule, code = 'invalid-graph'] =
    codesByRule.find(([rule]) => problems.some((problem) => problem.rule === rule)) ?? [];
  const { nodeId } = problems.find((problem) => problem.rule === rule) ?? problems[0] ?? {};
  const untold = problems.length - MOST_PROBLEMS_TOLD;
  const lines = [
    ...problems.slice(0, MOST_PROBLEMS_TOLD).map(told),
    ...(untold > 0 ? [`and ${untold} more`] : []),
  ];
  return new WorkflowError(code, lines.join('\n'), { nodeId, problems });
}

export function vetted(graph: Graph | undefined, faults: readonly Diagnostic[], source?: Source): Graph {
  const errors = [...faults, ...(graph ? checkGraph(graph, faults) : [])].filter(
    ({ severity }) => severity === 'error',
  );
  if (graph && errors.length === 0) return graph;
  throw errorFor(errors.map((fault) => problemOf(fault, source)));
}

function fileAt(path: string | URL): string {
  if (typeof path === 'string') return path;
  if (path instanceof URL && path.protocol === 'file:') return fileURLToPath(path);
  throw new UserError('a graph is loaded from a path or a file: URL');
}

export function vettedFile(path: string | URL): Graph {
  return refusedAs('invalid-graph', () => {
    const file = fileAt(path);
    const loaded = loadGraphFile(file);
    const graph = vetted(loaded.graph, loaded.faults, loaded.source);
    refuseDesign(graph, file);
    return graph;
  });
}
