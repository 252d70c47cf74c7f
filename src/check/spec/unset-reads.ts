// Checks that every field that a Graph Spec reads has a value, by whichever route control came.
import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import { type Move, describePath } from '../../graph/control-flow.js';
import { type GraphNode, type NodeId, type Reference, getNode } from '../../graph/model.js';
import { type ControlAnalysis, isEdge, solveDataflow } from '../analysis/control-flow.js';
import { inAtLeast, singleton, union, without } from '../analysis/node-set.js';
import { quoteNames } from './reporting.js';

/** One bit for each field. */
export type FieldSet = bigint;

/** Knows which fields each node writes, and which moves carry those writes. */
export class FieldFlow {
  private readonly bits: ReadonlyMap<string, FieldSet>;
  private readonly written = new Map<NodeId, FieldSet>();

  constructor(readonly analysis: ControlAnalysis) {
    const { graph } = analysis;
    this.bits = new Map([...graph.fields.keys()].map((name, index) => [name, singleton(index)]));
    for (const node of graph.nodes.values()) this.written.set(node.id, this.setOf(node.writes));
  }

  setOf(fields: readonly Pick<Reference, 'name'>[] = []): FieldSet {
    return union(fields.map(({ name }) => this.bits.get(name) ?? 0n));
  }

  has(set: FieldSet, name: string): boolean {
    return (set & (this.bits.get(name) ?? 0n)) !== 0n;
  }

  writtenBy(id: NodeId): FieldSet {
    return this.written.get(id) ?? 0n;
  }

  /** Whether the move is taken only once its source has written. */
  surelyFollowsWrites({ kind, from, cycle }: Move): boolean {
    if (kind === 'edge') return true;
    if (!cycle || cycle.timeout !== undefined) return false;
    const onFailure = getNode(this.analysis.graph, from).routes.failed?.name;
    return !this.analysis.moves.from(onFailure ?? '').some((move) => move.cycle === cycle);
  }

  /** A shortest path to `end` that begins with a move for which `begins` holds. Empty if there is none. */
  pathBeginning(end: NodeId, begins: (move: Move) => boolean, follows: (move: Move) => boolean): Move[] {
    const { moves } = this.analysis;
    const rest = moves.pathTo(end, (id) => moves.into(id).some(begins), follows) ?? [];
    const first = moves.into(rest[0]?.from ?? end).find(begins);
    return first ? [first, ...rest] : [];
  }
}

const intersectionOf = (sets: FieldSet[]): FieldSet =>
  sets.length === 0 ? 0n : inAtLeast(sets.length, sets);

/** Finds the fields that are sure to have a value when control enters a node. */
class Availability {
  readonly onEntry: (id: NodeId) => FieldSet;
  /** The fields that each node reads. They count as set from there on, so that one mistake gives one finding. */
  private readonly assumedSet = new Map<NodeId, FieldSet>();

  /** The analysis assumes that control takes only the moves for which `isTaken` holds. */
  constructor(
    private readonly flow: FieldFlow,
    isTaken: (move: Move) => boolean = () => true,
  ) {
    const { graph, control, moves } = flow.analysis;
    for (const { id, readsFields, gate } of graph.nodes.values()) {
      this.assumedSet.set(id, flow.setOf(readsFields) | flow.setOf(gate?.resumeFields));
    }
    const fields = [...graph.fields.values()];
    const initial = flow.setOf(fields.filter((field) => field.initial));
    const all = flow.setOf(fields);
    this.onEntry = solveDataflow(flow.analysis, all, (id, known) => {
      if (id === control.entry) return initial;
      const node = getNode(graph, id);
      const carried = (move: Move) => (isTaken(move) ? this.carriedBy(move, known) : all);
      if (node.trigger.kind === 'branches') return this.atJoin(node, carried);
      return intersectionOf(moves.into(id).map(carried));
    });
  }

  carriedBy(move: Move, known = this.onEntry): FieldSet {
    const written = this.flow.surelyFollowsWrites(move) ? this.flow.writtenBy(move.from) : 0n;
    return known(move.from) | (this.assumedSet.get(move.from) ?? 0n) | written;
  }

