import { type Fault, errorAt } from '../../graph/finding.js';
import type { Formula } from '../../graph/formula.js';
import type { Analysis } from '../analysis.js';

const statuses = ['succeeded', 'failed', 'rejected', 'expired', 'skipped', 'blocked', 'cancelled', 'pending'];
const statusFor = new Map(Object.entries({ success: 'succeeded', approved: 'succeeded', failure: 'failed' }));
const status = String.raw`(?<![\w.-])nodes(?:\.[\w-]+|\['[\w-]+'\])\.status(?![\w.-])`;
const comparedWord = String.raw`['"]([\w ]*)['"]`;
const statusComparison = new RegExp(
  String.raw`${status}\s*[!=]=\s*${comparedWord}|${comparedWord}\s*[!=]=\s*${status}`,
  'gi',
);

export function* checkGuards({ sites }: Analysis): Iterable<Fault> {
  for (const site of sites) {
    const { role, formula } = site;
    yield* unknownStatuses(formula);
    if ((role !== 'guard' && role !== 'route' && role !== 'exit') || !isAlwaysFalseText(formula)) continue;
    const guard = 'loop' in site ? `"exit_when" of "${site.loop.id}"` : `guard of "${site.node?.id}"`;
    const message = `the ${guard} is the text 'false', which counts as true`;
    yield errorAt({ path: formula.at }, 'string-guard', message, 'write false without quotes');
  }
}

function* unknownStatuses(formula: Formula): Iterable<Fault> {
  if (!formula.reads.some(({ keys }) => keys[1]?.toLowerCase() === 'status')) return;
  for (const [, after, before] of formula.text.matchAll(statusComparison)) {
    const word = after ?? before ?? '';
    if (statuses.includes(word.toLowerCase())) continue;
    const meant = statusFor.get(word.toLowerCase());
    const fix = meant ? `write '${meant}'` : `use one of ${statuses.join(', ')}`;
    yield errorAt(
      { path: formula.at, text: word },
      'unknown-status',
      `a node's status is never '${word}'`,
      fix,
    );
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
