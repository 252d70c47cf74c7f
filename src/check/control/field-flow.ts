// Follows sets of fields along a graph's moves until they hold still.
import type { Move } from '../../graph/control/moves.js';
import { type NodeId, type Reference, nodeOf } from '../../graph/model.js';
import { only, unionOf } from '../node-set.js';
import type { ControlAnalysis } from './analysis.js';

/** One bit for each field. */
export type FieldSet = bigint;

export interface Equations {
  /** What a node has until more is known. */
  assumed: FieldSet;
  /** What a node has on entry, given what each node has. */
  onEntry(id: NodeId, known: (id: NodeId) => FieldSet): FieldSet;
}

/** Each reachable node comes before its successors, except along a cycle. */
function flowOrder({ control, moves }: ControlAnalysis): NodeId[] {
  const finished: NodeId[] = [];
  const entered = new Set([control.entry]);
  const stack = [{ id: control.entry, next: 0 }];
  for (let top = stack.at(-1); top; top = stack.at(-1)) {
    const to = moves.from(top.id)[top.next++]?.to;
    if (to === undefined) {
      finished.push(top.id);
      stack.pop();
    } else if (!entered.has(to)) {
      entered.add(to);
      stack.push({ id: to, next: 0 });
    }
  }
  return finished.reverse();
}

export class FieldFlow {
  readonly order: readonly NodeId[];
  private readonly bits: ReadonlyMap<string, FieldSet>;
  private readonly written = new Map<NodeId, FieldSet>();

  constructor(readonly analysis: ControlAnalysis) {
    const { graph } = analysis;
    this.order = flowOrder(analysis);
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

  /** In this order it takes a few sweeps, however many loops there are. */
  solve(equations: Equations): (id: NodeId) => FieldSet {
    const sets = new Map<NodeId, FieldSet>();
    const known = (id: NodeId): FieldSet => sets.get(id) ?? equations.assumed;
    for (let changed = true; changed;) {
      changed = false;
      for (const id of this.order) {
        const set = equations.onEntry(id, known);
        changed ||= set !== known(id);
        sets.set(id, set);
      }
    }
    return known;
  }
}
