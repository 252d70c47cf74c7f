// The prospects of a graph in which control moves by routes.
import { finishingOrder } from '../../check/components.js';
import {
  type Control,
  type Edge,
  type Graph,
  type GraphNode,
  type NodeId,
  nodeOf,
} from '../../graph/model.js';
import { edgeAnswersOf } from '../scenarios/answers.js';
import type { PartialEvaluator } from './foresight.js';
import type { NodeForecast } from './prospect.js';

interface Exits {
  /** The nodes that control may go to once this one has succeeded. */
  open: NodeId[];
  /** What decides between them. Empty if all are taken. */
  dependsOn: string[];
  closed: [to: NodeId, why: string][];
  problem?: string;
}

const priorityOf = ({ choice }: Edge) =>
  typeof choice === 'object' ? (choice.priority ?? 0) : Number.MAX_SAFE_INTEGER;

function exitsOf(node: GraphNode, foresight: PartialEvaluator): Exits {
  const exits: Exits = { open: [], dependsOn: [], closed: [] };
  let settledBy: string | undefined;
  const answers = edgeAnswersOf(node);
  for (const edge of node.outgoing.toSorted((a, b) => priorityOf(a) - priorityOf(b))) {
    const { to, choice } = edge;
    if (settledBy) exits.closed.push([to, settledBy]);
    else if (typeof choice !== 'object') exits.open.push(to);
    else {
      let foreseen = choice.guard
        ? foresight.guard(choice.guard, { node, isAfterBody: true }, `the edge from "${node.id}" to "${to}"`)
        : { dependsOn: [choice.text] };
      const [holds, other] = answers.get(edge) ?? [];
      if ('dependsOn' in foreseen && holds !== undefined && other === undefined)
        foreseen = { value: { holds, why: `${choice.text.trim()} can only be ${holds} by then` } };
      if ('problem' in foreseen) return { ...exits, problem: foreseen.problem };
      if ('dependsOn' in foreseen) exits.dependsOn.push(...foreseen.dependsOn);
      else if (foreseen.value.holds) settledBy = `"${node.id}" goes to "${to}" first: ${foreseen.value.why}`;
      if ('value' in foreseen && !foreseen.value.holds) exits.closed.push([to, foreseen.value.why]);
      else exits.open.push(to);
    }
  }
  return exits;
}

/** A node is sure to run if a sure node has no choice but to go there, or if all open ways meet at it. */
function mainLine(entry: NodeId, exits: (id: NodeId) => Exits): Map<NodeId, NodeForecast> {
  const prospects = new Map<NodeId, NodeForecast>();
  const sure = new Set<NodeId>();
  const ahead = new Map<NodeId, Set<string>>([[entry, new Set()]]);
  let mayHaveEnded = false;
  const from = (id: NodeId) => exits(id).open.map((to) => ({ to }));
  for (const node of finishingOrder({ nodes: [entry], from }).reverse()) {
    const { open, dependsOn, problem } = exits(node);
    const isSure = sure.has(node) || (ahead.size === 1 && !mayHaveEnded);
    const waitsFor = isSure ? undefined : [...(ahead.get(node) ?? [])];
    prospects.set(node, {
      node,
      outcome: problem ? 'fail' : isSure ? 'run' : 'depends',
      reason: problem,
      dependsOn: waitsFor,
    });
    ahead.delete(node);
    mayHaveEnded ||= open.length === 0;
    for (const to of open.filter((id) => !prospects.has(id))) {
      if (isSure && dependsOn.length === 0) sure.add(to);
      const causes = ahead.get(to) ?? new Set();
      for (const cause of dependsOn.length > 0 ? dependsOn : [`whether "${node}" runs`]) causes.add(cause);
      ahead.set(to, causes);
    }
  }
  return prospects;
}

function exceptionalTargets(
  { cycles, groups, onError, onCancel }: Control,
  reached: ReadonlyMap<NodeId, unknown>,
): NodeId[] {
  return [
    ...cycles
      .filter(({ members }) => members.some(({ name }) => reached.has(name)))
      .map((one) => one.onExhausted),
    ...groups.filter(({ source }) => reached.has(source.name)).map((one) => one.onPartialFailure),
    onError,
    onCancel,
  ].flatMap((target) => target?.name ?? []);
}

export function routeProspects(graph: Graph, control: Control, foresight: PartialEvaluator): NodeForecast[] {
  const known = new Map([...graph.nodes].map(([id, node]) => [id, exitsOf(node, foresight)]));
  const exits = (id: NodeId) => known.get(id) as Exits;
  const prospects = mainLine(control.entry, exits);
  const reached = new Set([...prospects.keys(), ...exceptionalTargets(control, prospects)]);
  for (const node of reached) {
    if (!prospects.has(node)) prospects.set(node, { node, outcome: 'handler' });
    for (const { name } of Object.values(nodeOf(graph, node).routes)) reached.add(name);
    for (const to of exits(node).open) reached.add(to);
  }
  const closed = new Map([...reached].flatMap((id) => exits(id).closed));
  for (const node of graph.nodes.keys()) {
    if (!reached.has(node))
      prospects.set(node, { node, outcome: 'skip', reason: closed.get(node) ?? 'no open route leads to it' });
  }
  return [...prospects.values()];
}
