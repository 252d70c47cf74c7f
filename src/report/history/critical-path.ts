import type { RunHistory } from './history.js';
import type { Visit } from './visit.js';

/** Of a run that has not ended, the visit that has been under way longest. */
function lastOf(history: RunHistory): Visit | undefined {
  const isUnderWay = (visit: Visit) => !visit.end && !visit.skip && history.latest.get(visit.label) === visit;
  return history.started().find(isUnderWay) ?? history.lastEnded;
}

/**
 * The visits that set the run's length, first to last. Each is the one whose end let the next start, so a quorum
 * follows the dependency that completed it, and a node that queued follows the one that gave up its slot.
 */
export function criticalPath(history: RunHistory): Visit[] {
  const path = new Set<Visit>();
  for (let visit = lastOf(history); visit && !path.has(visit); visit = visit.heldBy) path.add(visit);
  return [...path].reverse();
}
