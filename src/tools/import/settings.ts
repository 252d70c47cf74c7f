// The keys that a workflow, a job and a step have in common.
import { splitTemplate } from '../../graph/expression/template.js';
import { variableName } from '../../graph/shape/values.js';
import { asExpression } from './expressions.js';
import type { WorkflowStep } from './workflow.js';

type Note = (text: string) => void;

export function variablesOf(env: WorkflowStep['env'], note: Note): [string, string][] {
  if (typeof env === 'string') {
    note(`env: ${env} is not carried over, since a graph names each variable`);
    return [];
  }
  return Object.entries(env ?? {}).flatMap(([name, value]): [string, string][] => {
    if (variableName.safeParse(name).success) return [[name, String(value ?? '')]];
    note(`the variable "${name}" is not carried over, since a graph does not allow its name`);
    return [];
  });
}

export function timeoutOf(minutes: WorkflowStep['timeout-minutes'], note: Note): { timeout?: string } {
  if (minutes === undefined || minutes === null) return {};
  const milliseconds = Math.round(Number(minutes) * 60_000);
  if (Number.isSafeInteger(milliseconds) && milliseconds > 0) {
    return { timeout: milliseconds % 60_000 === 0 ? `${milliseconds / 60_000}m` : `${milliseconds}ms` };
  }
  note(`timeout-minutes: ${minutes} is not carried over, since a timeout is a fixed duration`);
  return {};
}

/** A step's `if`, without braces. Text around them makes it a string, as it does on GitHub. */
export function conditionOf(step: WorkflowStep): string {
  const text = String(step.if ?? '').trim();
  const [first, second] = splitTemplate(text);
  if (second !== undefined) return asExpression(text);
  return typeof first === 'object' ? first.source.trim() : text;
}

export function otherKeys(given: object, { shape }: { shape: object }): string[] {
  return Object.keys(given).filter((key) => !Object.hasOwn(shape, key));
}
