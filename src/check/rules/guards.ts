import type { Fault } from '../../graph/finding.js';
import type { Formula } from '../../graph/formula.js';
import { errorAt } from '../../graph/shape/read.js';
import type { Analysis } from '../analysis.js';

export function* checkGuards({ sites }: Analysis): Iterable<Fault> {
  for (const { role, node, formula } of sites) {
    if (role !== 'guard' || !isAlwaysFalseText(formula)) continue;
    const message = `the guard of "${node.id}" is the text 'false', which counts as true`;
    yield errorAt({ path: formula.at }, 'string-guard', message, 'write false without quotes');
  }
}

function isAlwaysFalseText(guard: Formula): boolean {
  if (guard.reads.length > 0) return false;
  try {
    const value = guard.evaluate(() => undefined);
    return typeof value === 'string' && value.trim().toLowerCase() === 'false';
  } catch {
    // A guard that throws is reported by the run that asks it.
    return false;
  }
}
