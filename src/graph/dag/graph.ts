import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { reportCaseClashes } from '../case-clashes.js';
import { readExclusions, readPatterns } from '../file-patterns.js';
import { DEFAULT_CONCURRENCY } from '../limits.js';
import type { Graph } from '../model.js';
import type { Tree } from '../parse/tree.js';
import { type Reading, readShape } from '../shape/read.js';
import { readInput } from '../typed-value.js';
import { readTemplates, readTimeout } from '../work.js';
import { assignRoles, readFinally } from './endings.js';
import { readField } from './fields.js';
import { readLoops } from './loops.js';
import { readNodes } from './nodes.js';
import { type DagText, dagSchema } from './schema.js';

export function readDag(tree: Tree, reading: Reading, defaultName: string): Graph | undefined {
  const dag = readShape(dagSchema, tree, reading);
  return dag && graphOf(dag, reading.faults, defaultName);
}

export function graphOf(dag: DagText, faults: Diagnostic[], defaultName: string): Graph {
  if (dag.nodes?.size === 0) {
    faults.push(
      errorAt({ path: ['nodes'] }, 'bad-value', '"nodes" is empty, but a graph needs at least one'),
    );
  }
  for (const section of ['inputs', 'state', 'nodes', 'loops', 'outputs'] as const) {
    reportCaseClashes([section], [...(dag[section]?.keys() ?? [])], faults);
  }
  const checkpointFiles = readPatterns(dag.checkpoint?.files, ['checkpoint', 'files'], faults);
  const graph: Graph = {
    name: dag.name ?? defaultName,
    description: dag.description,
    inputs: mapValues(dag.inputs, (name, given) => readInput(name, given ?? {}, ['inputs', name], faults)),
    fields: mapValues(dag.state, (name, given) => readField(name, given ?? {}, faults)),
    env: readTemplates(dag.env, ['env'], faults),
    nodes: readNodes(dag, checkpointFiles ?? [], faults),
    outputs: dag.outputs && readTemplates(dag.outputs, ['outputs'], faults),
    loops: readLoops(dag, faults),
    finally: readFinally(dag, faults),
    concurrency: dag.concurrency ?? DEFAULT_CONCURRENCY,
    failFast: dag.fail_fast ?? true,
    checkpointFiles,
    checkpointExclude: readExclusions(
      dag.checkpoint?.exclude,
      ['checkpoint', 'exclude'],
      'checkpoint.files',
      faults,
    ),
    timeout: readTimeout(dag.timeout),
  };
  assignRoles(graph);
  return graph;
}

function mapValues<From, To>(map: Map<string, From> | undefined, convert: (name: string, value: From) => To) {
  return new Map(Array.from(map ?? [], ([name, value]) => [name, convert(name, value)]));
}
