// The graph's own limits leave room for its work.
import { type Diagnostic, errorAt, warningAt } from '../../base/diagnostics.js';
import { describePath } from '../../graph/control/moves.js';
import { nodeOf } from '../../graph/model.js';
import type { ControlAnalysis } from './analysis.js';
import { quoted } from './wording.js';

export function* checkSteps({
  graph,
  control: { entry, maxSteps },
  moves,
}: ControlAnalysis): Iterable<Diagnostic> {
  if (maxSteps === undefined) return;
  const reached = moves.reachableFrom([entry], ({ kind }) => kind === 'edge');
  const nearest = [...reached].find((id) => nodeOf(graph, id).terminal);
  if (nearest === undefined) return;
  const path = moves.pathTo(
    nearest,
    (id) => id === entry,
    ({ kind }) => kind === 'edge',
  );
  if (!path || path.length <= maxSteps) return;
  const message = `"max_steps" is ${maxSteps}, but the shortest way to a terminal takes ${path.length} steps: ${describePath(path)}`;
  const place = { path: ['graph', 'controls', 'max_steps'] };
  yield errorAt(place, 'step-budget-too-small', message, `raise it to ${path.length} or more`);
}

export function* checkTimeouts({ graph }: ControlAnalysis): Iterable<Diagnostic> {
  const limit = graph.timeout ?? Infinity;
  const [first, ...others] = [...graph.nodes.values()].filter(
    ({ kind, timeout = 0 }) => kind !== 'approval' && timeout > limit,
  );
  if (!first) return;
  const also = others.length > 0 ? `; likewise ${quoted(others.map(({ id }) => id))}` : '';
  const message = `the timeout of "${first.id}" is longer than the graph's, which would cut it off first${also}`;
  const fix = 'shorten it, or raise "graph.controls.timeout"';
  yield warningAt({ path: [...first.at, 'timeout'] }, 'node-outlasts-graph', message, fix);
}