  /** The fields that a join lacks only because it does not wait for every branch. */
  leftBehindBy(id: NodeId): FieldSet {
    const node = getNode(this.flow.analysis.graph, id);
    if (node.trigger.kind !== 'branches' || node.trigger.need === 'all') return 0n;
    const waiting: GraphNode = { ...node, trigger: { kind: 'branches', need: 'all' } };
    return without(
      this.atJoin(waiting, (move) => this.carriedBy(move)),
      this.onEntry(id),
    );
  }

  /** A branch arrives once, by any one of its edges. A field is set only if it is set whichever branches are late. */
  private atJoin({ id, trigger }: GraphNode, carried: (move: Move) => FieldSet): FieldSet {
    const { moves, branches } = this.flow.analysis;
    const byBranch = new Map<unknown, FieldSet>();
    for (const move of moves.into(id)) {
      const branch = branches.holding(move.from) ?? move;
      byBranch.set(branch, carried(move) & (byBranch.get(branch) ?? -1n));
    }
    const provided = [...byBranch.values()];
    if (trigger.need === 'all' || provided.length <= trigger.need) return union(provided);
    return inAtLeast(provided.length - trigger.need + 1, provided);
  }
}

/** Each unmet need costs a search for its path. */
const MOST_NEEDS = 200;

interface Need {
  field: Reference;
  node: GraphNode;
  /** Who needs the field, as the subject and verb of a sentence. */
  phrase: string;
}

interface Mistake {
  need: Need;
  /** The other needs that are unmet for the same reason. */
  others: Need[];
  /** If a join causes the mistake, the fields that it lacks by not waiting for every branch. */
  leftBehind: FieldSet;
  diagnostic: Diagnostic;
}

function* unmetNeeds(flow: FieldFlow, availability: Availability): Iterable<Need> {
  const { graph, loopAfter } = flow.analysis;
  for (const id of flow.analysis.order) {
    const node = getNode(graph, id);
    const cycle = loopAfter.get(id);
    let met = availability.onEntry(id);
    const lists = [
      [node.readsFields, `"${id}" reads`, 0n],
      [node.gate?.resumeFields, `"${id}" resumes with`, 0n],
      [cycle?.readsFields, `after "${id}", the loop "${cycle?.id}" reads`, flow.writtenBy(id)],
    ] as const;
    for (const [fields = [], phrase, alsoMet] of lists) {
      met |= alsoMet;
      for (const field of fields) {
        if (!flow.has(met, field.name)) yield { field, node, phrase };
        met |= flow.setOf([field]);
      }
    }
  }
}

function suggestFix(flow: FieldFlow, { field, node }: Need, path: readonly Move[]): string {
  const writes = (id: NodeId) => flow.has(flow.writtenBy(id), field.name);
  const cutShort = path.find((move) => writes(move.from) && !flow.surelyFollowsWrites(move));
  if (cutShort)
    return `"${cutShort.from}" has not written it by then: write it earlier, or do not read it on this route`;
  if (writes(node.id))
    return `"${node.id}" writes it only when it ends: write it earlier too, or make it initial`;
  return 'write it on that path, or make it initial';
}

class Mistakes {
  readonly found: Mistake[] = [];
  /** The mistake that each failure or recovery route causes, keyed by where the file declares the route. */
  private readonly byRoute = new Map<Path | undefined, Mistake>();
  private readonly byEdges: Availability;
  private readonly written: FieldSet;

  constructor(
    private readonly flow: FieldFlow,
    private readonly availability: Availability,
  ) {
    this.byEdges = new Availability(flow, isEdge);
    this.written = union([...flow.analysis.graph.nodes.keys()].map((id) => flow.writtenBy(id)));
  }

  add(need: Need): void {
    const { flow, found } = this;
    const { field, node } = need;
    if (!flow.has(this.written, field.name)) return this.addUnwritten(need);
    const onlyAfterFailure = flow.has(this.byEdges.onEntry(node.id), field.name);
    const alike =
      found.find((one) => one.need.node === node && flow.has(one.leftBehind, field.name)) ??
      (onlyAfterFailure ? this.blamedRoute(need) : undefined);
    if (alike) return void alike.others.push(need);
    const path = onlyAfterFailure ? this.findFailurePath(need) : this.pathTo(node.id, this.lacking(need));
    const mistake = this.explained(need, path);
    found.push(mistake);
    if (onlyAfterFailure) for (const move of path) if (!isEdge(move)) this.byRoute.set(move.at, mistake);
  }

