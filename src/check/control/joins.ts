// A join waits for the branches of one group, and for no more of them than there are.
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import type { GraphNode, Group } from '../../graph/model.js';
import type { ControlAnalysis } from './analysis.js';
import { oncePerPlace } from './stages.js';
import { keyOf } from './wording.js';

export function checkJoinEntries({ graph, moves }: ControlAnalysis): Iterable<Diagnostic> {
  const entries = [...graph.nodes.values()].flatMap(({ id, kind }) =>
    kind === 'join' ? moves.into(id) : [],
  );
  return oncePerPlace(
    entries
      .filter(({ kind }) => kind !== 'edge')
      .map((move) => {
        const message = `${keyOf(move)} names the join "${move.to}", which only the edges of its branches may enter`;
        return errorAt({ path: move.at }, 'recovery-into-join', message, 'name a node that is not a join');
      }),
  );
}

export function checkJoins({ graph, control }: ControlAnalysis): Diagnostic[] {
  const groups = new Map(control.groups.map((group) => [group.join.name, group]));
  return [...graph.nodes.values()]
    .filter(({ kind }) => kind === 'join')
    .flatMap((join) => joinFault(join, groups.get(join.id)) ?? []);
}

function joinFault(
  { id, at, incoming, trigger: { need } }: GraphNode,
  group?: Group,
): Diagnostic | undefined {
  const place = { path: [...at, 'id'] };
  if (incoming.length < 2) {
    const message = `"${id}" is a join, but ${incoming.length === 0 ? 'no' : 'only one'} edge enters it`;
    return errorAt(place, 'join-single-input', message, 'lead each branch to it, or make it a task');
  }
  if (!group) {
    const message = `"${id}" is not the join of any group, so its inputs are alternatives and only one arrives`;
    return errorAt(place, 'join-without-group', message, 'make it a task, or declare its parallel group');
  }
  const { length } = group.branches;
  if (need === 'all' || need <= length) return undefined;
  const [rule, supply] =
    need > incoming.length
      ? ['quorum-too-large', `only ${incoming.length} edges enter it`]
      : ['quorum-above-branch-count', `"${group.id}" has only ${length} branches, and each arrives once`];
  const message = `"${id}" has a quorum of ${need}, but ${supply}`;
  return errorAt({ path: [...at, 'join', 'quorum'] }, rule, message, `lower it to ${length} or less`);
}
