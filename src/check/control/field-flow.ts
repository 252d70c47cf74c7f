// Which fields each node writes, and which moves carry those writes.
import type { Move } from '../../graph/control/moves.js';
import { type NodeId, type Reference, nodeOf } from '../../graph/model.js';
import { only, unionOf } from '../node-set.js';
import type { ControlAnalysis } from './analysis.js';

/** One bit for each field. */
export type FieldSet = bigint;

export class FieldFlow {
  private readonly bits: ReadonlyMap<string, FieldSet>;
  private readonly written = new Map<NodeId, FieldSet>();

  constructor(readonly analysis: ControlAnalysis) {
    const { graph } = analysis;
    this.bits = new Map([...graph.fields.keys()].map((name, index) => [name, only(index)]));
    for (const node of graph.nodes.values()) this.written.set(node.id, this.setOf(node.writes));
  }

  setOf(fields: readonly Pick<Reference, 'name'>[] = []): FieldSet {
    return unionOf(fields.map(({ name }) => this.bits.get(name) ?? 0n));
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
    const onFailure = nodeOf(this.analysis.graph, from).routes.failed?.name;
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
