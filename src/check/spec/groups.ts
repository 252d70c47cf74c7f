// Rules about the parallel groups of a Graph Spec, and about their joins and branches.
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { type Branch, type Moves, type Overlap, describePath } from '../../graph/control-flow.js';
import { MAX_NESTING } from '../../graph/limits.js';
import {
  type Control,
  type Cycle,
  type Graph,
  type GraphNode,
  type Group,
  type NodeId,
  getNode,
  nodesWhere,
} from '../../graph/model.js';
import type { ControlAnalysis } from '../analysis/control-flow.js';
import { firstFound, oncePerPlace, quoteKey, quoteNames } from './reporting.js';

/** Each group lists all the nodes inside it, so the depth of groups is limited before anything traces them. */
export function checkGroupDepth(graph: Graph, { entry, groups }: Control): Diagnostic | undefined {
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
        const fix = 'make the inner branches part of an outer group';
        return errorAt({ path: group.at }, 'limit-exceeded', message, fix);
      }
      for (const { to } of getNode(graph, id).outgoing)
        line.push([to, depth + Number(group !== undefined) - Number(joins.has(to))]);
    }
  }
  return undefined;
}

/** Every fan-out must be declared as a group, and every group must describe a real fan-out. */
export function checkGroups({ graph, control: { groups } }: ControlAnalysis): Diagnostic[] {
  return firstFound(
    () => sharedEnds(groups),
    () => groups.flatMap((group) => [...checkGroupEnds(graph, group)]),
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
        const fix = `merge them, or give each its own ${end}`;
        yield errorAt({ path: at }, 'group-declared-twice', message, fix);
        break;
      }
      owners[end].set(name, group);
    }
  }
}

function* checkGroupEnds(graph: Graph, { id, at, source, branches, join }: Group): Iterable<Diagnostic> {
  const targets = plainTargets(getNode(graph, source.name));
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
      : `"${source.name}" also starts ${quoteNames(unlisted)}, which the branches of "${id}" leave out`;
    const fix = `list exactly ${quoteNames([...targets])}, or change the edges`;
    yield errorAt({ path: stray?.at ?? [...at, 'branches'] }, 'branch-list-mismatch', message, fix);
  }

  if (getNode(graph, join.name).kind === 'join') return;
  const message = `"${join.name}" is the join of "${id}", but its kind is not join`;
  yield errorAt({ path: join.at }, 'group-join-not-join', message, 'name the join where the branches meet');
}

function* undeclaredFanOuts(graph: Graph, groups: readonly Group[]): Iterable<Diagnostic> {
  const sources = new Set(groups.map(({ source }) => source.name));
  for (const node of graph.nodes.values()) {
    if (node.outgoing.length < 2 || sources.has(node.id)) continue;
    const targets = [...plainTargets(node)];
    if (targets.length < 2) continue;
    const message = `"${node.id}" starts ${quoteNames(targets)} at once, but is not the source of a parallel group`;
    const fix = node.gate
      ? 'an approval takes every plain edge: guard the granted one, and make the other the default'
      : 'declare the group under "parallel_groups", or give the edges guards and a default';
    yield errorAt({ path: [...node.at, 'id'] }, 'fan-out-without-group', message, fix);
  }
}

function plainTargets({ outgoing }: GraphNode): Set<NodeId> {
  return new Set(outgoing.filter(({ choice }) => !choice).map(({ to }) => to));
}

const isJoin = ({ kind }: GraphNode) => kind === 'join';

export function checkJoinEntries({ graph, moves }: ControlAnalysis): Iterable<Diagnostic> {
  const entries = nodesWhere(graph, isJoin).flatMap(({ id }) => moves.into(id));
  return oncePerPlace(
    entries
      .filter(({ kind }) => kind !== 'edge')
      .map((move) => {
        const message = `${quoteKey(move)} names the join "${move.to}", which only the edges of its branches may enter`;
        return errorAt({ path: move.at }, 'recovery-into-join', message, 'name a node that is not a join');
      }),
  );
}

/** A join waits for the branches of one group, and for no more of them than there are. */
export function checkJoins({ graph, groupJoinedAt }: ControlAnalysis): Diagnostic[] {
  return nodesWhere(graph, isJoin).flatMap((join) => checkJoin(join, groupJoinedAt.get(join.id)) ?? []);
}

function checkJoin(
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

/** Showing the paths of an overlap can take a walk over its whole group. */
const MOST_OVERLAPS = 100;

/** A branch is entered only from its group's source, and left only for its join or its "on_partial_failure". */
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

function nameBranch({ head, group }: Branch): string {
  return `the branch "${head}" of "${group.id}"`;
}

function missedJoin(branch: Branch): Diagnostic {
  const { group, index } = branch;
  const message = `no edges lead from ${nameBranch(branch)} to its join "${group.join.name}"`;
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
  const fix = `move "${move.to}" after "${join.name}"`;
  return errorAt({ path: move.at }, 'branches-merge-early', message, fix);
}

function* waysIn(branch: Branch, moves: Moves): Iterable<Diagnostic> {
  const { members, group } = branch;
  for (const id of members) {
    for (const move of moves.into(id).filter(({ from }) => !members.has(from))) {
      if (move.kind !== 'edge') {
        const message = `${quoteKey(move)} enters ${nameBranch(branch)} from outside it: ${describePath([move])}`;
        yield errorAt({ path: move.at }, 'recovery-into-branch', message, 'name a node outside the branch');
      } else if (move.from !== group.source.name) {
        const message = `the edge ${describePath([move])} enters ${nameBranch(branch)} from outside it`;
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
      if (kind === 'edge' && to !== group.join.name) {
        const message = `the edge ${describePath([move])} leaves ${nameBranch(branch)} without passing its join`;
        const fix = `lead it to "${group.join.name}", and choose the route after that`;
        yield errorAt({ path: move.at }, 'edge-out-of-branch', message, fix);
      }
      if (kind === 'edge' || kind === 'recovery' || to === group.onPartialFailure.name) continue;
      // A loop around the group is exhausted as a whole, which is not one branch leaving its siblings behind.
      if (wrongHandlers.has(to) || (cycle && loops.get(cycle)?.has(group.source.name))) continue;
      wrongHandlers.add(to);
      const message = `${quoteKey(move)} leaves ${nameBranch(branch)} without its "on_partial_failure": ${describePath([move])}`;
      const fix = `name "${group.onPartialFailure.name}", or a handler that leads back to "${group.join.name}"`;
      yield errorAt({ path: move.at }, 'branch-failure-bypasses-group', message, fix);
    }
  }
}

function strayArrivals({ id, join }: Group, branches: readonly Branch[], moves: Moves): Diagnostic[] {
  const inside = new Set(branches.flatMap(({ members }) => [...members]));
  return moves
    .into(join.name)
    .filter(({ kind, from }) => kind === 'edge' && !inside.has(from))
    .map((move) => {
      const message = `the edge ${describePath([move])} enters the join of "${id}" from outside its branches`;
      const fix = 'lead it to a node after the join';
      return errorAt({ path: move.at }, 'outside-edge-into-join', message, fix);
    });
}
