import { findingsOf } from '../../check/check.js';
import { loadGraphFile } from '../../graph/load.js';
import { disarm } from '../../logs/commands.js';
import { review } from '../../report/review/review.js';
import { exitCodes } from '../output.js';

export function printReview(file: string): void {
  const loaded = loadGraphFile(file);
  const findings = findingsOf(loaded);
  const markdown = review(loaded, findings);
  process.stdout.write(process.env.GITHUB_ACTIONS ? disarm(markdown) : markdown);
  if (findings.some(({ severity }) => severity === 'error')) process.exitCode = exitCodes.unsuccessful;
}
