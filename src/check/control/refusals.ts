// What an approval allows does not also happen when the gate is rejected, expires or fails.
import { type Move, describePath } from '../../graph/control/moves.js';
import type { Fault } from '../../graph/finding.js';
import { type Edge, type GraphNode, type NodeId, type Reference, nodeOf } from '../../graph/model.js';
import type { ControlAnalysis } from './analysis.js';
import { guardedEdges } from './conditions.js';
import { type Stance, grantedEdges, stancesOf } from './decisions.js';
import type { History } from './history.js';

/** Finding one can take a walk over the whole graph. */
const MOST_OF_A_SEVERITY = 50;

const refusals = [
  { route: 'rejected', rule: 'rejection-reaches-effect', severity: 'error', event: 'is rejected' },
  { route: 'failed', rule: 'approval-failure-reaches-effect', severity: 'error', event: 'fails' },
  { route: 'expired', rule: 'expiry-reaches-effect', severity: 'warning', event: 'expires' },
] as const;

export function* checkRefusals(analysis: ControlAnalysis, history: History): Iterable<Fault> {
  const gates = [...analysis.graph.nodes.values()].filter(({ gate }) => gate);
  if (gates.length === 0) return;
  const routes = new GateRoutes(analysis, history, gates);
  const counts = { error: 0, warning: 0 };
  for (const gate of gates) {
    const reported = new Set<NodeId>();
    const { rejected, expired } = gate.routes;
    for (const { route, rule, severity, event } of refusals) {
      const start = gate.routes[route];
      if (!start || reported.has(start.name) || counts[severity] >= MOST_OF_A_SEVERITY) continue;
      if (route === 'expired' && expired?.name === rejected?.name) continue;
      const path = routes.pathToEffect(gate, start, route !== 'failed');
      if (!path) continue;
      reported.add(start.name);
      counts[severity]++;
      const effect = path.at(-1)?.to ?? start.name;
      const way = `${gate.id} (${event}) → ${path.length > 0 ? describePath(path) : effect}`;
      const message = `"${effect}" has side effects and follows the approval of "${gate.id}", but also runs without it: ${way}`;
      const fix = `lead this route to a terminal, or back through "${gate.id}"`;
      yield { rule, severity, message, place: { path: start.at }, fix };
    }
  }
}

class GateRoutes {
  private readonly granted: Set<Edge>;
  /** Those that follow some approval. */
  private readonly effects: Set<NodeId>;
  private readonly leadingToEffects: Set<NodeId>;
  /** By field, the nodes with a guard that reads it. */
  private readonly choosers = new Map<string | undefined, Set<GraphNode>>();
  private readonly writerCounts = new Map<string | undefined, number>();

  constructor(
    private readonly analysis: ControlAnalysis,
    private readonly history: History,
    gates: GraphNode[],
  ) {
    const { graph, moves } = analysis;
    this.granted = new Set(gates.flatMap(grantedEdges));
    const following = moves.reachableFrom(
      Array.from(this.granted, ({ to }) => to),
      (move) => this.goesOn(move),
    );
    this.effects = new Set([...following].filter((id) => nodeOf(graph, id).sideEffects.length > 0));
    this.leadingToEffects = new Set(this.effects);
    for (const id of this.leadingToEffects)
      for (const { from } of moves.into(id)) this.leadingToEffects.add(from);
    for (const { name } of [...graph.nodes.values()].flatMap(({ writes }) => writes)) {
      this.writerCounts.set(name, (this.writerCounts.get(name) ?? 0) + 1);
    }
    for (const node of graph.nodes.values()) {
      for (const {
        context,
        keys: [field],
      } of guardedEdges(node).flatMap(({ choice }) => choice.guard?.reads ?? [])) {
        if (context === 'state') this.choosers.set(field, (this.choosers.get(field) ?? new Set()).add(node));
      }
    }
  }

  /** `isRecorded` says that the refusal is in the decision field, where later guards can see it. */
  pathToEffect(gate: GraphNode, start: Reference, isRecorded: boolean): Move[] | undefined {
    const { moves } = this.analysis;
    if (start.name === gate.id || !this.leadingToEffects.has(start.name)) return undefined;
    const stanceOf = this.stancesAfter(gate);
    const isOpen = (move: Move) =>
      move.from !== gate.id &&
      this.leadingToEffects.has(move.to) &&
      !(isRecorded && stanceOf(move) === 'granted');
    // What has always run before the gate is asked does not depend on its answer, though a loop may lead back to it.
    const ranBefore = this.history.pastOf(gate.id);
    const suspects = [...moves.reachableFrom([start.name], isOpen)].filter(
      (id) => this.effects.has(id) && id !== gate.id && !ranBefore(id),
    );
    if (suspects.length === 0) return undefined;
    const allowed = moves.reachableFrom(
      [gate.id],
      (move) => this.goesOn(move) && stanceOf(move) !== 'refused',
    );
    const effect = suspects.find((id) => allowed.has(id));
    return effect === undefined ? undefined : moves.pathTo(effect, (id) => id === start.name, isOpen);
  }

  /** Handlers for later failures and refusals are not what an approval allows. */
  private goesOn({ edge, from }: Move): boolean {
    return edge !== undefined && (this.granted.has(edge) || !nodeOf(this.analysis.graph, from).gate);
  }

  private stancesAfter(gate: GraphNode): (move: Move) => Stance | undefined {
    const field = gate.gate?.decisionField?.name;
    if (this.writerCounts.get(field) !== 1) return () => undefined;
    const choosers = [...(this.choosers.get(field) ?? [])];
    const stances = new Map(choosers.flatMap((node) => [...stancesOf(node, field)]));
    return ({ edge }) => edge && stances.get(edge);
  }
}
