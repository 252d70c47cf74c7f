// Reads one job of a GitHub workflow.
import { parse } from 'yaml';
import * as z from 'zod/mini';
import { type Json, isObject } from '../../graph/json.js';
import { parseFile } from '../../graph/load.js';
import { Refusal, messageOf } from '../../graph/refusal.js';

const scalar = z.nullish(z.union([z.string(), z.number(), z.boolean()]));
const variables = z.nullish(z.union([z.string(), z.record(z.string(), scalar)]));
const runSettings = { shell: z.nullish(z.string()), 'working-directory': scalar };
const defaults = z.nullish(z.object({ run: z.nullish(z.object(runSettings)) }));

export const stepShape = z.looseObject({
  id: scalar,
  name: scalar,
  if: scalar,
  run: scalar,
  uses: scalar,
  env: variables,
  'continue-on-error': scalar,
  'timeout-minutes': scalar,
  ...runSettings,
});

export const jobShape = z.looseObject({
  name: scalar,
  env: variables,
  defaults,
  outputs: z.nullish(z.record(z.string(), scalar)),
  steps: z.array(stepShape),
  'timeout-minutes': scalar,
});

export const workflowShape = z.looseObject({
  name: scalar,
  env: variables,
  defaults,
  jobs: z.record(z.string(), z.unknown()),
});

export type Step = z.output<typeof stepShape>;
export type Job = z.output<typeof jobShape>;
export type Workflow = z.output<typeof workflowShape>;

export function valueAt(root: unknown, ...keys: string[]): Json | undefined {
  return keys.reduce<Json | undefined>((value, key) => {
    if (!isObject(value)) return undefined;
    return Object.entries(value).find(([name]) => name.toLowerCase() === key.toLowerCase())?.[1];
  }, root as Json);
}

export function readJob(file: string, id: string): { workflow: Workflow; job: Job } {
  const document = documentIn(file);
  if (!isObject(valueAt(document, 'jobs'))) throw new Refusal(`${file} is not a workflow: it has no "jobs"`);
  const workflow = shaped(workflowShape, document, file, []);
  const job = valueAt(workflow.jobs, id);
  if (job === undefined) {
    throw new Refusal(
      `${file} has no job "${id}"; its jobs are ${Object.keys(workflow.jobs).join(', ') || 'none'}`,
    );
  }
  const called = valueAt(job, 'uses');
  if (typeof called === 'string') {
    throw new Refusal(
      `job "${id}" of ${file} calls the reusable workflow ${called}; import a job of that one`,
    );
  }
  return { workflow, job: shaped(jobShape, job, file, ['jobs', id]) };
}

function documentIn(file: string): unknown {
  const { source, faults } = parseFile(file);
  if (faults.length > 0) {
    throw new Refusal(
      `${file} cannot be read as a workflow`,
      faults.map((fault) => source.locate(fault)),
    );
  }
  try {
    return parse(source.text, { merge: true, logLevel: 'error' });
  } catch (error) {
    throw new Refusal(`${file} cannot be read as a workflow: ${messageOf(error)}`);
  }
}

function shaped<T>(shape: z.ZodMiniType<T>, value: unknown, file: string, at: string[]): T {
  const result = shape.safeParse(value);
  if (result.success) return result.data;
  const path = [...at, ...(result.error.issues[0]?.path ?? [])].join('.');
  throw new Refusal(`${file} is not a valid workflow: ${path} is missing or has the wrong type`);
}
