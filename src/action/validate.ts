import fs from 'node:fs';
import { getMultilineInput, setOutput } from '@actions/core';
import { Refusal } from '../graph/refusal.js';
import { disarm } from '../logs/commands.js';
import { validationSummary } from '../report/summary/validation.js';
import { gravestFirst, validationAsText } from '../report/findings/validation.js';
import { validateAll } from '../session/validation.js';
import { revisionsSinceBase } from './base-commit.js';
import { choiceInput } from './settings.js';
import type { Step } from './step.js';

export function validate({ annotations, redactor, runId }: Step): void {
  const targets = getMultilineInput('graph').filter(Boolean);
  if (targets.length === 0) {
    throw new Refusal('To validate, the action needs "graph" under "with:": paths or globs, one a line.');
  }
  const validation = validateAll(targets, choiceInput('strict', ['false', 'true']) === 'true');
  const { findings, failed } = validation;

  console.log(disarm(redactor.text(validationAsText(validation, false))));
  annotations.findings(gravestFirst(findings));
  if (failed && findings.every(({ severity }) => severity !== 'error')) {
    annotations.add('error', 'The graphs have warnings, and "strict" is set.');
  }
  const summaryFile = process.env.GITHUB_STEP_SUMMARY;
  if (summaryFile) {
    const files = validation.checked.map(({ file }) => file);
    fs.writeFileSync(
      summaryFile,
      validationSummary(validation, redactor, revisionsSinceBase(targets, files)),
    );
  }

  const outputs = { outputs: '{}', approvals: '{}', waiting: '[]', 'run-id': runId, journal: '' };
  for (const [name, value] of Object.entries(outputs)) setOutput(name, value);
  setOutput('status', failed ? 'failed' : 'succeeded');
  process.exitCode = failed ? 1 : 0;
}
