// The model tokens that a run has spent, in all its attempts and passes.
import type { Usage } from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';

export function spenders({ nodes }: RunRecord): [string, Usage][] {
  return [...nodes].flatMap(([id, { usage }]): [string, Usage][] => (usage ? [[id, usage]] : []));
}

/** Undefined if no model was called. */
export function totalUsage(record: RunRecord): Usage | undefined {
  const all = spenders(record);
  const sum = (key: keyof Usage) => all.reduce((total, [, usage]) => total + usage[key], 0);
  return all.length > 0
    ? { input_tokens: sum('input_tokens'), output_tokens: sum('output_tokens') }
    : undefined;
}
