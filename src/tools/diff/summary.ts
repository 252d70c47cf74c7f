// The part of the job summary that says what a pull request does to its graphs.
import type { LoadedGraph } from '../../graph/load.js';
import { gatesOf } from '../../graph/model.js';
import { someOf } from '../../report/markdown.js';
import type { Part } from '../../report/summary/page.js';
import { table, text } from '../review/tables.js';
import type { Change } from './change.js';
import { changesBetween, changesInNew, isComparable, tallyOfChanges } from './diff.js';

/** `old` is absent for a new file, and `now` for a deleted one. */
export interface Revision {
  file: string;
  old?: LoadedGraph;
  now?: LoadedGraph;
}

/** The files that differ from the base commit, or why they are not known, in Markdown. */
export type Revisions = readonly Revision[] | string;
type Redact = (text: string) => string;

const marks = { loosens: '⚠️\u00a0loosens', changes: 'changes', tightens: 'tightens' };

function meaningOf({ old, now }: Revision, redact: Redact): { lead: string; changes?: Change[] } {
  if (!now) {
    const gates = old?.graph ? [...gatesOf(old.graph).keys()] : [];
    return { lead: gates.length > 0 ? `Deleted, and with it the gates ${someOf(gates, 10)}.` : 'Deleted.' };
  }
  if (!isComparable(now)) return { lead: 'It cannot be compared until its errors are fixed.' };
  if (old && isComparable(old)) {
    const changes = changesBetween(old, now, redact);
    return { lead: tallyOfChanges(changes), changes };
  }
  const lead = old ? 'The base version cannot be read as a graph, so it counts as new.' : 'A new graph.';
  return { lead, changes: changesInNew(now, redact) };
}

export function changeParts(revisions: Revisions, redact: Redact): Part[] {
  if (typeof revisions === 'string') return [{ name: 'changes', markdown: revisions }];
  if (revisions.length === 0)
    return [{ name: 'changes', markdown: 'No graph file differs from the base commit.' }];
  return revisions.map((revision) => {
    const { lead, changes = [] } = meaningOf(revision, redact);
    const rows = changes.map((one) => [marks[one.direction], redact(one.subject), redact(one.text)]);
    const name = redact(revision.file);
    const heading = `**${text(name)}**: ${text(redact(lead))}`;
    return {
      name,
      markdown: rows.length > 0 ? `${heading}\n\n${table(['Direction', 'What', 'Change'], rows)}` : heading,
    };
  });
}
