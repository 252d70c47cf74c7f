import type { GitHubController } from '../github/controller.js';
import type { JsonObject } from '../graph/json.js';
import type { Graph } from '../graph/model.js';
import { Refusal } from '../graph/refusal.js';
import type { LogPrinter } from '../logs/printer.js';
import { defaultName } from './run-name.js';
import type { RunSettings } from './settings.js';
import type { Step } from './step.js';

interface Surroundings {
  step: Step;
  settings: RunSettings;
  github: JsonObject;
  token: string | undefined;
  printer: LogPrinter;
}

/** A graph without gates has none, and so never loads the API client. */
export async function controllerFor(
  graph: Graph,
  { step, settings, github, token, printer }: Surroundings,
): Promise<GitHubController | undefined> {
  const gates = new Map([...graph.nodes].flatMap(([id, { gate }]) => (gate ? [[id, gate] as const] : [])));
  if (gates.size === 0) return undefined;
  if (!token) throw new Refusal(`This graph has gates, so the action's "token" cannot be empty.`);
  const { GitHubController } = await import('../github/controller.js');
  const { redactor, runId } = step;
  return new GitHubController({
    gates,
    github,
    token,
    runId,
    name: settings.name ?? defaultName(graph.name, settings.matrix),
    pollInterval: settings.pollInterval,
    redactor,
    note: (text) => printer.note(text),
    warn: (text) => step.annotations.add('warning', text),
  });
}
