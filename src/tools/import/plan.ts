// Decides what each step is in the graph.
import { statusFunctionsIn } from './expressions.js';
import { Names, slugOf } from './names.js';
import { conditionOf } from './settings.js';
import type { EarlierStep } from './status.js';
import type { WorkflowStep } from './workflow.js';

export interface PlannedStep extends EarlierStep {
  step: WorkflowStep;
  label: string;
  runs: boolean;
  condition: string;
  statusFunctions: string[];
  /** One of the last steps, which all ask for the job's status. They become `finally`. */
  isFinal: boolean;
}

export interface Plan {
  steps: PlannedStep[];
  /** A step before `finally` may run after a failure, so no failure may end the run until a last node does. */
  outlivesFailure: boolean;
  names: Names;
}

export function planOf(steps: WorkflowStep[]): Plan {
  const names = new Names();
  const ids = steps.map(({ id }) => id && names.claim(String(id).replace(/[^\w-]/g, '_')));
  const planned = steps.map((step, index) => ({
    step,
    node: ids[index] || names.claim(slugOf(String(step.name ?? '')).toLowerCase() || `step_${index + 1}`),
    label: `step ${index + 1}${(step.name ?? step.id) ? ` (${step.name ?? step.id})` : ''}`,
    runs: step.run !== undefined && step.run !== null,
    forgiven: /^(\$\{\{\s*true\s*\}\}|true)$/.test(String(step['continue-on-error'])),
    condition: conditionOf(step),
    statusFunctions: statusFunctionsIn(conditionOf(step)),
    isFinal: false,
  }));
  const running = planned.filter(({ runs }) => runs);
  // "finally" runs after a cancellation too, but does not inherit what earlier nodes exported.
  const exports = running.slice(0, -1).some(({ step }) => /GITHUB_(ENV|PATH)/.test(String(step.run)));
  const staysInOrder = (step: PlannedStep) =>
    needsSuccess(step) || (exports && !/^cancelled\(\)[^|]*$/i.test(step.condition));
  const mainCount = Math.max(running.findLastIndex(staysInOrder), 0) + 1;
  for (const step of running.slice(mainCount)) step.isFinal = true;
  return { steps: planned, outlivesFailure: !running.slice(1, mainCount).every(needsSuccess), names };
}

function needsSuccess({ statusFunctions, condition }: PlannedStep): boolean {
  return statusFunctions.length === 0 || /^success\(\)\s*(&&[^|]*)?$/i.test(condition);
}
