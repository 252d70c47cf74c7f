import { readExclusions, readPatterns } from '../file-patterns.js';
import { bodyKeys } from '../kinds/index.js';
import { DEFAULT_CONCURRENCY, MAX_NODES } from '../limits.js';
import type { Control, Graph, GraphNode } from '../model.js';
import { type Tree, tooManyNodes } from '../parse/tree.js';
import { type Reading, readShape } from '../shape/read.js';
import { readTimeout } from '../work.js';
import { checkAdvisedSections, checkObservability, readChecks } from './advised.js';
import { linkNodes } from './edges.js';
import { inputsOf, readFields } from './fields.js';
import { Loading } from './loading.js';
import { type LoadedNodes, needsBody, readNodes } from './nodes.js';
import { checkPersistence, checkWriters } from './ownership.js';
import { readCycles, readGroups } from './regions.js';
import { specSchema } from './schema.js';
import { checkTerminalList, inferOutcomes } from './terminals.js';

export function isSpec(tree: Tree): boolean {
  if (childOf(tree, 'schema_version') ?? childOf(tree, 'graph')) return true;
  return childOf(tree, 'nodes')?.kind === 'list' && childOf(tree, 'edges') !== undefined;
}

export function readSpec(tree: Tree, reading: Reading, defaultName: string): Graph | undefined {
  const hasBodies = nodeTreesOf(tree).some((node) => bodyKeys.some((key) => childOf(node, key)));
  const spec = readShape(specSchema, tree, { ...reading, toleratesUnknownKeys: !hasBodies }) ?? {};
  const loading = new Loading(spec, hasBodies, reading.faults);
  const checkpointFiles = readPatterns(
    spec.recovery?.checkpoint_files,
    ['recovery', 'checkpoint_files'],
    reading.faults,
  );
  const checkpointExclude = readExclusions(
    spec.recovery?.checkpoint_exclude,
    ['recovery', 'checkpoint_exclude'],
    'recovery.checkpoint_files',
    reading.faults,
  );
  const fields = readFields(loading);
  const loaded = readNodes(checkpointFiles ?? [], loading);
  linkNodes(loaded, loading);
  checkWriters(loaded, loading);
  checkPersistence(loaded, loading);
  checkTerminalList(loading);
  checkAdvisedSections(loading);
  checkObservability(loading);
  const nodes = Array.from(loaded.values(), ({ node }) => node);
  const [first] = nodes;
  if (!first) return undefined;
  return {
    name: spec.graph?.id ?? defaultName,
    description: spec.graph?.goal,
    inputs: inputsOf(fields),
    fields,
    nodes: new Map(nodes.map((node) => [node.id, node])),
    env: new Map(),
    loops: [],
    finally: [],
    concurrency: DEFAULT_CONCURRENCY,
    failFast: true,
    checkpointFiles,
    checkpointExclude,
    timeout: readTimeout(spec.graph?.controls?.timeout),
    control: readControl(loaded, first, loading),
  };
}

function readControl(loaded: LoadedNodes, first: GraphNode, loading: Loading): Control {
  const { graph = {}, recovery } = loading.spec;
  const nodes = Array.from(loaded.values(), ({ node }) => node);
  const control = {
    entry: loading.neededNode(graph, ['graph'], 'entry')?.name ?? first.id,
    maxSteps: graph.controls?.max_steps,
    groups: readGroups(loading),
    cycles: readCycles(loading),
    onError: recovery && loading.neededNode(recovery, ['recovery'], 'on_unhandled_error'),
    onCancel: recovery && loading.neededNode(recovery, ['recovery'], 'on_cancel'),
    checks: readChecks(loaded, loading),
    unbuilt: nodes.filter(needsBody).map(({ id }) => id),
  };
  inferOutcomes(nodes, control, loading);
  return { ...control, intact: loading.intact };
}

function nodeTreesOf(spec: Tree): Tree[] {
  const nodes = childOf(spec, 'nodes');
  const items = nodes?.kind === 'list' ? nodes.items : [];
  const excess = items[MAX_NODES];
  if (excess) throw tooManyNodes(excess);
  return items;
}

function childOf(tree: Tree, key: string): Tree | undefined {
  return tree.kind === 'map' ? tree.entries.get(key)?.value : undefined;
}
