import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { didYouMean } from '../../base/text.js';
import { readCompensation } from '../compensation.js';
import { parseGuard } from '../expression.js';
import { readPatterns } from '../file-patterns.js';
import type { Edge, GraphNode, NodeId, Reference, Trigger } from '../model.js';
import { readNames } from '../shape/values.js';
import { readBody, readRetry, readSetup, readTemplates, readTimeout } from '../work.js';
import { NO_ROUTES, readRoutes } from './endings.js';
import { readForEach } from './fan-out.js';
import { keptBesideGate, readGate } from './gates.js';
import type { DagText, NodeText } from './schema.js';
import { implySideEffects } from './side-effects.js';

const OUTPUT_PREFIX = 'workflow:';

// Most nodes have few keys, and share these for the rest.
const NONE: readonly never[] = [];
const NO_ENV: GraphNode['env'] = new Map();
const AFTER_ALL: Trigger = { kind: 'dependencies', need: 'all' };

export function readNodes(
  dag: DagText,
  checkpointFiles: readonly string[],
  faults: Diagnostic[],
): Map<NodeId, GraphNode> {
  const nodes = new Map<NodeId, GraphNode>();
  const links: { node: GraphNode; dependency: Reference }[] = [];
  dag.nodes?.forEach((text, id) => {
    const given = text ?? {};
    const after = referencesIn(given.after, id, 'after');
    const trigger = readTrigger(id, given, after.length, faults);
    const gate = readGate(id, given, checkpointFiles, faults);
    const kept = gate ? keptBesideGate(given) : given;
    // Spreading would give each node a hidden class of its own, which slows every later read of one.
    const node = readNode(id, kept, trigger, dag, faults);
    node.gate = gate;
    node.routes = readRoutes(id, given, dag, faults);
    if (kept.compensate)
      node.compensation = readCompensation(node, kept, faults, { shell: dag.defaults?.shell });
    nodes.set(id, node);
    after.forEach((dependency) => links.push({ node, dependency }));
  });
  links.forEach(({ node, dependency }) => link(dependency, node, nodes, faults));
  implySideEffects(nodes, dag);
  return nodes;
}

function referencesIn(given: NodeText['after'], id: NodeId, key: keyof NodeText): readonly Reference[] {
  return given === undefined ? NONE : readNames(given, ['nodes', id, key]);
}

function namesIn(given: NodeText['after']): readonly string[] {
  return given === undefined ? NONE : readNames(given, NONE).map(({ name }) => name);
}

function nodesReadBy(id: NodeId, { reads }: NodeText, dag: DagText): readonly Reference[] {
  if (reads === undefined) return NONE;
  return referencesIn(reads, id, 'reads')
    .filter(({ name }) => !dag.state?.has(name))
    .map(({ name, at }) => ({
      name: name.startsWith(OUTPUT_PREFIX) ? name.slice(OUTPUT_PREFIX.length) : name,
      at,
    }));
}

function readNode(
  id: NodeId,
  given: NodeText,
  trigger: Trigger,
  dag: DagText,
  faults: Diagnostic[],
): GraphNode {
  const at = ['nodes', id];
  const { defaults } = dag;
  const body = readBody(id, given, at, defaults?.shell, faults);
  return {
    id,
    at,
    description: given.description,
    trigger,
    incoming: NONE,
    outgoing: NONE,
    routes: NO_ROUTES,
    when: given.when === undefined ? undefined : parseGuard(given.when, [...at, 'when'], faults),
    body,
    gate: undefined,
    compensation: undefined,
    forEach: readForEach(id, given, dag, faults),
    maySkip: referencesIn(given.may_skip, id, 'may_skip'),
    setup: readSetup(id, given, at, faults),
    env: given.env ? readTemplates(given.env, [...at, 'env'], faults) : NO_ENV,
    workingDirectory: given.working_directory ?? defaults?.working_directory,
    secrets: namesIn(given.secrets),
    readsNodes: nodesReadBy(id, given, dag),
    writes: referencesIn(given.writes, id, 'writes'),
    sideEffects: namesIn(given.side_effects),
    modifies: readPatterns(given.modifies, [...at, 'modifies'], faults),
    // A bad value is already an error, and should not make the node's retries one too.
    idempotent: given.idempotent ?? 'idempotent' in given,
    allowFailure: given.allow_failure ?? false,
    retry: readRetry(given.retry),
    timeout: readTimeout(given.timeout ?? (body && defaults?.timeout)),
  };
}

function readTrigger(id: NodeId, given: NodeText, dependencies: number, faults: Diagnostic[]): Trigger {
  const { join } = given;
  if (join === undefined) return AFTER_ALL;
  const need = typeof join === 'object' ? join.quorum : join === 'any' ? 1 : undefined;
  if (need !== undefined && need <= dependencies) return { kind: 'dependencies', need };
  const afterIsBroken = 'after' in given && given.after === undefined;
  if (need !== undefined && !afterIsBroken) {
    const message = `"${id}" waits for ${need} of its dependencies, but has ${dependencies || 'none'}`;
    const fix = dependencies > 0 ? 'lower the quorum, or add to "after"' : 'add "after", or remove "join"';
    faults.push(errorAt({ path: ['nodes', id, 'join', 'quorum'] }, 'quorum-too-large', message, fix));
  }
  return AFTER_ALL;
}

function link(
  { name, at }: Reference,
  node: GraphNode,
  nodes: Map<NodeId, GraphNode>,
  faults: Diagnostic[],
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
  dependency.outgoing = withEdge(dependency.outgoing, edge);
  node.incoming = withEdge(node.incoming, edge);
}

function withEdge(edges: readonly Edge[], edge: Edge): readonly Edge[] {
  if (edges === NONE) return [edge];
  (edges as Edge[]).push(edge);
  return edges;
}
