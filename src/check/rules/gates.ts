// No side effect starts without the approval of each gate before it, unless the graph says that it may.
import { type Diagnostic, errorAt, warningAt } from '../../base/diagnostics.js';
import { didYouMean } from '../../base/text.js';
import { IMPLIED_EFFECT } from '../../graph/dag/side-effects.js';
import { type GraphNode, type NodeId, type Reference, nodeOf } from '../../graph/model.js';
import type { Analysis } from '../analysis.js';
import { Approvals } from '../approvals.js';
import { Bypass, listOf } from '../bypass.js';
import { nodesAfter } from '../descendants.js';
import { type NodeSet, has, ranksIn, unionOf, without } from '../node-set.js';

/** Explaining one can take a walk over the whole graph. */
const MOST_BYPASSES = 100;
const MOST_GATES_NAMED = 10;

export function* checkGates(analysis: Analysis): Iterable<Diagnostic> {
  if (!analysis.order.some(({ gate, maySkip }) => gate || maySkip.length > 0)) return;
  yield* idleGates(analysis);
  const { graph, precedence, damage } = analysis;
  const approvals = new Approvals(analysis);
  /** The gates that are excused or reported at a node, and so for all that comes after it. */
  const dealtWith = new Map<NodeId, NodeSet>();
  let reported = 0;
  for (const node of precedence.order) {
    const faults = node.maySkip.flatMap(
      (reference) => maySkipFault(node, reference, analysis, approvals) ?? [],
    );
    yield* faults;
    const excused =
      faults.length > 0 || damage.touches([...node.at, 'may_skip'])
        ? approvals.before(node)
        : approvals.setOf(node.maySkip.flatMap(({ name }) => graph.nodes.get(name) ?? []));
    const quiet = unionOf([excused, ...node.incoming.map(({ from }) => dealtWith.get(from) ?? 0n)]);
    const bypassed = node.sideEffects.length > 0 ? without(approvals.avoidable(node), quiet) : 0n;
    dealtWith.set(node.id, quiet | bypassed);
    if (bypassed !== 0n && reported++ < MOST_BYPASSES) yield bypassFault(node, bypassed, approvals);
  }
}

function ancestorsOf(nodes: readonly GraphNode[], { graph }: Analysis): Set<NodeId> {
  const ancestors = new Set(nodes.flatMap(({ incoming }) => incoming.map(({ from }) => from)));
  for (const id of ancestors) for (const { from } of nodeOf(graph, id).incoming) ancestors.add(from);
  return ancestors;
}

/** A last gate may sign off what came before it. Beside an unguarded side effect, it was probably meant to guard that. */
function* idleGates(analysis: Analysis): Iterable<Diagnostic> {
  const { graph, order, nesting, phases, damage } = analysis;
  const gates = order.filter(({ gate }) => gate);
  const awaited = ancestorsOf(
    order.filter(({ body, gate }) => body ?? gate),
    analysis,
  );
  // A gate in a loop holds back the next pass, and all that follows the loop.
  const idle = gates.filter(
    ({ id }) => !awaited.has(id) && phases.isOrdinary(id) && nesting.around(id).length === 0,
  );
  if (idle.length === 0 || order.length < graph.nodes.size || damage.touchesAny('nodes', 'after')) return;
  const [guarded, signedOff] = [nodesAfter(graph, nesting, gates), ancestorsOf(idle, analysis)];
  const effect = order.find(
    ({ id, sideEffects }) =>
      sideEffects.length > 0 && phases.isOrdinary(id) && !guarded.has(id) && !signedOff.has(id),
  );
  if (!effect) return;
  for (const { id, at } of idle) {
    const message = `nothing waits for the gate "${id}", and "${effect.id}" has side effects that no gate guards`;
    const fix = `add "${id}" to the "after" of "${effect.id}"\nor, if the gate signs off what was done, add "${effect.id}" to its "after"`;
    yield {
      ...warningAt({ path: at, key: true }, 'gate-guards-nothing', message, fix),
      related: [{ place: { path: effect.at, key: true }, message: 'this runs without approval' }],
    };
  }
}

function maySkipFault(
  node: GraphNode,
  { name, at }: Reference,
  { graph, precedence }: Analysis,
  approvals: Approvals,
): Diagnostic | undefined {
  const named = graph.nodes.get(name);
  const fault = (problem: string, fix = 'remove it, or name a gate that this node comes after') =>
    errorAt(
      { path: at },
      'bad-may-skip',
      `the "may_skip" of "${node.id}" names "${name}", which ${problem}`,
      fix,
    );
  if (!named) return fault('is not a node', didYouMean(name, graph.nodes));
  if (!named.gate) return fault('is not a gate');
  const isBefore = precedence.knows(named) && has(approvals.before(node), precedence.rankOf(name));
  return isBefore ? undefined : fault('does not come before it');
}

function bypassFault(node: GraphNode, bypassed: NodeSet, approvals: Approvals): Diagnostic {
  const { precedence } = approvals;
  const gates = ranksIn(bypassed, MOST_GATES_NAMED).map((rank) => precedence.nodeAt(rank));
  const [gate, ...others] = gates as [GraphNode, ...GraphNode[]];
  const bypass = new Bypass(gate, node, precedence, approvals);
  const also = others.length > 0 ? `; it can also start without ${listOf(others)}` : '';
  const message = `"${node.id}" can start without the approval of "${gate.id}" (${bypass.path()}): ${bypass.how()}${also}`;
  const ifItReads = node.sideEffects.includes(IMPLIED_EFFECT)
    ? `if "${node.id}" only reads, give it "side_effects: []"\notherwise, `
    : '';
  const fix = `${ifItReads}${bypass.remedy()}\nor, if this is meant, give "${node.id}" "may_skip: ${listOf(gates)}"`;
  return {
    ...errorAt({ path: [...node.at, 'after'], key: true }, 'gate-bypass', message, fix),
    related: [{ place: { path: gate.at, key: true }, message: 'the gate is here' }],
  };
}
