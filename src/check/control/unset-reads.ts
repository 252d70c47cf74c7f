// Every field that is read must have a value, by whichever route control came.
import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import { type Move, describePath } from '../../graph/control/moves.js';
import { type GraphNode, type NodeId, type Reference, nodeOf } from '../../graph/model.js';
import { unionOf } from '../node-set.js';
import { Availability } from './availability.js';
import type { FieldFlow, FieldSet } from './field-flow.js';
import { quoted } from './wording.js';

/** Each costs a search for its path. */
const MOST_NEEDS = 200;

interface Need {
  field: Reference;
  node: GraphNode;
  /** Who needs it, as the subject and verb of a sentence. */
  phrase: string;
}

interface Mistake {
  need: Need;
  /** Those that go unmet for the same reason. */
  others: Need[];
  /** What the join that is to blame for it leaves behind. */
  leftBehind: FieldSet;
  fault: Diagnostic;
}

const isEdge = ({ kind }: Move): boolean => kind === 'edge';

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

class Mistakes {
  readonly found: Mistake[] = [];
  /** By where the file declares a failure or recovery route, the mistake that it is blamed for. */
  private readonly byRoute = new Map<Path | undefined, Mistake>();
  private readonly byEdges: Availability;
  private readonly written: FieldSet;

  constructor(
    private readonly flow: FieldFlow,
    private readonly availability: Availability,
  ) {
    this.byEdges = new Availability(flow, isEdge);
    this.written = unionOf([...flow.analysis.graph.nodes.keys()].map((id) => flow.writtenBy(id)));
  }

  add(need: Need): void {
    const { flow, found } = this;
    const { field, node } = need;
    if (!flow.has(this.written, field.name)) return this.addUnwritten(need);
    const needsTrouble = flow.has(this.byEdges.onEntry(node.id), field.name);
    const alike =
      found.find((one) => one.need.node === node && flow.has(one.leftBehind, field.name)) ??
      (needsTrouble ? this.blamedRoute(need) : undefined);
    if (alike) return void alike.others.push(need);
    const path = needsTrouble ? this.troubledPath(need) : this.pathTo(node.id, this.lacking(need));
    const mistake = this.explained(need, path);
    found.push(mistake);
    if (needsTrouble) for (const move of path) if (!isEdge(move)) this.byRoute.set(move.at, mistake);
  }

  private addUnwritten(need: Need): void {
    const { name, at } = need.field;
    if (this.found.some((one) => one.need.field.name === name)) return;
    const message = `${need.phrase} "${name}", which no node writes`;
    const fault = errorAt({ path: at }, 'unset-read', message, 'write it, or make it initial');
    this.found.push({ need, others: [], leftBehind: 0n, fault });
  }

  private lacking({ field }: Need): (move: Move) => boolean {
    return (move) => !this.flow.has(this.availability.carriedBy(move), field.name);
  }

  private blamedRoute(need: Need): Mistake | undefined {
    const lacks = this.lacking(need);
    const isBlamed = (move: Move) => this.byRoute.has(move.at) && lacks(move);
    return this.byRoute.get(this.flow.pathBeginning(need.node.id, isBlamed, lacks)[0]?.at);
  }

  /** Graph-wide recovery leaves from everywhere, so any other path says more. */
  private pathTo(end: NodeId, lacks: (move: Move) => boolean): Move[] {
    const { control, moves } = this.flow.analysis;
    const isEntry = (id: NodeId) => id === control.entry;
    return (
      moves.pathTo(end, isEntry, (move) => move.kind !== 'recovery' && lacks(move)) ??
      moves.pathTo(end, isEntry, lacks) ??
      []
    );
  }

  /** A shorter path may go through a branch that was never meant to write the field, and hide what went wrong. */
  private troubledPath(need: Need): Move[] {
    const lacks = this.lacking(need);
    const path = this.pathTo(need.node.id, lacks);
    if (!path.every(isEdge)) return path;
    const isTrouble = (move: Move) => !isEdge(move) && lacks(move);
    const isSpoilt = (move: Move) =>
      lacks(move) && this.flow.has(this.byEdges.carriedBy(move), need.field.name);
    const tail = this.flow.pathBeginning(need.node.id, isTrouble, isSpoilt);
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
      : fixFor(flow, need, path);
    const leftBehind = join ? availability.leftBehindBy(join) : 0n;
    return { need, others: [], leftBehind, fault: errorAt({ path: field.at }, 'unset-read', message, fix) };
  }
}

function reportOf({ need, others, fault }: Mistake): { fields: string[]; fault: Diagnostic } {
  const fields = [...new Set([need, ...others].map(({ field }) => field.name))];
  const message = fields.length > 1 ? `${fault.message}; likewise ${quoted(fields.slice(1))}` : fault.message;
  const related = others
    .filter(({ node }) => node !== need.node)
    .map(({ field, phrase }) => ({ place: { path: field.at }, message: `${phrase} "${field.name}" too` }));
  return { fields, fault: { ...fault, message, ...(related.length > 0 && { related }) } };
}

/** Each fault comes with its fields, about which other rules then keep quiet. */
export function unsetReads(flow: FieldFlow): { fields: string[]; fault: Diagnostic }[] {
  const availability = new Availability(flow);
  const needs = [...unmetNeeds(flow, availability)].slice(0, MOST_NEEDS);
  if (needs.length === 0) return [];
  const mistakes = new Mistakes(flow, availability);
  for (const need of needs) mistakes.add(need);
  return mistakes.found.map(reportOf);
}
