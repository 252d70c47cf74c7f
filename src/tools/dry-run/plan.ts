// The plan that a dry run prints: what a run would do, as far as that is known without running anything.
import type { JsonObject } from '../../base/json.js';
import { counted } from '../../base/text.js';
import { Run, type RunContext } from '../../engine/run.js';
import { type Graph, type Repetition, getNode } from '../../graph/model.js';
import { printable } from '../../report/findings.js';
import { abbreviateList } from '../../report/markdown.js';
import type { Redactor } from '../../secrets/redactor.js';
import { type NodeForecast, PartialEvaluator, forecastDag, forecastSpec } from './forecast.js';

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

function planLoop(
  { id, members, exitWhen, maxIterations }: Repetition,
  evaluator: PartialEvaluator,
): PlannedLoop {
  const exit = exitWhen && evaluator.value(exitWhen, { isAfterBody: true });
  return {
    loop: id,
    nodes: members.map(({ name }) => name),
    exit_when: exitWhen?.text.trim() ?? null,
    depends_on: exit && 'dependsOn' in exit ? exit.dependsOn : [],
    max_iterations: maxIterations ?? null,
  };
}

export function planDryRun(graph: Graph, inputs: JsonObject, context: RunContext, redactor: Redactor): Plan {
  const { root } = new Run(graph, context);
  const evaluator = new PartialEvaluator(root, inputs, redactor);
  const forecasts = graph.control
    ? forecastSpec(graph, graph.control, evaluator)
    : forecastDag(root, evaluator);
  const steps = forecasts.map(({ node, outcome, reason, dependsOn = [], items }) => ({
    node,
    outcome,
    reason: reason ? redactor.text(reason) : null,
    depends_on: [...new Set(dependsOn)],
    items: items ?? null,
    gate: getNode(graph, node).gate !== undefined,
    side_effects: [...getNode(graph, node).sideEffects],
  }));
  const loops = [...graph.loops, ...(graph.control?.cycles ?? [])];
  return { name: graph.name, steps, loops: loops.map((loop) => planLoop(loop, evaluator)) };
}

const verbs = { run: 'run', skip: 'skip', depends: 'maybe', handler: 'maybe', fail: 'FAIL' };

const describeDependence = (names: string[]) => names.length > 0 && `depends on ${abbreviateList(names, 10)}`;

function stepLine(step: PlannedNode, width: number): string {
  const notes = [
    step.gate && 'gate',
    step.side_effects.length > 0 && `side effects: ${step.side_effects.join(', ')}`,
    step.items !== null && counted(step.items, 'item'),
    step.outcome === 'handler' && 'only if something goes wrong',
    describeDependence(step.depends_on),
    step.reason,
  ];
  return `  ${verbs[step.outcome].padEnd(5)}  ${step.node.padEnd(width)}  ${notes.filter(Boolean).join('; ')}`.trimEnd();
}

function loopLine({ loop, nodes, exit_when, depends_on, max_iterations }: PlannedLoop): string {
  const notes = [
    `repeats ${abbreviateList(nodes, 10)} until ${exit_when ?? 'its exit_when holds'}`,
    max_iterations !== null && `max_iterations ${max_iterations}`,
    describeDependence(depends_on),
  ];
  return `  loop   ${loop}: ${notes.filter(Boolean).join('; ')}`;
}

export function planAsText({ name, steps, loops }: Plan): string {
  const width = steps.reduce((widest, { node }) => Math.max(widest, Math.min(node.length, 40)), 0);
  return [
    `Dry run of ${name}, supposing that nodes succeed, gates are approved and loops exit:`,
    ...steps.map((step) => stepLine(step, width)),
    ...loops.map(loopLine),
    'Nothing was run.',
  ]
    .map(printable)
    .join('\n');
}
