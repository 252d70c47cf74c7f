import type { Move } from '../../graph/control/moves.js';

const MOST_NAMED = 8;

export function quoted(names: readonly string[]): string {
  const shown = names.slice(0, MOST_NAMED).map((name) => `"${name}"`);
  return shown.join(', ') + (names.length > shown.length ? ` and ${names.length - shown.length} more` : '');
}

/** The key that declares an implicit move, such as `"on_failure"`. */
export function keyOf({ at }: Move): string {
  return `"${at.at(-1)}"`;
}
