import { gravestFirst, validationAsText } from '../report/findings/validation.js';
import { validationSummary } from '../report/summary/validation.js';
import { validateAll } from '../session/validation.js';
import { checkScenarioFile } from '../tools/scenarios/files.js';
import { revisionsSinceBase } from './base-commit.js';
import { strictInput, targetsInput } from './settings.js';
import type { ActionStep } from './step.js';

export function validate(step: ActionStep): void {
  const targets = targetsInput('validate');
  const validation = validateAll(targets, strictInput(), checkScenarioFile);
  const { findings, failed } = validation;

  step.print(validationAsText(validation, false));
  step.annotations.findings(gravestFirst(findings));
  if (failed && findings.every(({ severity }) => severity !== 'error')) {
    step.annotations.add('error', 'The graphs have warnings, and "strict" is set.');
  }
  const files = validation.checked.flatMap(({ file, holdsScenarios }) => (holdsScenarios ? [] : file));
  const summary = validationSummary(validation, step.redactor, revisionsSinceBase(targets, files));
  step.reported({ failed, summary });
}
