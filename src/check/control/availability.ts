// Every field that is read must have a value, by whichever route control came.
import { type Move, describePath } from '../../graph/control/moves.js';
import type { Fault } from '../../graph/finding.js';
import { type GraphNode, type NodeId, type Reference, nodeOf } from '../../graph/model.js';
import { errorAt } from '../../graph/shape/read.js';
import { inAtLeast, unionOf } from '../node-set.js';
import type { FieldFlow, FieldSet } from './field-flow.js';

/** Each costs a search for its path. */
const MOST_FINDINGS = 200;

interface Need {
  field: Reference;
  node: GraphNode;
  /** Who needs it, as the subject and verb of a sentence. */
  phrase: string;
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
    this.onEntry = flow.solve({
      assumed: flow.setOf(fields),
      onEntry: (id, known) => {
        if (id === control.entry) return initial;
        const node = nodeOf(graph, id);
        const carried = (move: Move) => this.carriedBy(move, known);
        if (node.trigger.kind === 'branches') return this.atJoin(node, carried);
        return intersectionOf(moves.into(id).map(carried));
      },
    });
  }

  carriedBy(move: Move, known = this.onEntry): FieldSet {
    const written = this.flow.surelyFollowsWrites(move) ? this.flow.writtenBy(move.from) : 0n;
    return known(move.from) | (this.vouched.get(move.from) ?? 0n) | written;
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
  for (const id of flow.order) {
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
  const { graph } = flow.analysis;
  const writes = (id: NodeId) => flow.has(flow.writtenBy(id), field.name);
  const cutShort = path.find((move) => writes(move.from) && !flow.surelyFollowsWrites(move));
  if (cutShort)
    return `"${cutShort.from}" has not written it by then: write it earlier, or do not read it on this route`;
  const join = path.map(({ to }) => nodeOf(graph, to)).findLast(({ trigger }) => trigger.need !== 'all');
  if (join)
    return `"${join.id}" does not wait for every branch: write it in more of them, or before they part`;
  if (writes(node.id))
    return `"${node.id}" writes it only when it ends: write it earlier too, or make it initial`;
  return 'write it on that path, or make it initial';
}

function faultOf(flow: FieldFlow, availability: Availability, need: Need): Fault {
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
  return errorAt({ path: field.at }, 'unset-read', message, fixFor(flow, need, path));
}

/** Each fault comes with its field, about which other rules then keep quiet. */
export function unsetReads(flow: FieldFlow): { field: string; fault: Fault }[] {
  const { graph } = flow.analysis;
  const availability = new Availability(flow);
  const written = unionOf([...graph.nodes.keys()].map((id) => flow.writtenBy(id)));
  const neverWritten = new Set<string>();
  const found: { field: string; fault: Fault }[] = [];
  for (const need of unmetNeeds(flow, availability)) {
    const { name, at } = need.field;
    if (flow.has(written, name)) {
      found.push({ field: name, fault: faultOf(flow, availability, need) });
    } else if (!neverWritten.has(name)) {
      neverWritten.add(name);
      const message = `${need.phrase} "${name}", which no node writes`;
      found.push({
        field: name,
        fault: errorAt({ path: at }, 'unset-read', message, 'write it, or make it initial'),
      });
    }
    if (found.length === MOST_FINDINGS) break;
  }
  return found;
}
