// Each group lists all the nodes inside it, so the depth of groups is bounded before anything traces them.
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { MAX_NESTING } from '../../graph/limits.js';
import { type Control, type Graph, type NodeId, nodeOf } from '../../graph/model.js';

export function tooDeep(graph: Graph, { entry, groups }: Control): Diagnostic | undefined {
  if (groups.length <= MAX_NESTING) return undefined;
  const bySource = new Map(groups.map((group) => [group.source.name, group]));
  const joins = new Set(groups.map(({ join }) => join.name));
  const seen = new Set<NodeId>();
  for (const start of [entry, ...bySource.keys()]) {
    const line: [id: NodeId, depth: number][] = [[start, 0]];
    for (const [id, depth] of line) {
      if (seen.has(id)) continue;
      seen.add(id);
      const group = bySource.get(id);
      if (group && depth >= MAX_NESTING) {
        const message = `parallel groups are nested deeper than the limit of ${MAX_NESTING} levels`;
        return errorAt(
          { path: group.at },
          'limit-exceeded',
          message,
          'make the inner branches part of an outer group',
        );
      }
      for (const { to } of nodeOf(graph, id).outgoing)
        line.push([to, depth + Number(group !== undefined) - Number(joins.has(to))]);
    }
  }
  return undefined;
}
