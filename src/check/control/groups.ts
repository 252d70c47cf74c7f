// Every fan-out is declared as a group, and every group describes a real fan-out.
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { type Graph, type GraphNode, type Group, type NodeId, nodeOf } from '../../graph/model.js';
import type { ControlAnalysis } from './analysis.js';
import { firstFound } from './stages.js';
import { quoted } from './wording.js';

export function checkGroups({ graph, control: { groups } }: ControlAnalysis): Diagnostic[] {
  return firstFound(
    () => sharedEnds(groups),
    () => groups.flatMap((group) => [...sourceFaults(graph, group), ...joinFaults(graph, group)]),
    () => undeclaredFanOuts(graph, groups),
  );
}

function* sharedEnds(groups: readonly Group[]): Iterable<Diagnostic> {
  const owners = { source: new Map<NodeId, Group>(), join: new Map<NodeId, Group>() };
  for (const group of groups) {
    for (const end of ['source', 'join'] as const) {
      const { name, at } = group[end];
      const first = owners[end].get(name);
      if (first) {
        const message = `"${name}" is the ${end} of two groups, "${first.id}" and "${group.id}"`;
        yield errorAt(
          { path: at },
          'group-declared-twice',
          message,
          `merge them, or give each its own ${end}`,
        );
        break;
      }
      owners[end].set(name, group);
    }
  }
}

function* sourceFaults(graph: Graph, { id, at, source, branches }: Group): Iterable<Diagnostic> {
  const targets = plainTargets(nodeOf(graph, source.name));
  const heads = new Set(branches.map(({ name }) => name));
  const stray = branches.find(({ name }) => !targets.has(name));
  const unlisted = [...targets].filter((target) => !heads.has(target));
  if (targets.size < 2) {
    const message = `"${source.name}" is the source of "${id}", but does not have plain edges to two or more nodes`;
    const fix = 'give it an edge without "when" or "default" to each branch';
    yield errorAt({ path: source.at }, 'group-source-not-fan-out', message, fix);
  } else if (stray || unlisted.length > 0) {
    const message = stray
      ? `"${stray.name}" is a branch of "${id}", but no plain edge leads to it from "${source.name}"`
      : `"${source.name}" also starts ${quoted(unlisted)}, which the branches of "${id}" leave out`;
    const fix = `list exactly ${quoted([...targets])}, or change the edges`;
    yield errorAt({ path: stray?.at ?? [...at, 'branches'] }, 'branch-list-mismatch', message, fix);
  }
}

function* joinFaults(graph: Graph, { id, join }: Group): Iterable<Diagnostic> {
  if (nodeOf(graph, join.name).kind === 'join') return;
  const message = `"${join.name}" is the join of "${id}", but its kind is not join`;
  yield errorAt({ path: join.at }, 'group-join-not-join', message, 'name the join where the branches meet');
}

function* undeclaredFanOuts(graph: Graph, groups: readonly Group[]): Iterable<Diagnostic> {
  const sources = new Set(groups.map(({ source }) => source.name));
  for (const node of graph.nodes.values()) {
    if (node.outgoing.length < 2 || sources.has(node.id)) continue;
    const targets = [...plainTargets(node)];
    if (targets.length < 2) continue;
    const message = `"${node.id}" starts ${quoted(targets)} at once, but is not the source of a parallel group`;
    const fix = node.gate
      ? 'an approval takes every plain edge: guard the granted one, and make the other the default'
      : 'declare the group under "parallel_groups", or give the edges guards and a default';
    yield errorAt({ path: [...node.at, 'id'] }, 'fan-out-without-group', message, fix);
  }
}

function plainTargets({ outgoing }: GraphNode): Set<NodeId> {
  return new Set(outgoing.filter(({ choice }) => !choice).map(({ to }) => to));
}
