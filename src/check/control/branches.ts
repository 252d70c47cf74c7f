// A branch is entered only from its group's source, and left only for its join or its "on_partial_failure".
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import type { Branch, Overlap } from '../../graph/control/branches.js';
import { type Move, type Moves, describePath } from '../../graph/control/moves.js';
import type { Cycle, Group, NodeId } from '../../graph/model.js';
import type { ControlAnalysis } from './analysis.js';
import { firstFound, oncePerPlace } from './stages.js';
import { keyOf } from './wording.js';

/** Showing the paths of one can take a walk over its whole group. */
const MOST_OVERLAPS = 100;

export function checkBranches({ control, moves, branches }: ControlAnalysis): Diagnostic[] {
  const all = control.groups.flatMap((group) => branches.of(group));
  const members = new Map(
    control.cycles.map((loop) => [loop, new Set(loop.members.map(({ name }) => name))]),
  );
  const merges = branches.overlaps.filter(({ move }) => move.kind === 'edge').slice(0, MOST_OVERLAPS);
  return firstFound(
    () => all.filter((branch) => branch.members.size === 0).map(missedJoin),
    () => oncePerPlace(merges.map((overlap) => earlyMerge(overlap, moves))),
    () => oncePerPlace(all.flatMap((branch) => [...waysIn(branch, moves)])),
    () => oncePerPlace(control.groups.flatMap((group) => [...waysOut(branches.of(group), moves, members)])),
    () => control.groups.flatMap((group) => strayArrivals(group, branches.of(group), moves)),
  );
}

function nameOf({ head, group }: Branch): string {
  return `the branch "${head}" of "${group.id}"`;
}

function missedJoin(branch: Branch): Diagnostic {
  const { group, index } = branch;
  const message = `no edges lead from ${nameOf(branch)} to its join "${group.join.name}"`;
  const fix = `end the branch with an edge to "${group.join.name}"`;
  return errorAt({ path: group.branches[index]?.at ?? group.at }, 'branch-misses-join', message, fix);
}

function earlyMerge({ move, first, second }: Overlap, moves: Moves): Diagnostic {
  const { id, source, join } = first.group;
  const within = ({ members }: Branch, end: NodeId) =>
    moves.pathTo(
      end,
      (node) => node === source.name,
      ({ from }) => from === source.name || members.has(from),
    ) ?? [];
  const paths = [within(first, move.to), [...within(second, move.from), move]].map(describePath);
  const message = `two branches of "${id}" meet at "${move.to}", before their join: ${paths.join(' and ')}`;
  return errorAt(
    { path: move.at },
    'branches-merge-early',
    message,
    `move "${move.to}" after "${join.name}"`,
  );
}

function* waysIn(branch: Branch, moves: Moves): Iterable<Diagnostic> {
  const { members, group } = branch;
  for (const id of members) {
    for (const move of moves.into(id).filter(({ from }) => !members.has(from))) {
      if (move.kind !== 'edge') {
        const message = `${keyOf(move)} enters ${nameOf(branch)} from outside it: ${describePath([move])}`;
        yield errorAt({ path: move.at }, 'recovery-into-branch', message, 'name a node outside the branch');
      } else if (move.from !== group.source.name) {
        const message = `the edge ${describePath([move])} enters ${nameOf(branch)} from outside it`;
        const fix = `enter the group by its source, "${group.source.name}"`;
        yield errorAt({ path: move.at }, 'edge-into-branch', message, fix);
      }
    }
  }
}

function* waysOut(
  branches: readonly Branch[],
  moves: Moves,
  loops: Map<Cycle, Set<NodeId>>,
): Iterable<Diagnostic> {
  const wrongHandlers = new Set<NodeId>();
  for (const branch of branches) {
    const { members, group } = branch;
    for (const move of [...members].flatMap((id) => moves.from(id).filter(({ to }) => !members.has(to)))) {
      const { kind, to, cycle } = move;
      if (kind === 'edge' && to !== group.join.name) yield edgeOut(branch, move);
      if (kind === 'edge' || kind === 'recovery' || to === group.onPartialFailure.name) continue;
      // A loop around the group is exhausted as a whole, which is not one branch leaving its siblings behind.
      if (wrongHandlers.has(to) || (cycle && loops.get(cycle)?.has(group.source.name))) continue;
      wrongHandlers.add(to);
      yield bypass(branch, move);
    }
  }
}

function edgeOut(branch: Branch, move: Move): Diagnostic {
  const message = `the edge ${describePath([move])} leaves ${nameOf(branch)} without passing its join`;
  const fix = `lead it to "${branch.group.join.name}", and choose the route after that`;
  return errorAt({ path: move.at }, 'edge-out-of-branch', message, fix);
}

function bypass(branch: Branch, move: Move): Diagnostic {
  const { join, onPartialFailure } = branch.group;
  const message = `${keyOf(move)} leaves ${nameOf(branch)} without its "on_partial_failure": ${describePath([move])}`;
  const fix = `name "${onPartialFailure.name}", or a handler that leads back to "${join.name}"`;
  return errorAt({ path: move.at }, 'branch-failure-bypasses-group', message, fix);
}

function strayArrivals({ id, join }: Group, branches: readonly Branch[], moves: Moves): Diagnostic[] {
  const inside = new Set(branches.flatMap(({ members }) => [...members]));
  return moves
    .into(join.name)
    .filter(({ kind, from }) => kind === 'edge' && !inside.has(from))
    .map((move) => {
      const message = `the edge ${describePath([move])} enters the join of "${id}" from outside its branches`;
      return errorAt(
        { path: move.at },
        'outside-edge-into-join',
        message,
        'lead it to a node after the join',
      );
    });
}
