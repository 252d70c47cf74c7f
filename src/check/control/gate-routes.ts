// Where control can go after each answer of each gate. All gates are followed at once, as sets with a bit for each.
import type { Move } from '../../graph/control/moves.js';
import { type Edge, type GraphNode, type NodeId, nodeOf } from '../../graph/model.js';
import { only, unionOf, without } from '../node-set.js';
import type { ControlAnalysis } from './analysis.js';
import { type Stance, grantedEdges, stancesOnDecisions } from './decisions.js';
import type { Dominators } from './history.js';
import { type OnEntry, onSomeRoute, solveDataflow } from './spreading.js';

type GateSet = bigint;
type Refusal = keyof GraphNode['routes'];

interface Exposure {
  /** For each side effect, the gates of which it follows both the approval and the refusal. */
  byEffect: Map<NodeId, GateSet>;
  gates: GateSet;
}

function include<Key>(sets: Map<Key, GateSet>, key: Key, gates: GateSet): void {
  sets.set(key, (sets.get(key) ?? 0n) | gates);
}

export class GateRoutes {
  private readonly bits: ReadonlyMap<NodeId, GateSet>;
  /** For each edge, the gates on one side of whose decision alone it can be taken. */
  private readonly stances: Record<Stance, Map<Edge | undefined, GateSet>> = {
    granted: new Map(),
    refused: new Map(),
  };
  private readonly exposures: Record<Refusal, Exposure>;

  constructor(
    private readonly analysis: ControlAnalysis,
    private readonly history: Dominators,
    private readonly gates: readonly GraphNode[],
  ) {
    this.bits = new Map(gates.map(({ id }, index) => [id, only(index)]));
    for (const { edge, gate, stance } of stancesOnDecisions(analysis.graph))
      include(this.stances[stance], edge, this.own(gate));
    const allowed = this.effectsAllowed();
    this.exposures = {
      rejected: this.exposure('rejected', allowed),
      expired: this.exposure('expired', allowed),
      failed: this.exposure('failed', allowed),
    };
  }

  /** From the target of the refusal to the nearest side effect that the gate's approval also leads to. */
  pathToEffect(gate: GraphNode, refusal: Refusal): Move[] | undefined {
    const { moves } = this.analysis;
    const { byEffect, gates } = this.exposures[refusal];
    const own = this.own(gate.id);
    const start = gate.routes[refusal]?.name;
    if (start === undefined || !(gates & own)) return undefined;
    const isOpen = (move: Move) => this.stillRefused(move, own, refusal) !== 0n;
    const effect = [...moves.reachableFrom([start], isOpen)].find(
      (id) => (byEffect.get(id) ?? 0n) & own && !this.history.ranBefore(id, gate.id),
    );
    return effect === undefined ? undefined : moves.pathTo(effect, (id) => id === start, isOpen);
  }

  private own(id: NodeId): GateSet {
    return this.bits.get(id) ?? 0n;
  }

  /** A gate that is asked again decides anew. A failure is not in the decision field, so no guard can see it. */
  private stillRefused({ from, edge }: Move, gates: GateSet, refusal: Refusal): GateSet {
    const ruledOut = refusal === 'failed' ? 0n : (this.stances.granted.get(edge) ?? 0n);
    return without(gates, this.own(from) | ruledOut);
  }

  /** For each side effect, the gates whose approval leads to it. Handlers for later trouble are not what one allows. */
  private effectsAllowed(): Map<NodeId, GateSet> {
    const { graph, order } = this.analysis;
    const granted = new Set(this.gates.flatMap(grantedEdges));
    const approved = onSomeRoute(this.analysis, ({ edge, from }, before) =>
      edge && (granted.has(edge) || !this.bits.has(from))
        ? without(before | this.own(from), this.stances.refused.get(edge) ?? 0n)
        : 0n,
    );
    // What has always run before a gate is asked does not depend on its answer, though a loop may lead back to it.
    const later = this.gatesSureToBeLater();
    const effects = order.filter((id) => nodeOf(graph, id).sideEffects.length > 0);
    return new Map(effects.map((id) => [id, without(approved(id), later(id))]));
  }

  /** Each gate counts for itself too. Of the branches before a join, only one gets its gates. */
  private gatesSureToBeLater(): OnEntry {
    const later = new Map(this.bits);
    for (const id of this.analysis.order.toReversed()) {
      const gates = later.get(id);
      const earlier = gates && this.history.lastBefore(id);
      if (earlier) include(later, earlier, gates);
    }
    return (id) => later.get(id) ?? 0n;
  }

  private exposure(refusal: Refusal, allowed: ReadonlyMap<NodeId, GateSet>): Exposure {
    const starts = new Map<NodeId | undefined, GateSet>();
    for (const { id, routes } of this.gates) include(starts, routes[refusal]?.name, this.own(id));
    const refused = solveDataflow(this.analysis, 0n, (id, known) => {
      const moves = this.analysis.moves.into(id);
      return unionOf([
        starts.get(id) ?? 0n,
        ...moves.map((move) => this.stillRefused(move, known(move.from), refusal)),
      ]);
    });
    const byEffect = new Map(Array.from(allowed, ([id, gates]) => [id, gates & refused(id)]));
    return { byEffect, gates: unionOf([...byEffect.values()]) };
  }
}
