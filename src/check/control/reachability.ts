import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { nodeOf } from '../../graph/model.js';
import { finishingOrder } from '../components.js';
import type { ControlAnalysis } from './analysis.js';
import { quoted } from './wording.js';

/** One finding for each node that lacks a way in, and none for those that are only cut off behind it. */
export function* checkReachability({ graph, control, moves }: ControlAnalysis): Iterable<Diagnostic> {
  const covered = moves.reachableFrom([control.entry]);
  const nodes = [...graph.nodes.keys()].filter((id) => !covered.has(id)).reverse();
  const from = (id: string) => moves.from(id).filter(({ to }) => !covered.has(to));
  for (const id of finishingOrder({ nodes, from }).reverse()) {
    if (covered.has(id)) continue;
    const lost = [...moves.reachableFrom([id], ({ to }) => !covered.has(to))];
    for (const one of lost) covered.add(one);
    const behind = lost.length > 1 ? `, and so none to ${quoted(lost.slice(1))}` : '';
    const message = `no route leads from the entry "${control.entry}" to "${id}"${behind}`;
    const place = { path: [...nodeOf(graph, id).at, 'id'] };
    yield errorAt(place, 'unreachable-node', message, 'add an edge to it, or remove it');
  }
}
