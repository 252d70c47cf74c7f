// Which gates are sure to be approved when a node starts: those that have settled by then, and cannot have been
// skipped in a run where the node is not. Exact for independent guards, but for some caution around quorums.
import { addTo } from '../base/collections.js';
import { type GraphNode, type Loop, type NodeId, nodeOf } from '../graph/model.js';
import { type Route, routesOf } from '../graph/routes.js';
import type { Analysis } from './analysis.js';
import { type NodeSet, inAtLeast, only, unionOf, without } from './node-set.js';
import { HappensBefore } from './precedence.js';

interface Gates {
  /** Among the node's ancestors. */
  before: NodeSet;
  /** Those of `before` that it can start without. */
  avoidable: NodeSet;
  /** Never skipped in a run where the node is not, wherever they are in the graph. */
  entailed: NodeSet;
}

export class Approvals {
  private readonly gates = new Map<NodeId, Gates>();

  /** In which a node that has settled has succeeded or been skipped. */
  readonly precedence: HappensBefore;
  private readonly routesTo = new Map<NodeId, Route[]>();

  constructor(analysis: Analysis) {
    const precedence = (this.precedence = withoutFailures(analysis));
    for (const route of routesOf(analysis.graph)) addTo(this.routesTo, route.handler.name, route);
    const setOff = this.gatesSetOff();
    const unskippable = this.setOf(
      precedence.order.filter((node) => node.gate && !precedence.canBeSkipped(node)),
    );
    for (const node of precedence.order) {
      const dependencies = precedence.dependenciesOf(node);
      const before = unionOf(dependencies.map((one) => this.before(one) | this.ownSet(one)));
      const entailments = dependencies.map((one) => this.gatesOf(one).entailed);
      const inherited =
        entailments.length === 0
          ? unskippable | this.entailedByRoutes(node)
          : inAtLeast(entailments.length - successesNeeded(node) + 1, entailments);
      const avoidable = without(before, inherited & precedence.settledBefore(node));
      this.gates.set(node.id, { before, avoidable, entailed: inherited | (setOff.get(node.id) ?? 0n) });
    }
  }

  before(node: GraphNode): NodeSet {
    return this.gatesOf(node).before;
  }

  avoidable(node: GraphNode): NodeSet {
    return this.gatesOf(node).avoidable;
  }

  entailed(node: GraphNode): NodeSet {
    return this.gatesOf(node).entailed;
  }

  setOf(nodes: readonly GraphNode[]): NodeSet {
    return unionOf(nodes.map(({ id }) => only(this.precedence.rankOf(id))));
  }

  /** A handler runs only if one of the nodes that name it did. */
  private entailedByRoutes({ id }: GraphNode): NodeSet {
    const sets = this.routesTo.get(id)?.map(({ from }) => (from && this.gates.get(from.id)?.entailed) ?? 0n);
    return sets ? inAtLeast(sets.length, sets) : 0n;
  }

  private ownSet(node: GraphNode): NodeSet {
    return node.gate ? this.setOf([node]) : 0n;
  }

  private gatesOf({ id }: GraphNode): Gates {
    return this.gates.get(id) as Gates;
  }

  /** For each node, itself if it is a gate, and the later gates that no guard can skip once it has succeeded. */
  private gatesSetOff(): Map<NodeId, NodeSet> {
    const setOff = new Map<NodeId, NodeSet>();
    for (const node of this.precedence.order.toReversed()) {
      const gates = (setOff.get(node.id) ?? 0n) | this.ownSet(node);
      setOff.set(node.id, gates);
      const dependencies = this.precedence.dependenciesOf(node);
      const skippable = dependencies.filter((one) => this.precedence.canBeSkipped(one));
      const missing = successesNeeded(node) - (dependencies.length - skippable.length);
      if (node.when || missing !== 1) continue;
      for (const { id } of skippable) setOff.set(id, (setOff.get(id) ?? 0n) | gates);
    }
    return setOff;
  }
}

/**
 * Leaves out the waits that a rejected or blocked gate ends too: those of handlers and `finally`, and those for a
 * loop that comes after another member of the loop around it, where a rejection does not end the run.
 */
function withoutFailures({ graph, nesting, phases, precedence }: Analysis): HappensBefore {
  const followsMember = (loop: Loop) =>
    loop.members.some(({ name }) =>
      nodeOf(graph, name).incoming.some(
        ({ from }) => nesting.shareLoop(from, name) && !nesting.around(from).includes(loop),
      ),
    );
  const exposed = new Set(graph.loops.filter(followsMember));
  const countsLoop = (loop: Loop, waiter: NodeId) => !exposed.has(loop) && phases.isOrdinary(waiter);
  return new HappensBefore(precedence.order, { nesting, countsLoop });
}

function successesNeeded({ trigger: { need } }: GraphNode): number {
  return need === 'all' ? 1 : need;
}
