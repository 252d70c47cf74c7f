import type { Fault } from '../finding.js';
import type { Graph } from '../model.js';
import { errorAt, readShape } from '../shape/read.js';
import type { Reading } from '../shape/read.js';
import type { Tree } from '../syntax/tree.js';
import { readTemplates, readTimeout } from '../work.js';
import { readField, readInput } from './declarations.js';
import { readNodes } from './nodes.js';
import { dagSchema } from './schema.js';

const DEFAULT_CONCURRENCY = 16;

export function readDag(tree: Tree, reading: Reading, defaultName: string): Graph | undefined {
  const { faults } = reading;
  const dag = readShape(dagSchema, tree, reading);
  if (!dag) return undefined;
  if (dag.nodes?.size === 0) {
    faults.push(
      errorAt({ path: ['nodes'] }, 'bad-value', '"nodes" is empty, but a graph needs at least one'),
    );
  }
  for (const section of ['inputs', 'state', 'nodes', 'outputs'] as const) {
    reportCaseClashes(section, dag[section]?.keys() ?? [], faults);
  }
  return {
    name: dag.name ?? defaultName,
    description: dag.description,
    inputs: mapValues(dag.inputs, (name, given) => readInput(name, given ?? {}, faults)),
    fields: mapValues(dag.state, (name, given) => readField(name, given ?? {}, faults)),
    env: readTemplates(dag.env, ['env'], faults),
    nodes: readNodes(dag, faults),
    outputs: dag.outputs && readTemplates(dag.outputs, ['outputs'], faults),
    concurrency: dag.concurrency ?? DEFAULT_CONCURRENCY,
    timeout: readTimeout(dag.timeout),
  };
}

function mapValues<From, To>(map: Map<string, From> | undefined, convert: (name: string, value: From) => To) {
  return new Map(Array.from(map ?? [], ([name, value]) => [name, convert(name, value)]));
}

function reportCaseClashes(section: string, names: Iterable<string>, faults: Fault[]): void {
  const seen = new Map<string, string>();
  for (const name of names) {
    const first = seen.get(name.toLowerCase());
    if (first === undefined) {
      seen.set(name.toLowerCase(), name);
      continue;
    }
    const message = `"${name}" and "${first}" differ only in case, which expressions ignore`;
    faults.push({
      ...errorAt({ path: [section, name], key: true }, 'duplicate-id', message, 'rename one of them'),
      related: [{ place: { path: [section, first], key: true }, message: 'first given here' }],
    });
  }
}
