// Reads one job of a GitHub workflow.
import * as z from 'zod/mini';
import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import { UserError } from '../../base/errors.js';
import { type Json, isObject } from '../../base/json.js';
import { parseFile } from '../../graph/parse/file.js';
import { subject } from '../../graph/shape/mismatch.js';
import type { Source } from '../../graph/source.js';
import { asGitHubReads } from './scalars.js';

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

export type WorkflowStep = z.output<typeof stepShape>;
export type Job = z.output<typeof jobShape>;
export type Workflow = z.output<typeof workflowShape>;

export function valueAt(root: unknown, ...keys: string[]): Json | undefined {
  return keys.reduce<Json | undefined>((value, key) => {
    if (!isObject(value)) return undefined;
    return Object.entries(value).find(([name]) => name.toLowerCase() === key.toLowerCase())?.[1];
  }, root as Json);
}

/** `notes` name the values that GitHub does not take as they are written. */
export function readJob(file: string, id: string): { workflow: Workflow; job: Job; notes: string[] } {
  const { source, tree, faults } = parseFile(file);
  if (!tree || faults.length > 0) throw unusable(source, faults);
  const notes: string[] = [];
  const document = asGitHubReads(tree, (at, { start, end }, text) => {
    const written = source.text.slice(start, end);
    const isOfOtherJob = at[0] === 'jobs' && String(at[1]).toLowerCase() !== id.toLowerCase();
    if (written === text || isOfOtherJob) return;
    notes.push(
      `${subject(at)}: GitHub reads ${written} as ${text}, and so does the graph; quote it to keep it`,
    );
  });
  if (!isObject(valueAt(document, 'jobs')))
    throw new UserError(`${file} is not a workflow: it has no "jobs"`);
  const workflow = shaped(workflowShape, document, source, []);
  const ids = Object.keys(workflow.jobs);
  const key = ids.find((one) => one.toLowerCase() === id.toLowerCase());
  if (key === undefined)
    throw new UserError(`${file} has no job "${id}"; its jobs are ${ids.join(', ') || 'none'}`);
  const called = valueAt(workflow.jobs[key], 'uses');
  if (typeof called === 'string') {
    throw new UserError(
      `job "${id}" of ${file} calls the reusable workflow ${called}; import a job of that one`,
    );
  }
  return { workflow, job: shaped(jobShape, workflow.jobs[key], source, ['jobs', key]), notes };
}

function unusable(source: Source, faults: readonly Diagnostic[]): UserError {
  const findings = faults.map((fault) => source.locate(fault));
  return new UserError(`${source.file} cannot be read as a workflow`, findings);
}

function shaped<T>(shape: z.ZodMiniType<T>, value: unknown, source: Source, at: Path): T {
  const result = shape.safeParse(value);
  if (result.success) return result.data;
  const path = [...at, ...((result.error.issues[0]?.path ?? []) as Path)];
  throw unusable(source, [
    errorAt({ path }, 'wrong-type', `${subject(path)} is missing or has the wrong type`),
  ]);
}
