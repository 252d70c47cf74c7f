import type { Diagnostic } from '../../base/diagnostics.js';

/** The faults of the first stage that has any. Later stages would mostly repeat them in other words. */
export function firstFound(...stages: (() => Iterable<Diagnostic>)[]): Diagnostic[] {
  for (const stage of stages) {
    const faults = [...stage()];
    if (faults.length > 0) return faults;
  }
  return [];
}

/** Many moves can come from one line of the file, and one move can break a rule for several nested groups. */
export function oncePerPlace(faults: Iterable<Diagnostic>): Iterable<Diagnostic> {
  const byPlace = new Map<string, Diagnostic>();
  for (const fault of faults) {
    const key = fault.place.path.join('\0');
    if (!byPlace.has(key)) byPlace.set(key, fault);
  }
  return byPlace.values();
}
