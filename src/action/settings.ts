// The step's `with:`, which action.yml hands over as INPUT_* variables.
import { getInput } from '@actions/core';
import { parseDuration } from '../graph/duration.js';
import type { Milliseconds } from '../graph/model.js';
import { Refusal } from '../graph/refusal.js';

export interface RunSettings {
  graph: string;
  /** As typed. Reading it takes the graph's declarations. */
  inputs: string;
  name?: string;
  /** The job's matrix values, as JSON. */
  matrix: string;
  pollInterval: Milliseconds;
  strict: boolean;
  concurrency?: number;
  log: 'live' | 'grouped';
}

/** The first choice is the default. */
export function choiceInput<const Choice extends string>(
  name: string,
  choices: readonly [Choice, ...Choice[]],
): Choice {
  const given = getInput(name);
  const choice = given ? choices.find((word) => word === given.toLowerCase()) : choices[0];
  if (choice) return choice;
  throw new Refusal(`The action's "${name}" must be ${choices.join(' or ')}, not "${given}".`);
}

function countInput(name: string): number | undefined {
  const given = getInput(name);
  if (!given) return undefined;
  if (/^\d{1,15}$/.test(given) && Number(given) > 0) return Number(given);
  throw new Refusal(`The action's "${name}" must be a whole number, 1 or more, not "${given}".`);
}

function pollInterval(): Milliseconds {
  const given = getInput('poll_interval') || '5s';
  const interval = parseDuration(given);
  if (interval && interval <= 3_600_000) return interval;
  throw new Refusal(
    `The action's "poll-interval" must be a duration such as 5s, at most 1h, not "${given}".`,
  );
}

function nameInput(): string | undefined {
  const given = getInput('name');
  if (/^\S{0,200}$/.test(given)) return given || undefined;
  throw new Refusal(
    `The action's "name" is typed in commands, so it must be one word of at most 200 characters, not "${given}".`,
  );
}

export function runSettings(): RunSettings {
  const graph = getInput('graph');
  if (!graph) throw new Refusal('The action needs "graph", the path of a graph file, under "with:".');
  return {
    graph,
    inputs: getInput('inputs', { trimWhitespace: false }),
    name: nameInput(),
    matrix: getInput('matrix'),
    pollInterval: pollInterval(),
    strict: choiceInput('strict', ['false', 'true']) === 'true',
    concurrency: countInput('concurrency'),
    log: choiceInput('log', ['live', 'grouped']),
  };
}
