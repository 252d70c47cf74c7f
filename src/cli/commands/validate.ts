import { findingsAsJson, passedOverNotes, validationAsText, validationTally } from '../../report/findings.js';
import { findingsAsCommands, findingsAsSarif } from '../../report/github-findings.js';
import { validateAll } from '../../session/graph-files.js';
import { checkScenarioFile } from '../../tools/scenarios/scenario-file.js';
import { exitCodes, hasColour, printAside, printJson, printText } from '../output.js';
import type { ValidateOptions } from '../program.js';

export function validate(paths: string[], { strict = false, format }: ValidateOptions): void {
  const validation = validateAll(paths, strict, checkScenarioFile);
  const { findings } = validation;
  const root = process.env.GITHUB_WORKSPACE || process.cwd();
  if (format === 'text') {
    printText(validationAsText(validation, hasColour(process.stdout)));
  } else {
    for (const note of passedOverNotes(validation)) printAside(note);
    if (format === 'github')
      console.log([...findingsAsCommands(findings, root), validationTally(validation)].join('\n'));
    else printJson(format === 'json' ? findingsAsJson(findings) : findingsAsSarif(findings, root));
  }
  process.exitCode = validation.failed ? exitCodes.unsuccessful : exitCodes.succeeded;
}
