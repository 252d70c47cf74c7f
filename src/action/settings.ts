// The step's `with:`, which action.yml hands over as INPUT_* variables.
import { unescape } from 'node:querystring';
import { getInput, getMultilineInput } from '@actions/core';
import { UserError } from '../base/errors.js';
import { type Json, isObject } from '../base/json.js';
import { parseDelay, parseDuration } from '../graph/duration.js';
import type { Milliseconds } from '../graph/model.js';

export interface RunSettings {
  graph: string;
  /** As typed. Reading it takes the graph's declarations. */
  inputs: string;
  name?: string;
  /** The job's matrix values, or null. */
  matrix: Json;
  /** `legs` is absent for a matrix whose size the runner does not give, as act does not. */
  strategy: { failFast: boolean; legs?: number };
  /** Whether the job is in a reusable workflow. Absent if the runner does not say, as on Enterprise Server. */
  isCalled?: boolean;
  pollInterval: Milliseconds;
  /** Absent when the key is empty, as it is on a pull request from a fork. */
  checkpoints?: { key: string; remote?: string };
  suspendAfter: Milliseconds;
  /** `job.check_run_id`. */
  jobId?: number;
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
  throw new UserError(`The action's "${name}" must be ${choices.join(' or ')}, not "${given}".`);
}

export const strictInput = (): boolean => choiceInput('strict', ['false', 'true']) === 'true';

export function targetsInput(command: 'validate' | 'test'): string[] {
  const targets = getMultilineInput('graph').filter(Boolean);
  if (targets.length > 0) return targets;
  throw new UserError(`To ${command}, the action needs "graph" under "with:": paths or globs, one a line.`);
}

/** The password or token in a remote's URL, as typed and as meant. */
export function credentialsIn(remote: string): string[] {
  const [, user = '', password] = /^https?:\/\/([^:/]*)(?::(.*))?@/i.exec(remote) ?? [];
  const secret = password || user;
  return [secret, unescape(secret)];
}

function countInput(name: string): number | undefined {
  const given = getInput(name);
  if (!given) return undefined;
  if (/^\d{1,15}$/.test(given) && Number(given) > 0) return Number(given);
  throw new UserError(`The action's "${name}" must be a whole number, 1 or more, not "${given}".`);
}

function pollInterval(): Milliseconds {
  const given = getInput('poll_interval') || '5s';
  const interval = parseDuration(given);
  if (interval && interval <= 3_600_000) return interval;
  throw new UserError(
    `The action's "poll-interval" must be a duration such as 5s, at most 1h, not "${given}".`,
  );
}

function suspendAfter(): Milliseconds {
  const given = getInput('suspend_after') || '30s';
  const time = given === '0' ? 0 : parseDelay(given);
  if (time !== undefined) return time;
  throw new UserError(`The action's "suspend-after" must be a duration such as 30s, not "${given}".`);
}

function nameInput(): string | undefined {
  const given = getInput('name');
  if (/^\S{0,200}$/.test(given)) return given || undefined;
  throw new UserError(
    `The action's "name" is typed in commands, so it must be one word of at most 200 characters, not "${given}".`,
  );
}

function jsonInput(name: string): Json {
  try {
    return JSON.parse(getInput(name) || 'null') as Json;
  } catch {
    throw new UserError(`The action's "${name}" must be JSON. Leave it unset.`);
  }
}

function strategyInput(matrix: Json): RunSettings['strategy'] {
  const given = jsonInput('strategy');
  const { 'fail-fast': failFast, 'job-total': total } = isObject(given) ? given : {};
  const hasMatrix = isObject(matrix) && Object.keys(matrix).length > 0;
  return { failFast: failFast === true, legs: Number(total) || (hasMatrix ? undefined : 1) };
}

function isCalled(): boolean | undefined {
  const [ofJob, ofRun] = [getInput('job_workflow'), process.env.GITHUB_WORKFLOW_REF];
  return ofJob && ofRun ? ofJob !== ofRun : undefined;
}

export function runSettings(): RunSettings {
  const graph = getInput('graph');
  if (!graph) throw new UserError('The action needs "graph", the path of a graph file, under "with:".');
  const key = getInput('checkpoint_key');
  const matrix = jsonInput('matrix');
  return {
    graph,
    inputs: getInput('inputs', { trimWhitespace: false }),
    name: nameInput(),
    matrix,
    strategy: strategyInput(matrix),
    isCalled: isCalled(),
    pollInterval: pollInterval(),
    checkpoints: key ? { key, remote: getInput('checkpoint_remote') || undefined } : undefined,
    suspendAfter: suspendAfter(),
    jobId: Number(getInput('job_id')) || undefined,
    strict: strictInput(),
    concurrency: countInput('concurrency'),
    log: choiceInput('log', ['live', 'grouped']),
  };
}
