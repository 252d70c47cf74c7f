// The model tokens that a run has spent, in all its attempts and passes.
import type { Usage } from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';
import type { Redactor } from '../secrets/redactor.js';
import { textRow } from './summary/cells.js';
import { tableHead } from './markdown.js';
import type { Section } from './summary/page.js';

function spenders({ nodes }: RunRecord): [string, Usage][] {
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

export function usageSection(record: RunRecord, redactor: Redactor): Section {
  const rows = spenders(record);
  const total = totalUsage(record);
  if (total && rows.length > 1) rows.push(['All nodes', total]);
  return {
    title: 'Model tokens',
    importance: 3,
    tableHead: tableHead(['Node', 'Input', 'Output']),
    parts: rows.map(([id, usage]) =>
      textRow([id, `${usage.input_tokens}`, `${usage.output_tokens}`], redactor),
    ),
  };
}
