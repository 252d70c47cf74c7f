import { findingsOf } from '../../check/check.js';
import { loadGraphFile } from '../../graph/load.js';
import { review } from '../../tools/review/review.js';
import { exitCodes, printText } from '../output.js';

export function printReview(file: string): void {
  const loaded = loadGraphFile(file);
  const findings = findingsOf(loaded);
  printText(review(loaded, findings));
  if (findings.some(({ severity }) => severity === 'error')) process.exitCode = exitCodes.unsuccessful;
}
