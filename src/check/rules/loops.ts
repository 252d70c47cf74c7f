// A loop starts and ends as one, and repeats all that is in it.
import { addTo } from '../../base/collections.js';
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { IMPLIED_EFFECT } from '../../graph/dag/side-effects.js';
import type { Edge, Loop, NodeId } from '../../graph/model.js';
import { topologicalOrder } from '../../graph/topology.js';
import type { Analysis } from '../analysis.js';
import { componentsOf } from '../components.js';

export function* checkLoops(analysis: Analysis): Iterable<Diagnostic> {
  const { graph, order } = analysis;
  if (graph.loops.length === 0) return;
  yield* repeatedEffects(analysis);
  yield* unspentBudgets(analysis);
  if (order.length === graph.nodes.size) return;
  // A cycle of nodes has a rule of its own.
  if (topologicalOrder({ ...graph, loops: [] }).length === graph.nodes.size) yield* splitLoops(analysis);
}

function* repeatedEffects({ graph, nesting, damage }: Analysis): Iterable<Diagnostic> {
  for (const { id, at, sideEffects, idempotent } of graph.nodes.values()) {
    const loop = nesting.around(id).at(-1);
    if (!loop || sideEffects.length === 0 || idempotent || damage.touches([...at, 'idempotent'])) continue;
    const [path, message, fix] = sideEffects.includes(IMPLIED_EFFECT)
      ? [
          at,
          `"${id}" comes after a gate, so it is taken to have side effects, which the loop "${loop.id}" could repeat`,
          'add "side_effects: []" if it has none, or "idempotent: true" if running it twice is safe',
        ]
      : [
          [...at, 'side_effects'],
          `"${id}" is not idempotent, so the loop "${loop.id}" could repeat its side effects (${sideEffects.join(', ')})`,
          'take it out of the loop, or add "idempotent: true" if running it twice is safe',
        ];
    yield errorAt({ path, key: true }, 'loop-repeats-unsafe-effect', message, fix);
  }
}

function* unspentBudgets({ graph, damage, loopsAreDamaged }: Analysis): Iterable<Diagnostic> {
  if (loopsAreDamaged) return;
  const maySpend = (id: NodeId) =>
    graph.nodes.get(id)?.body?.kind === 'agent' || damage.touches(['nodes', id, 'agent']);
  for (const { id, at, members, maxTokens, maxIterations, timeout } of graph.loops) {
    if (maxTokens === undefined || maxIterations !== undefined || timeout !== undefined) continue;
    if (['max_iterations', 'timeout'].some((key) => damage.touches([...at, key]))) continue;
    if (members.some(({ name }) => maySpend(name))) continue;
    yield errorAt(
      { path: [...at, 'max_tokens'], key: true },
      'token-budget-never-spent',
      `nothing stops the loop "${id}" from running for ever: its only bound is "max_tokens", and it has no agent to spend any`,
      'add "max_iterations" or "timeout"',
    );
  }
}

/** A dependency, between the largest loops that hold only one of its ends. */
interface Wait {
  from: string;
  to: string;
  edge: Edge;
}

const stepOf = (loop: Loop) => `the loop "${loop.id}"`;

function* splitLoops({ graph, nesting }: Analysis): Iterable<Diagnostic> {
  const step = (id: NodeId, other: NodeId) => {
    const loop = nesting.apart(id, other);
    return loop ? stepOf(loop) : `"${id}"`;
  };
  const leaving = new Map<string, Wait[]>();
  const entering = new Map<string, Wait[]>();
  for (const edge of [...graph.nodes.values()].flatMap(({ incoming }) => incoming)) {
    const wait = { from: step(edge.from, edge.to), to: step(edge.to, edge.from), edge };
    addTo(leaving, wait.from, wait);
    addTo(entering, wait.to, wait);
  }
  const components = componentsOf({
    nodes: leaving.keys(),
    from: (id) => leaving.get(id) ?? [],
    into: (id) => entering.get(id) ?? [],
  });
  const reported = new Set<unknown>();
  for (const loop of graph.loops) {
    const tangle = components.get(stepOf(loop));
    const back = entering.get(stepOf(loop))?.find(({ from }) => tangle?.has(from));
    const out = leaving.get(stepOf(loop))?.find(({ to }) => tangle?.has(to));
    if (!back || !out || reported.has(tangle)) continue;
    reported.add(tangle);
    yield splitFault(back, out.edge);
  }
}

function splitFault({ from, to, edge }: Wait, out: Edge): Diagnostic {
  const message = `${to} cannot start before ${from} has ended, which waits for that loop to exit`;
  return {
    ...errorAt(
      { path: edge.at },
      'node-between-members',
      message,
      `put ${from} in ${to}, or remove this dependency`,
    ),
    related: [{ place: { path: out.at }, message: `"${out.to}" comes after the member "${out.from}"` }],
  };
}
