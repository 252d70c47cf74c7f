// What a run would do, as far as that can be known without running anything.
import type { JsonObject } from '../../base/json.js';
import { Run, type RunContext } from '../../engine/run.js';
import { type Graph, type Repetition, nodeOf } from '../../graph/model.js';
import type { Redactor } from '../../secrets/redactor.js';
import { dependencyProspects } from './dependencies.js';
import { PartialEvaluator } from './foresight.js';
import type { NodeForecast } from './prospect.js';
import { routeProspects } from './routes.js';

export type PlannedNode = {
  node: string;
  outcome: NodeForecast['outcome'];
  reason: string | null;
  depends_on: string[];
  items: number | null;
  gate: boolean;
  side_effects: string[];
};

export type PlannedLoop = {
  loop: string;
  nodes: string[];
  exit_when: string | null;
  depends_on: string[];
  max_iterations: number | null;
};

export type Plan = { name: string; steps: PlannedNode[]; loops: PlannedLoop[] };

function plannedLoop(
  { id, members, exitWhen, maxIterations }: Repetition,
  foresight: PartialEvaluator,
): PlannedLoop {
  const foreseen = exitWhen && foresight.value(exitWhen, { isAfterBody: true });
  return {
    loop: id,
    nodes: members.map(({ name }) => name),
    exit_when: exitWhen?.text.trim() ?? null,
    depends_on: foreseen && 'dependsOn' in foreseen ? foreseen.dependsOn : [],
    max_iterations: maxIterations ?? null,
  };
}

export function planOf(graph: Graph, inputs: JsonObject, surroundings: RunContext, redactor: Redactor): Plan {
  const foresight = new PartialEvaluator(graph, inputs, surroundings, redactor);
  const prospects = graph.control
    ? routeProspects(graph, graph.control, foresight)
    : dependencyProspects(new Run(graph, surroundings), foresight);
  const steps = prospects.map(({ node, outcome, reason, dependsOn = [], items }) => ({
    node,
    outcome,
    reason: reason ? redactor.text(reason) : null,
    depends_on: [...new Set(dependsOn)],
    items: items ?? null,
    gate: nodeOf(graph, node).gate !== undefined,
    side_effects: [...nodeOf(graph, node).sideEffects],
  }));
  const loops = [...graph.loops, ...(graph.control?.cycles ?? [])];
  return { name: graph.name, steps, loops: loops.map((loop) => plannedLoop(loop, foresight)) };
}
