// The rules about fields. They need sound groups, and report each field under one rule at most.
import type { Fault } from '../../graph/finding.js';
import type { ControlAnalysis } from './analysis.js';
import { unsetReads } from './availability.js';
import { FieldFlow } from './field-flow.js';
import { lostInPause, mayBeWritten, secondWrites } from './lifetimes.js';
import { sharedFields } from './sharing.js';

export function* checkData(analysis: ControlAnalysis): Iterable<Fault> {
  const flow = new FieldFlow(analysis);
  const written = mayBeWritten(flow);
  const unset = unsetReads(flow);
  const reported = new Set(unset.map(({ field }) => field));
  yield* unset.map(({ fault }) => fault);
  yield* secondWrites(flow, written, reported);
  yield* sharedFields(analysis, reported);
  yield* lostInPause(flow, written, reported);
}
