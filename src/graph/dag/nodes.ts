// Reads the nodes of a graph in DAG form: their dependencies, gates, `for_each`, handlers and side effects.
import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import type { Json } from '../../base/json.js';
import { didYouMean } from '../../base/text.js';
import { parseGuard, parseTemplate, splitTemplate } from '../expression/compile.js';
import { readPatterns } from '../file-patterns.js';
import { readApproval } from '../kinds/approval.js';
import { bodyKeys, isBodyKey } from '../kinds/index.js';
import {
  DEFAULT_EXPIRY,
  type Edge,
  type Expression,
  type Gate,
  type Graph,
  type GraphNode,
  MAX_ITEMS,
  type NodeId,
  type Reference,
  type Routes,
  type Trigger,
} from '../model.js';
import { readNames } from '../shape/values.js';
import { routesOf } from '../topology.js';
import { readBody, readCompensation, readRetry, readSetup, readTemplates, readTimeout } from '../work.js';
import type { DagText, NodeText } from './schema.js';

const OUTPUT_PREFIX = 'workflow:';

// Most nodes leave most keys out, so they share these default values.
const NONE: readonly never[] = [];
const NO_ENV: GraphNode['env'] = new Map();
const AFTER_ALL: Trigger = { kind: 'dependencies', need: 'all' };

export function readNodes(
  dag: DagText,
  checkpointFiles: readonly string[],
  diagnostics: Diagnostic[],
): Map<NodeId, GraphNode> {
  const nodes = new Map<NodeId, GraphNode>();
  const links: { node: GraphNode; dependency: Reference }[] = [];
  dag.nodes?.forEach((text, id) => {
    const given = text ?? {};
    const after = referencesIn(given.after, id, 'after');
    const trigger = readTrigger(id, given, after.length, diagnostics);
    const gate = readGate(id, given, checkpointFiles, diagnostics);
    const kept = gate ? keptBesideGate(given) : given;
    // These are assigned, because spreading would give each node its own V8 hidden class and slow every read.
    const node = readNode(id, kept, trigger, dag, diagnostics);
    node.gate = gate;
    node.routes = readRoutes(id, given, dag, diagnostics);
    if (kept.compensate)
      node.compensation = readCompensation(node, kept, diagnostics, { shell: dag.defaults?.shell });
    nodes.set(id, node);
    after.forEach((dependency) => links.push({ node, dependency }));
  });
  links.forEach(({ node, dependency }) => link(dependency, node, nodes, diagnostics));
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
  diagnostics: Diagnostic[],
): GraphNode {
  const at = ['nodes', id];
  const { defaults } = dag;
  const body = readBody(id, given, at, defaults?.shell, diagnostics);
  return {
    id,
    at,
    description: given.description,
    trigger,
    incoming: NONE,
    outgoing: NONE,
    routes: NO_ROUTES,
    when: given.when === undefined ? undefined : parseGuard(given.when, [...at, 'when'], diagnostics),
    body,
    gate: undefined,
    compensation: undefined,
    forEach: readForEach(id, given, dag, diagnostics),
    maySkip: referencesIn(given.may_skip, id, 'may_skip'),
    setup: readSetup(id, given, at, diagnostics),
    env: given.env ? readTemplates(given.env, [...at, 'env'], diagnostics) : NO_ENV,
    workingDirectory: given.working_directory ?? defaults?.working_directory,
    secrets: namesIn(given.secrets),
    readsNodes: nodesReadBy(id, given, dag),
    writes: referencesIn(given.writes, id, 'writes'),
    sideEffects: namesIn(given.side_effects),
    modifies: readPatterns(given.modifies, [...at, 'modifies'], diagnostics),
    // A bad value is already an error, and should not make the node's retries one too.
    idempotent: given.idempotent ?? 'idempotent' in given,
    allowFailure: given.allow_failure ?? false,
    retry: readRetry(given.retry),
    timeout: readTimeout(given.timeout ?? (body && defaults?.timeout)),
  };
}

function readTrigger(id: NodeId, given: NodeText, dependencies: number, diagnostics: Diagnostic[]): Trigger {
  const { join } = given;
  if (join === undefined) return AFTER_ALL;
  const need = typeof join === 'object' ? join.quorum : join === 'any' ? 1 : undefined;
  if (need !== undefined && need <= dependencies) return { kind: 'dependencies', need };
  const afterIsBroken = 'after' in given && given.after === undefined;
  if (need !== undefined && !afterIsBroken) {
    const message = `"${id}" waits for ${need} of its dependencies, but has ${dependencies || 'none'}`;
    const fix = dependencies > 0 ? 'lower the quorum, or add to "after"' : 'add "after", or remove "join"';
    diagnostics.push(errorAt({ path: ['nodes', id, 'join', 'quorum'] }, 'quorum-too-large', message, fix));
  }
  return AFTER_ALL;
}

