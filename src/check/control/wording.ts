import type { Move } from '../../graph/control/moves.js';
import type { Fault, Place } from '../../graph/finding.js';

const MOST_NAMED = 8;

export function quoted(names: readonly string[]): string {
  const shown = names.slice(0, MOST_NAMED).map((name) => `"${name}"`);
  return shown.join(', ') + (names.length > shown.length ? ` and ${names.length - shown.length} more` : '');
}

/** The key that declares an implicit move, such as `"on_failure"`. */
export function keyOf({ at }: Move): string {
  return `"${at.at(-1)}"`;
}

export function warningAt(place: Place, rule: string, message: string, fix: string): Fault {
  return { rule, severity: 'warning', message, place, fix };
}
