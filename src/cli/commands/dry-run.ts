import type { JsonObject } from '../../base/json.js';
import { resolveInputs } from '../../graph/inputs.js';
import type { Graph } from '../../graph/model.js';
import { NodeEnvironment } from '../../secrets/environment.js';
import { Redactor } from '../../secrets/redactor.js';
import { learnSensitive } from '../../secrets/sensitive.js';
import { gitContext, headCommit } from '../../session/git-context.js';
import { planAsText } from '../../tools/dry-run/plan-text.js';
import { planOf } from '../../tools/dry-run/plan.js';
import { decisionsFromFlags, gateFields } from '../decisions.js';
import { exitCodes, printJson, printText } from '../output.js';
import { soundGraph } from '../sound-graph.js';
import type { RunOptions } from './run.js';

/** A design may do without its inputs. What reads a missing one then depends on it. */
function inputsFor(graph: Graph, given: JsonObject): JsonObject {
  const isDesign = Boolean(graph.control?.unbuilt.length);
  const inputs = new Map([...graph.inputs].filter(([name]) => !isDesign || Object.hasOwn(given, name)));
  const hasTypo = Object.keys(given).some((name) => !inputs.has(name));
  return resolveInputs(hasTypo ? graph : { ...graph, inputs }, given);
}

export function dryRun(file: string, options: RunOptions): void {
  const graph = soundGraph(file, 'a run would be refused', options.strict);
  // None is needed, but one that `run` would refuse is refused here too.
  decisionsFromFlags(gateFields(graph), options);
  const inputs = inputsFor(graph, Object.fromEntries(options.input ?? []));
  const redactor = new Redactor();
  learnSensitive(graph, inputs, redactor);
  const env = new NodeEnvironment(graph, process.env, redactor).shared;
  const plan = planOf(graph, inputs, { env, github: gitContext(graph, headCommit()) }, redactor);
  if (options.json) printJson({ dry_run: true, ...plan });
  else printText(planAsText(plan));
  const fails = plan.steps.some(({ outcome }) => outcome === 'fail');
  process.exitCode = fails ? exitCodes.unsuccessful : exitCodes.succeeded;
}