function link(
  { name, at }: Reference,
  node: GraphNode,
  nodes: Map<NodeId, GraphNode>,
  diagnostics: Diagnostic[],
): void {
  const dependency = nodes.get(name);
  if (!dependency) {
    const message = `"${node.id}" comes after "${name}", which is not a node`;
    const fix = /[,\s]/.test(name)
      ? 'write several names as a list: [a, b]'
      : didYouMean(name, nodes, node.id);
    diagnostics.push(errorAt({ path: at }, 'unknown-dependency', message, fix));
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

const RUNS_NOTHING = 'a gate runs nothing';
const whyNotOnGate: Partial<Record<keyof NodeText, string>> = {
  allow_failure: 'the run must not go on without its approval',
  retry: 'a decision is final',
  writes: 'its decision is read as its outputs',
  side_effects: RUNS_NOTHING,
  modifies: RUNS_NOTHING,
  secrets: RUNS_NOTHING,
  idempotent: RUNS_NOTHING,
  setup: RUNS_NOTHING,
  shell: RUNS_NOTHING,
  working_directory: RUNS_NOTHING,
  env: RUNS_NOTHING,
  reads: RUNS_NOTHING,
  compensate: RUNS_NOTHING,
  for_each: 'it asks for one decision',
  max_parallel: RUNS_NOTHING,
};

/** The `approval` key alone makes a gate, so that an empty or invalid value never lets work through. */
function readGate(
  id: NodeId,
  given: NodeText,
  checkpointFiles: readonly string[],
  diagnostics: Diagnostic[],
): Gate | undefined {
  if (!('approval' in given)) return undefined;
  diagnostics.push(...misplacedKeys(id, given));
  return {
    ...readApproval(given.approval ?? {}, ['nodes', id, 'approval'], checkpointFiles, diagnostics),
    expiry: readTimeout(given.timeout) ?? DEFAULT_EXPIRY,
  };
}

/** Returns the general keys that apply to a gate. `readGate` has read or reported all the others. */
function keptBesideGate({ description, when, may_skip }: NodeText): NodeText {
  return { description, when, may_skip };
}

function* misplacedKeys(id: NodeId, given: NodeText): Iterable<Diagnostic> {
  for (const key of Object.keys(given) as (keyof NodeText)[]) {
    const value = given[key];
    if (!value || (Array.isArray(value) && value.length === 0 && key !== 'for_each')) continue;
    const place = { path: ['nodes', id, key], key: true };
    if (isBodyKey(key)) {
      const message = `"${id}" has both "approval" and "${key}", but a node has one body at most`;
      yield errorAt(place, 'two-bodies', message, `move "${key}" to a node with "after: ${id}"`);
    } else if (whyNotOnGate[key]) {
      const message = `the gate "${id}" cannot have "${key}": ${whyNotOnGate[key]}`;
      yield errorAt(
        place,
        'not-on-gate',
        message,
        `remove "${key}", or move it to the node that does the work`,
      );
    }
  }
}

function readForEach(
  id: NodeId,
  given: NodeText,
  dag: DagText,
  diagnostics: Diagnostic[],
): GraphNode['forEach'] {
  if (!('for_each' in given) && given.max_parallel === undefined && given.fail_fast === undefined)
    return undefined;
  const misplaced = (key: string, message: string, fix: string) =>
    void diagnostics.push(
      errorAt({ path: ['nodes', id, key], key: true }, 'misplaced-for-each', message, fix),
    );
  if (!('for_each' in given) && given.max_parallel === undefined) {
    const fix = 'move it to the top of the graph, or use "allow_failure" to go on after this node fails';
    return misplaced(
      'fail_fast',
      `"${id}" has "fail_fast", but no "for_each" whose items it could stop`,
      fix,
    );
  }
  if (!('for_each' in given)) {
    const fix = 'add "for_each", or limit the whole graph with "concurrency"';
    return misplaced('max_parallel', `"${id}" has "max_parallel", but no "for_each" to limit`, fix);
  }
  if (!bodyKeys.some((key) => key in given)) {
    misplaced(
      'for_each',
      `"${id}" has "for_each", but nothing to run for each item`,
      'add "run" or "script"',
    );
  } else if (given.setup) {
    const message = `"${id}" is "setup", so it cannot have "for_each": a resumed run repeats it whole`;
    misplaced('for_each', message, 'remove "setup", or go through the list in its body');
  }
  const at = ['nodes', id, 'for_each'];
  // It stays a fan-out even when its list is broken, or each read of `item` would be reported too.
  const items = readItems(given.for_each, at, diagnostics) ?? parseTemplate([], at, diagnostics);
  const failFast = given.fail_fast ?? (!given.allow_failure && dag.fail_fast !== false);
  return items && { items, maxParallel: given.max_parallel, failFast };
}

function readItems(given: NodeText['for_each'], at: Path, diagnostics: Diagnostic[]): Expression | undefined {
  if (given === undefined) return undefined;
  if (typeof given === 'string') {
    if (splitTemplate(given.trim()).length === 1) return parseGuard(given, at, diagnostics);
    const message = '"for_each" has text outside its ${{ }}, but must be a list or one expression';
    const fix = 'write a list, or put one pair of braces around it all';
    return void diagnostics.push(errorAt({ path: at }, 'text-outside-expression', message, fix));
  }
  if (given.length <= MAX_ITEMS) return parseTemplate(given as Json[], at, diagnostics);
  const message = `"for_each" lists ${given.length} items, but the limit is ${MAX_ITEMS}`;
  return void diagnostics.push(
    errorAt({ path: at, key: true }, 'limit-exceeded', message, 'put them in batches'),
  );
}

const NO_ROUTES: GraphNode['routes'] = {};

function readRoutes(
  id: NodeId,
  given: NodeText,
  dag: DagText,
  diagnostics: Diagnostic[],
): GraphNode['routes'] {
  if (given.on_failure === undefined && !given.approval) return NO_ROUTES;
  const named = [
    ['failed', given.on_failure, ['on_failure']],
    ['rejected', given.approval?.on_rejected, ['approval', 'on_rejected']],
    ['expired', given.approval?.on_expired, ['approval', 'on_expired']],
  ] as const;
  const routes: Routes = {};
  for (const [ending, name, keys] of named) {
    const route = readRoute(name, ['nodes', id, ...keys], dag, diagnostics);
    if (route) routes[ending] = route;
  }
  return routes;
}

export function readRoute(
  name: string | undefined,
  at: Path,
  dag: DagText,
  diagnostics: Diagnostic[],
): Reference | undefined {
  return name !== undefined && isNode({ name, at }, String(at.at(-1)), dag, diagnostics)
    ? { name, at }
    : undefined;
}

export function readFinally(dag: DagText, diagnostics: Diagnostic[]): NodeId[] {
  return readNames(dag.finally, ['finally'])
    .filter((reference) => isNode(reference, 'finally', dag, diagnostics))
    .map(({ name }) => name);
}

export function assignRoles(graph: Graph): void {
  const assign = (id: NodeId, kind: 'handler' | 'finally') => {
    const node = graph.nodes.get(id);
    if (node) node.trigger = { ...node.trigger, kind };
  };
  for (const { handler } of routesOf(graph)) assign(handler.name, 'handler');
  for (const id of graph.finally) assign(id, 'finally');
}

function isNode(
  { name, at }: Reference,
  key: string,
  { nodes }: DagText,
  diagnostics: Diagnostic[],
): boolean {
  if (!nodes) return false;
  if (nodes.has(name)) return true;
  const message = `"${key}" names "${name}", which is not a node`;
  diagnostics.push(errorAt({ path: at }, 'unknown-node', message, didYouMean(name, nodes)));
  return false;
}

export const IMPLIED_EFFECT = 'implied by a gate';

/** A body behind a gate is assumed to have side effects, unless its node says which it has. */
function implySideEffects(nodes: ReadonlyMap<NodeId, GraphNode>, dag: DagText): void {
  const gates = [...nodes.values()].filter(({ gate }) => gate);
  const behindGate = new Set(gates.flatMap(({ outgoing }) => outgoing.map(({ to }) => to)));
  for (const id of behindGate) {
    const node = nodes.get(id) as GraphNode;
    for (const { to } of node.outgoing) behindGate.add(to);
    const isDeclared = 'side_effects' in (dag.nodes?.get(id) ?? {});
    if (node.body && !node.setup && !isDeclared) node.sideEffects = [IMPLIED_EFFECT];
  }
}
