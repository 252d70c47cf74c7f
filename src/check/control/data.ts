// The rules about fields. They need sound groups, and report each field under one rule at most.
import type { Diagnostic } from '../../base/diagnostics.js';
import type { InvalidPaths } from '../damage.js';
import type { ControlAnalysis } from './analysis.js';
import { FieldFlow } from './field-flow.js';
import { lostInPause, mayBeWritten, secondWrites } from './lifetimes.js';
import { sharedFields } from './sharing.js';
import { unsetReads } from './unset-reads.js';

export function* checkData(analysis: ControlAnalysis, damage: InvalidPaths): Iterable<Diagnostic> {
  const flow = new FieldFlow(analysis);
  const written = mayBeWritten(flow);
  const unset = unsetReads(flow);
  const reported = new Set(unset.flatMap(({ fields }) => fields));
  yield* unset.map(({ fault }) => fault);
  yield* secondWrites(flow, written, reported);
  yield* sharedFields(analysis, reported);
  for (const { name, at } of analysis.graph.fields.values()) {
    if (damage.touches([...at, 'persist'])) reported.add(name);
  }
  yield* lostInPause(flow, written, reported);
}
