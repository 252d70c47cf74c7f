// Every field that is read must have a value, by whichever route control came.
import { type Move, describePath } from '../../graph/control/moves.js';
import type { Fault } from '../../graph/finding.js';
import { type GraphNode, type NodeId, type Reference, nodeOf } from '../../graph/model.js';
import { errorAt } from '../../graph/shape/read.js';
import { inAtLeast, unionOf, without } from '../node-set.js';
import type { FieldFlow, FieldSet } from './field-flow.js';
import { spread } from './spreading.js';
import { quoted } from './wording.js';

/** Each costs a search for its path. */
const MOST_FINDINGS = 200;

interface Need {
  field: Reference;
  node: GraphNode;
  /** Who needs it, as the subject and verb of a sentence. */
  phrase: string;
}

interface UnsetRead {
  need: Need;
  /** The field of the need, then the others that its reader misses for the same reason. */
  fields: string[];
  /** What the join that is to blame for it leaves behind. */
  leftBehind: FieldSet;
  fault: Fault;
}

const intersectionOf = (sets: FieldSet[]): FieldSet =>
  sets.length === 0 ? 0n : inAtLeast(sets.length, sets);

class Availability {
  readonly onEntry: (id: NodeId) => FieldSet;
  /** A read that is reported counts as met from there on, so that one mistake gives one finding. */
  private readonly vouched = new Map<NodeId, FieldSet>();

  constructor(private readonly flow: FieldFlow) {
    const { graph, control, moves } = flow.analysis;
    for (const { id, readsFields, gate } of graph.nodes.values()) {
      this.vouched.set(id, flow.setOf(readsFields) | flow.setOf(gate?.resumeFields));
    }
    const fields = [...graph.fields.values()];
    const initial = flow.setOf(fields.filter((field) => field.initial));
    this.onEntry = spread(flow.analysis, flow.setOf(fields), (id, known) => {
      if (id === control.entry) return initial;
      const node = nodeOf(graph, id);
      const carried = (move: Move) => this.carriedBy(move, known);
      if (node.trigger.kind === 'branches') return this.atJoin(node, carried);
      return intersectionOf(moves.into(id).map(carried));
    });
  }

  carriedBy(move: Move, known = this.onEntry): FieldSet {
    const written = this.flow.surelyFollowsWrites(move) ? this.flow.writtenBy(move.from) : 0n;
    return known(move.from) | (this.vouched.get(move.from) ?? 0n) | written;
  }

  /** The fields that a join lacks only because it does not wait for every branch. */
  leftBehindBy(id: NodeId): FieldSet {
    const node = nodeOf(this.flow.analysis.graph, id);
    if (node.trigger.kind !== 'branches' || node.trigger.need === 'all') return 0n;
    const waiting: GraphNode = { ...node, trigger: { kind: 'branches', need: 'all' } };
    return without(
      this.atJoin(waiting, (move) => this.carriedBy(move)),
      this.onEntry(id),
    );
  }

  /** A branch arrives once, by any one of its edges. Whichever branches are late, one of the others must provide. */
  private atJoin({ id, trigger }: GraphNode, carried: (move: Move) => FieldSet): FieldSet {
    const { moves, branches } = this.flow.analysis;
    const byBranch = new Map<unknown, FieldSet>();
    for (const move of moves.into(id)) {
      const branch = branches.holding(move.from) ?? move;
      byBranch.set(branch, carried(move) & (byBranch.get(branch) ?? -1n));
    }
    const provided = [...byBranch.values()];
    if (trigger.need === 'all' || provided.length <= trigger.need) return unionOf(provided);
    return inAtLeast(provided.length - trigger.need + 1, provided);
  }
}

function* unmetNeeds(flow: FieldFlow, availability: Availability): Iterable<Need> {
  const { graph, control } = flow.analysis;
  const evaluatedAfter = new Map(control.cycles.map((cycle) => [cycle.evaluateAfter.name, cycle]));
  for (const id of flow.analysis.order) {
    const node = nodeOf(graph, id);
    const cycle = evaluatedAfter.get(id);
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

function fixFor(flow: FieldFlow, { field, node }: Need, path: readonly Move[]): string {
  const writes = (id: NodeId) => flow.has(flow.writtenBy(id), field.name);
  const cutShort = path.find((move) => writes(move.from) && !flow.surelyFollowsWrites(move));
  if (cutShort)
    return `"${cutShort.from}" has not written it by then: write it earlier, or do not read it on this route`;
  if (writes(node.id))
    return `"${node.id}" writes it only when it ends: write it earlier too, or make it initial`;
  return 'write it on that path, or make it initial';
}

function explain(flow: FieldFlow, availability: Availability, need: Need): UnsetRead {
  const { control, moves } = flow.analysis;
  const { field, node, phrase } = need;
  const lacks = (move: Move) => !flow.has(availability.carriedBy(move), field.name);
  const isEntry = (id: NodeId) => id === control.entry;
  // Graph-wide recovery leaves from everywhere, so any other path says more.
  const path =
    moves.pathTo(node.id, isEntry, (move) => move.kind !== 'recovery' && lacks(move)) ??
    moves.pathTo(node.id, isEntry, lacks) ??
    [];
  const where = path.length > 0 ? `on ${describePath(path)}` : 'at the entry';
  const message = `${phrase} "${field.name}", which has no value ${where}`;
  const join = path.findLast(({ to }) => flow.has(availability.leftBehindBy(to), field.name))?.to;
  const fix = join
    ? `"${join}" does not wait for every branch: write it in more of them, or before they part`
    : fixFor(flow, need, path);
  return {
    need,
    fields: [field.name],
    leftBehind: join ? availability.leftBehindBy(join) : 0n,
    fault: errorAt({ path: field.at }, 'unset-read', message, fix),
  };
}

function namingAll({ fields, fault }: UnsetRead): Fault {
  const others = fields.slice(1);
  return others.length > 0 ? { ...fault, message: `${fault.message}; likewise ${quoted(others)}` } : fault;
}

/** Each fault comes with its fields, about which other rules then keep quiet. */
export function unsetReads(flow: FieldFlow): { fields: string[]; fault: Fault }[] {
  const { graph } = flow.analysis;
  const availability = new Availability(flow);
  const written = unionOf([...graph.nodes.keys()].map((id) => flow.writtenBy(id)));
  const neverWritten = new Set<string>();
  const found: UnsetRead[] = [];
  for (const need of unmetNeeds(flow, availability)) {
    const { name, at } = need.field;
    const alike = found.find((one) => one.need.node === need.node && flow.has(one.leftBehind, name));
    if (alike) {
      alike.fields.push(name);
    } else if (flow.has(written, name)) {
      found.push(explain(flow, availability, need));
    } else if (!neverWritten.has(name)) {
      neverWritten.add(name);
      const message = `${need.phrase} "${name}", which no node writes`;
      const fault = errorAt({ path: at }, 'unset-read', message, 'write it, or make it initial');
      found.push({ need, fields: [name], leftBehind: 0n, fault });
    }
    if (found.length === MOST_FINDINGS) break;
  }
  return found.map((one) => ({ fields: one.fields, fault: namingAll(one) }));
}