  private addUnwritten(need: Need): void {
    const { name, at } = need.field;
    if (this.found.some((one) => one.need.field.name === name)) return;
    const message = `${need.phrase} "${name}", which no node writes`;
    const diagnostic = errorAt({ path: at }, 'unset-read', message, 'write it, or make it initial');
    this.found.push({ need, others: [], leftBehind: 0n, diagnostic });
  }

  private lacking({ field }: Need): (move: Move) => boolean {
    return (move) => !this.flow.has(this.availability.carriedBy(move), field.name);
  }

  private blamedRoute(need: Need): Mistake | undefined {
    const lacks = this.lacking(need);
    const isBlamed = (move: Move) => this.byRoute.has(move.at) && lacks(move);
    return this.byRoute.get(this.flow.pathBeginning(need.node.id, isBlamed, lacks)[0]?.at);
  }

  /** Prefers a path without graph-wide recovery, which leaves from every node and so explains little. */
  private pathTo(end: NodeId, lacks: (move: Move) => boolean): Move[] {
    const { control, moves } = this.flow.analysis;
    const isEntry = (id: NodeId) => id === control.entry;
    return (
      moves.pathTo(end, isEntry, (move) => move.kind !== 'recovery' && lacks(move)) ??
      moves.pathTo(end, isEntry, lacks) ??
      []
    );
  }

  /**
   * Finds a path through the failure that leaves the field unset. A shorter path may go through a branch that was
   * never meant to write the field, which would hide the cause.
   */
  private findFailurePath(need: Need): Move[] {
    const lacks = this.lacking(need);
    const path = this.pathTo(need.node.id, lacks);
    if (!path.every(isEdge)) return path;
    const isFailureMove = (move: Move) => !isEdge(move) && lacks(move);
    const losesField = (move: Move) =>
      lacks(move) && this.flow.has(this.byEdges.carriedBy(move), need.field.name);
    const tail = this.flow.pathBeginning(need.node.id, isFailureMove, losesField);
    return tail[0] ? [...this.pathTo(tail[0].from, lacks), ...tail] : path;
  }

  private explained(need: Need, path: readonly Move[]): Mistake {
    const { flow, availability } = this;
    const { field, phrase } = need;
    const where = path.length > 0 ? `on ${describePath(path)}` : 'at the entry';
    const message = `${phrase} "${field.name}", which has no value ${where}`;
    const join = path.findLast(({ to }) => flow.has(availability.leftBehindBy(to), field.name))?.to;
    const fix = join
      ? `"${join}" does not wait for every branch: write it in more of them, or before they part`
      : suggestFix(flow, need, path);
    const leftBehind = join ? availability.leftBehindBy(join) : 0n;
    return {
      need,
      others: [],
      leftBehind,
      diagnostic: errorAt({ path: field.at }, 'unset-read', message, fix),
    };
  }
}

/** Each diagnostic comes with its fields, so that other rules do not report them again. */
export function unsetReads(flow: FieldFlow): { fields: string[]; diagnostic: Diagnostic }[] {
  const availability = new Availability(flow);
  const needs = [...unmetNeeds(flow, availability)].slice(0, MOST_NEEDS);
  if (needs.length === 0) return [];
  const mistakes = new Mistakes(flow, availability);
  for (const need of needs) mistakes.add(need);
  return mistakes.found.map(({ need, others, diagnostic }) => {
    const fields = [...new Set([need, ...others].map(({ field }) => field.name))];
    const message =
      diagnostic.message + (fields.length > 1 ? `; likewise ${quoteNames(fields.slice(1))}` : '');
    const related = others
      .filter(({ node }) => node !== need.node)
      .map(({ field, phrase }) => ({ place: { path: field.at }, message: `${phrase} "${field.name}" too` }));
    return { fields, diagnostic: { ...diagnostic, message, ...(related.length > 0 && { related }) } };
  });
}
