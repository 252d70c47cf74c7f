// Helps the rules of a Graph Spec to report each mistake once, and to word it.
import type { Diagnostic } from '../../base/diagnostics.js';
import { quotedList } from '../../base/text.js';
import type { Move } from '../../graph/control-flow.js';

/** Returns the diagnostics of the first stage that has any. Later stages would mostly repeat them in other words. */
export function firstFound(...stages: (() => Iterable<Diagnostic>)[]): Diagnostic[] {
  for (const stage of stages) {
    const diagnostics = [...stage()];
    if (diagnostics.length > 0) return diagnostics;
  }
  return [];
}

/** Many moves can come from one line of the file, and one move can break a rule for several nested groups. */
export function oncePerPlace(diagnostics: Iterable<Diagnostic>): Iterable<Diagnostic> {
  const byPlace = new Map<string, Diagnostic>();
  for (const diagnostic of diagnostics) {
    const key = diagnostic.place.path.join('\0');
    if (!byPlace.has(key)) byPlace.set(key, diagnostic);
  }
  return byPlace.values();
}

const MOST_NAMED = 8;

export function quoteNames(names: readonly string[]): string {
  return names.length > MOST_NAMED
    ? quotedList(names, MOST_NAMED)
    : names.map((name) => `"${name}"`).join(', ');
}

/** Quotes the key that declares a move other than an edge, such as `"on_failure"`. */
export function quoteKey({ at }: Move): string {
  return `"${at.at(-1)}"`;
}
