// Which gates a node is sure to have passed when it starts, and which it may skip. It is cautious, never hopeful.
import type { Move } from '../graph/control/moves.js';
import type { Fault } from '../graph/finding.js';
import type { Control, Edge, Graph, GraphNode, NodeId } from '../graph/model.js';
import { analyse } from './analysis.js';
import { Approvals } from './approvals.js';
import { finishingOrder } from './components.js';
import { analyseControl } from './control/analysis.js';
import { grantedEdges, stancesOf } from './control/decisions.js';
import { History } from './control/history.js';
import { type NodeSet, only, ranksIn, unionOf, without } from './node-set.js';

export interface Protection {
  passed: readonly NodeId[];
  /** Gates that come before the node, but whose approval it can start without. */
  skippable: readonly NodeId[];
}

/** Gives undefined where errors in the graph leave the answer open. */
export type ProtectionOf = (node: GraphNode) => Protection | undefined;

export function hasEffects({ sideEffects, kind }: GraphNode): boolean {
  return sideEffects.length > 0 || kind === 'side_effect';
}

export function protectionIn(graph: Graph, loaderFaults: readonly Fault[]): ProtectionOf {
  const gates = [...graph.nodes.values()].filter(({ gate }) => gate);
  if (gates.length === 0) return () => ({ passed: [], skippable: [] });
  if (!graph.control) return byDependencies(graph, loaderFaults);
  return graph.control.intact ? byRoutes(graph, graph.control, gates) : () => undefined;
}

function byDependencies(graph: Graph, loaderFaults: readonly Fault[]): ProtectionOf {
  const approvals = new Approvals(analyse(graph, loaderFaults));
  const { precedence } = approvals;
  const idsIn = (set: NodeSet) => ranksIn(set).map((rank) => precedence.nodeAt(rank).id);
  // Nodes behind the same gates share one answer. The key is text, since a Map hashes only a bigint's lowest word.
  const answers = new Map<string, Protection>();
  return (node) => {
    if (!precedence.knows(node)) return undefined;
    const [before, avoidable] = [approvals.before(node), approvals.avoidable(node)];
    const key = `${before.toString(32)} ${avoidable.toString(32)}`;
    const answer = answers.get(key) ?? {
      passed: idsIn(without(before, avoidable)),
      skippable: idsIn(avoidable),
    };
    answers.set(key, answer);
    return answer;
  };
}

function byRoutes(graph: Graph, control: Control, gates: GraphNode[]): ProtectionOf {
  const analysis = analyseControl(graph, control);
  const { moves } = analysis;
  const proofs = approvalsProved(graph, gates);
  const history = new History(analysis, ({ edge }: Move) => (edge && proofs.get(edge)) ?? []);

  const own = new Map(gates.map(({ id }, rank) => [id, only(rank)]));
  const earlier = new Map<NodeId, NodeSet>();
  const stale = new Set(finishingOrder({ nodes: [control.entry], from: (id) => moves.from(id) }).reverse());
  for (const id of stale) {
    stale.delete(id);
    const found = unionOf(
      moves.into(id).map(({ from }) => (earlier.get(from) ?? 0n) | (own.get(from) ?? 0n)),
    );
    if (found === (earlier.get(id) ?? 0n)) continue;
    earlier.set(id, found);
    for (const { to } of moves.from(id)) stale.add(to);
  }

  return ({ id }) => {
    const before = ranksIn(earlier.get(id) ?? 0n).map((rank) => (gates[rank] as GraphNode).id);
    const isPassed = history.pastOf(id);
    return { passed: before.filter(isPassed), skippable: before.filter((gate) => !isPassed(gate)) };
  };
}

/** For each edge, the gates that must have been approved for control to take it. */
function approvalsProved(graph: Graph, gates: GraphNode[]): Map<Edge, NodeId[]> {
  const proofs = new Map<Edge, NodeId[]>();
  const add = (edge: Edge, gate: NodeId) => proofs.set(edge, [...(proofs.get(edge) ?? []), gate]);
  // A refusal goes to its target whatever the guard on the edge says.
  const carriesRefusal = ({ routes }: GraphNode, { to }: Edge) =>
    to === routes.rejected?.name || to === routes.expired?.name;
  for (const gate of gates) {
    for (const edge of grantedEdges(gate)) if (!carriesRefusal(gate, edge)) add(edge, gate.id);
  }
  const deciders = soleDeciders(graph, gates);
  for (const node of graph.nodes.values()) {
    const words = node.outgoing.flatMap(({ choice }) =>
      typeof choice === 'object' ? choice.text.split(/[^\w-]+/) : [],
    );
    for (const field of new Set(words)) {
      const gate = deciders.get(field);
      if (gate === undefined) continue;
      for (const [edge, stance] of stancesOf(node, field)) {
        if (stance === 'granted' && !carriesRefusal(node, edge)) add(edge, gate);
      }
    }
  }
  return proofs;
}

/** The gate of each decision field that nothing else can set. */
function soleDeciders(graph: Graph, gates: GraphNode[]): Map<string, NodeId> {
  const deciders = new Map<string, NodeId>();
  for (const { id, gate } of gates) {
    const field = gate?.decisionField && graph.fields.get(gate.decisionField.name);
    if (field && !field.initial && field.default === undefined) deciders.set(field.name, id);
  }
  for (const { id, writes } of graph.nodes.values()) {
    for (const { name } of writes) if (deciders.get(name) !== id) deciders.delete(name);
  }
  return deciders;
}
