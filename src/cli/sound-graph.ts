import { UserError } from '../base/errors.js';
import { findingsOf } from '../check/check.js';
import { loadGraphFile } from '../graph/load.js';
import type { Graph } from '../graph/model.js';
import { printFindings } from './output.js';

/** For a command that runs nothing, and so accepts a design. `consequence` ends the refusal of a faulty graph. */
export function soundGraph(file: string, consequence: string, strict = false): Graph {
  const loaded = loadGraphFile(file);
  const findings = findingsOf(loaded);
  const stops = findings.some(({ severity }) => severity === 'error' || (strict && severity === 'warning'));
  if (stops || !loaded.graph) throw new UserError(`${file} has faults, so ${consequence}`, findings);
  printFindings(findings);
  return loaded.graph;
}
