import { readCompensation } from '../compensation.js';
import { parseGuard } from '../expression.js';
import type { Fault } from '../finding.js';
import type { Edge, GraphNode, NodeId, Reference, Trigger } from '../model.js';
import { errorAt } from '../shape/read.js';
import { didYouMean } from '../suggestion.js';
import { readBody, readNames, readRetry, readSetup, readTemplates, readTimeout } from '../work.js';
import { readRoutes } from './endings.js';
import { readForEach } from './fan-out.js';
import { keptBesideGate, readGate } from './gates.js';
import type { DagText, NodeText } from './schema.js';
import { implySideEffects } from './side-effects.js';

type UnlinkedNode = GraphNode & { incoming: Edge[]; outgoing: Edge[] };

const OUTPUT_PREFIX = 'workflow:';

export function readNodes(
  dag: DagText,
  checkpointFiles: readonly string[],
  faults: Fault[],
): Map<NodeId, GraphNode> {
  const nodes = new Map<NodeId, UnlinkedNode>();
  const dependencies = new Map<UnlinkedNode, Reference[]>();
  for (const [id, text] of dag.nodes ?? []) {
    const given = text ?? {};
    const after = readNames(given.after, ['nodes', id, 'after']);
    const trigger = readTrigger(id, given, after.length, faults);
    const gate = readGate(id, given, checkpointFiles, faults);
    const kept = gate ? keptBesideGate(given) : given;
    // Spreading would give each node a hidden class of its own, which slows every later read of one.
    const node = readNode(id, kept, trigger, dag, faults);
    node.gate = gate;
    node.routes = readRoutes(id, given, dag, faults);
    node.compensation = readCompensation(node, kept, faults, { shell: dag.defaults?.shell });
    nodes.set(id, node);
    dependencies.set(node, after);
  }
  for (const [node, after] of dependencies) {
    for (const dependency of after) link(dependency, node, nodes, faults);
  }
  implySideEffects(nodes, dag);
  return nodes;
}

function readNode(
  id: NodeId,
  given: NodeText,
  trigger: Trigger,
  dag: DagText,
  faults: Fault[],
): UnlinkedNode {
  const at = ['nodes', id];
  const body = readBody(id, given, at, dag.defaults?.shell, faults);
  const names = (key: 'secrets' | 'reads' | 'writes' | 'side_effects' | 'may_skip') =>
    given[key] === undefined ? [] : readNames(given[key], [...at, key]);
  return {
    id,
    at,
    description: given.description,
    trigger,
    incoming: [],
    outgoing: [],
    routes: {},
    when: given.when === undefined ? undefined : parseGuard(given.when, [...at, 'when'], faults),
    body,
    forEach: readForEach(id, given, faults),
    maySkip: names('may_skip'),
    setup: readSetup(id, given, at, faults),
    env: readTemplates(given.env, [...at, 'env'], faults),
    workingDirectory: given.working_directory ?? dag.defaults?.working_directory,
    secrets: names('secrets').map(({ name }) => name),
    readsNodes: names('reads')
      .filter(({ name }) => !dag.state?.has(name))
      .map(({ name, at }) => ({
        name: name.startsWith(OUTPUT_PREFIX) ? name.slice(OUTPUT_PREFIX.length) : name,
        at,
      })),
    writes: names('writes'),
    sideEffects: names('side_effects').map(({ name }) => name),
    // A bad value is already an error, and should not make the node's retries one too.
    idempotent: given.idempotent ?? 'idempotent' in given,
    allowFailure: given.allow_failure ?? false,
    retry: readRetry(given.retry),
    timeout: readTimeout(given.timeout ?? (body && dag.defaults?.timeout)),
  };
}

function readTrigger(id: NodeId, given: NodeText, dependencies: number, faults: Fault[]): Trigger {
  const { join } = given;
  const need = typeof join === 'object' ? join.quorum : join === 'any' ? 1 : undefined;
  if (need !== undefined && need <= dependencies) return { kind: 'dependencies', need };
  const afterIsBroken = 'after' in given && given.after === undefined;
  if (need !== undefined && !afterIsBroken) {
    const message = `"${id}" waits for ${need} of its dependencies, but has ${dependencies || 'none'}`;
    const fix = dependencies > 0 ? 'lower the quorum, or add to "after"' : 'add "after", or remove "join"';
    faults.push(errorAt({ path: ['nodes', id, 'join', 'quorum'] }, 'quorum-too-large', message, fix));
  }
  return { kind: 'dependencies', need: 'all' };
}

function link(
  { name, at }: Reference,
  node: UnlinkedNode,
  nodes: Map<NodeId, UnlinkedNode>,
  faults: Fault[],
): void {
  const dependency = nodes.get(name);
  if (!dependency) {
    const message = `"${node.id}" comes after "${name}", which is not a node`;
    const fix = /[,\s]/.test(name)
      ? 'write several names as a list: [a, b]'
      : didYouMean(name, nodes, node.id);
    faults.push(errorAt({ path: at }, 'unknown-dependency', message, fix));
    return;
  }
  const edge = { from: name, to: node.id, at };
  dependency.outgoing.push(edge);
  node.incoming.push(edge);
}
