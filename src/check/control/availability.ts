// Which fields are sure to have a value when control enters a node.
import type { Move } from '../../graph/control/moves.js';
import { type GraphNode, type NodeId, nodeOf } from '../../graph/model.js';
import { inAtLeast, unionOf, without } from '../node-set.js';
import type { FieldFlow, FieldSet } from './field-flow.js';
import { solveDataflow } from './spreading.js';

const intersectionOf = (sets: FieldSet[]): FieldSet =>
  sets.length === 0 ? 0n : inAtLeast(sets.length, sets);

export class Availability {
  readonly onEntry: (id: NodeId) => FieldSet;
  /** A read that is reported counts as met from there on, so that one mistake gives one finding. */
  private readonly vouched = new Map<NodeId, FieldSet>();

  /** It supposes that only the moves for which `isTaken` holds ever are. */
  constructor(
    private readonly flow: FieldFlow,
    isTaken: (move: Move) => boolean = () => true,
  ) {
    const { graph, control, moves } = flow.analysis;
    for (const { id, readsFields, gate } of graph.nodes.values()) {
      this.vouched.set(id, flow.setOf(readsFields) | flow.setOf(gate?.resumeFields));
    }
    const fields = [...graph.fields.values()];
    const initial = flow.setOf(fields.filter((field) => field.initial));
    const all = flow.setOf(fields);
    this.onEntry = solveDataflow(flow.analysis, all, (id, known) => {
      if (id === control.entry) return initial;
      const node = nodeOf(graph, id);
      const carried = (move: Move) => (isTaken(move) ? this.carriedBy(move, known) : all);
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
