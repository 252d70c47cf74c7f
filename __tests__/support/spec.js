// Builds a Graph Spec from the parts that a test cares about, and fills in the other required keys.
import { loadGraph } from '../../src/graph/load.js';

const capture = ['node_start', 'node_end', 'edge_selected', 'state_delta', 'retry', 'latency', 'error'];

/**
 * `nodes` and `state` are maps by name, and the first node is the entry. The terminals `done` and `failed` are
 * added, and every `on_...` key leads to `failed` unless it is given. A node may say `on_failure` directly, and is
 * a join or a gate if it has that block. Fields that nodes name are declared. An edge is an object, or a chain such
 * as 'a > b > done'. Any other key replaces that section, and undefined removes it.
 */
export function spec({
  nodes,
  edges = [],
  state = {},
  graph,
  parallel_groups = [],
  loops = [],
  ...sections
}) {
  const ends = { done: { kind: 'terminal' }, failed: { kind: 'terminal' } };
  const allNodes = Object.entries({ ...nodes, ...ends, ...nodes }).map(([id, given]) => node(id, given));
  const names = new Set([
    ...Object.keys(state),
    ...allNodes.flatMap(({ reads, writes }) => [...reads, ...writes]),
  ]);
  const writers = new Map([...names].map((name) => [name, []]));
  for (const { id, writes } of allNodes) for (const name of new Set(writes)) writers.get(name).push(id);
  return {
    schema_version: '1',
    graph: {
      id: 'test',
      goal: 'Be tested.',
      entry: allNodes[0].id,
      terminals: allNodes.filter(({ kind }) => kind === 'terminal').map(({ id }) => id),
      controls: { max_steps: 100_000, timeout: '1h' },
      ...graph,
    },
    state: [...names].map((name) => field(name, writers.get(name), state[name])),
    nodes: allNodes,
    edges: edges.flatMap((edge) => (typeof edge === 'string' ? chain(edge) : edge)),
    parallel_groups: parallel_groups.map((group, index) => ({
      id: `group${index}`,
      on_partial_failure: 'failed',
      ...group,
    })),
    loops: loops.map((loop, index) => ({
      id: `loop${index}`,
      max_iterations: 3,
      on_exhausted: 'failed',
      ...loop,
    })),
    recovery: { checkpoint_state: [], on_unhandled_error: 'failed', on_cancel: 'failed' },
    evaluation: { checks: [{ scope: 'graph', target: graph?.id ?? 'test', metric: 'finished' }] },
    observability: { capture, redact_sensitive_state: true },
    ...sections,
  };
}

export function loadSpec(parts) {
  return loadGraph('graph.json', JSON.stringify(spec(parts), null, 2));
}

function node(id, { on_failure = 'failed', ...given }) {
  const kind = given.kind ?? ['join', 'approval'].find((block) => given[block]) ?? 'task';
  return {
    id,
    kind,
    purpose: `Be ${id}.`,
    reads: [],
    writes: given.approval?.decision_state ? [given.approval.decision_state] : [],
    side_effects: [],
    idempotent: true,
    timeout: '1m',
    retry: { max_attempts: 1 },
    ...(kind !== 'terminal' && { failure: { classification: 'terminal', on_failure } }),
    ...(kind === 'join' && { join: { strategy: 'all' } }),
    ...given,
    ...(given.approval && { approval: { on_rejected: 'failed', on_expired: 'failed', ...given.approval } }),
  };
}

function field(name, writers, given) {
  return {
    name,
    description: `The ${name}.`,
    type: 'object',
    owner: 'test',
    writers,
    merge: 'replace',
    sensitive: false,
    persist: true,
    initial: false,
    ...given,
  };
}

function chain(text) {
  const ids = text.split('>').map((id) => id.trim());
  return ids.slice(1).map((to, index) => ({ from: ids[index], to }));
}
