import { warningAt } from '../../base/diagnostics.js';
import { readCompensation } from '../compensation.js';
import { readPatterns } from '../file-patterns.js';
import { expressionsIn } from '../kinds/index.js';
import type { Edge, GraphNode, NodeId } from '../model.js';
import { readNames } from '../shape/values.js';
import { readBody, readRetry, readSetup, readTemplates, readTimeout } from '../work.js';
import { checkBlocks, readTrigger } from './blocks.js';
import { checkTemplate } from './expressions.js';
import { readGate } from './gates.js';
import type { Loading } from './loading.js';
import type { Declaration, NameList } from './register.js';
import type { NodeText } from './schema.js';

export interface LoadedNode {
  node: GraphNode & { incoming: Edge[]; outgoing: Edge[] };
  reads: NameList;
  writes: NameList;
}

export type LoadedNodes = ReadonlyMap<NodeId, LoadedNode>;

export function readNodes(checkpointFiles: readonly string[], loading: Loading): LoadedNodes {
  return new Map(
    Array.from(loading.nodes.declared, ([id, node]) => [id, readNode(node, checkpointFiles, loading)]),
  );
}

export function needsBody({ kind, body, gate, writes }: GraphNode): boolean {
  return !body && !gate && (kind === 'task' || kind === 'side_effect' || writes.length > 0);
}

function readNode(
  declaration: Declaration<NodeText>,
  checkpointFiles: readonly string[],
  loading: Loading,
): LoadedNode {
  const { name: id, at, given } = declaration;
  checkBlocks(declaration, loading);
  const reads = loading.neededList(loading.fields.referAll(given.reads, [...at, 'reads']));
  const writes = loading.neededList(loading.fields.referAll(given.writes, [...at, 'writes']));
  const gate =
    given.kind === 'approval' ? readGate(declaration, writes, checkpointFiles, loading) : undefined;
  const node: LoadedNode['node'] = {
    id,
    at,
    description: given.purpose,
    kind: loading.needed(given.kind),
    trigger: readTrigger(declaration, loading),
    incoming: [],
    outgoing: [],
    routes: readRoutes(declaration, loading),
    classification: given.failure?.classification,
    terminal: given.kind === 'terminal' ? { outcome: given.outcome, stated: 'outcome' in given } : undefined,
    gate,
    ...readWork(gate ? { ...declaration, given: {} } : declaration, loading),
    maySkip: [],
    readsNodes: [],
    readsFields: reads.references,
    writes: writes.references,
    sideEffects: readSideEffects(declaration, loading),
    // A bad value is already an error, and should not make the node's retries one too.
    idempotent: given.idempotent ?? true,
    allowFailure: false,
    retry: readRetry(given.retry),
  };
  node.compensation = readCompensation(node, given, loading.faults, { bare: loading.fields.declared });
  const variables = new Set([...node.env.values(), ...(node.compensation?.env.values() ?? [])]);
  for (const template of [
    ...variables,
    ...expressionsIn(gate ?? node.body),
    ...expressionsIn(node.compensation?.body),
    node.compensation?.when,
  ]) {
    if (template) checkTemplate(template, reads, loading);
  }
  return { node, reads, writes };
}

function readWork({ name, at, given }: Declaration<NodeText>, { faults, fields }: Loading) {
  return {
    body: readBody(name, given, at, undefined, faults, fields.declared),
    setup: readSetup(name, given, at, faults),
    modifies: readPatterns(given.modifies, [...at, 'modifies'], faults),
    env: readTemplates(given.env, [...at, 'env'], faults, fields.declared),
    workingDirectory: given.working_directory,
    secrets: readNames(given.secrets, at).map((secret) => secret.name),
    timeout: readTimeout(given.timeout),
  };
}

function readRoutes({ at, given }: Declaration<NodeText>, loading: Loading): GraphNode['routes'] {
  if (given.kind === 'terminal') return {};
  const failed = loading.neededNode(given.failure ?? {}, [...at, 'failure'], 'on_failure');
  if (given.kind !== 'approval') return { failed };
  return {
    failed,
    rejected: loading.neededNode(given.approval ?? {}, [...at, 'approval'], 'on_rejected'),
    expired: loading.neededNode(given.approval ?? {}, [...at, 'approval'], 'on_expired'),
  };
}

function readSideEffects({ name, at, given }: Declaration<NodeText>, { faults }: Loading): string[] {
  const path = [...at, 'side_effects'];
  if (given.kind === 'side_effect' && given.side_effects?.length === 0) {
    const message = `"${name}" is of kind side_effect but lists none, so it counts as safe to stop and repeat`;
    const fix = 'say what it changes, or make it a task';
    faults.push(warningAt({ path }, 'effect-node-without-effects', message, fix));
  }
  return readNames(given.side_effects, path).map((effect) => effect.name);
}
