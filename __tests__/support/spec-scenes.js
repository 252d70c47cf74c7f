// Small runnable Graph Specs, and ways to look at their runs.
import { simulate } from './simulation.js';
import { spec } from './spec.js';

export const broken = { failure: 'exited with code 1' };
export const effect = { kind: 'side_effect', side_effects: ['deployment'], idempotent: false };

/** Like `spec`, with a body for each node that needs one. */
function runnable({ nodes, ...parts }) {
  const bodiless = ({ kind, join, approval }) => join || approval || kind === 'terminal' || kind === 'router';
  const built = Object.entries(nodes).map(([id, node]) => [
    id,
    bodiless(node) ? node : { run: 'true', ...node },
  ]);
  return spec({ nodes: Object.fromEntries(built), ...parts });
}

export const play = (parts, options) => simulate(runnable(parts), options);

/** `split` fans out to `a`, `b` and `c`, which meet at `meet`. `last` follows, and `tidy` takes a partial failure. */
export function fanOut({ join = { strategy: 'all' }, nodes, group, edges, ...parts } = {}) {
  const all = { split: {}, a: {}, b: {}, c: {}, meet: { join }, last: {}, tidy: {}, ...nodes };
  for (const id of ['a', 'b', 'c']) all[id] = { on_failure: 'tidy', ...all[id] };
  return {
    nodes: all,
    edges: [
      'split > a',
      'split > b > meet',
      'split > c > meet',
      'meet > last > done',
      'tidy > failed',
    ].concat(edges ?? 'a > meet'),
    parallel_groups: [
      { source: 'split', branches: ['a', 'b', 'c'], join: 'meet', on_partial_failure: 'tidy', ...group },
    ],
    ...parts,
  };
}

export const routesOf = (run, route) => run.eventsOf('edge_selected').filter((edge) => edge.route === route);
export const timeOf = (run, type, id) => run.eventsOf(type).find(({ node }) => node === id).at;
export const seenBy = (run, id) => run.attempts.findLast(({ node }) => node.id === id).state;
