import { UserError } from '../../base/errors.js';
import { findingsOf } from '../../check/check.js';
import { loadGraphFile } from '../../graph/load.js';
import { printable } from '../../report/findings/findings.js';
import { type Version, changesBetween, isComparable, tallyOfChanges } from '../../tools/diff/diff.js';
import { printText } from '../output.js';

function versionIn(file: string): Version {
  const loaded = loadGraphFile(file);
  if (!isComparable(loaded)) throw new UserError(`${file} cannot be read as a graph`, findingsOf(loaded));
  return loaded;
}

export function printDiff(old: string, now: string): void {
  const changes = changesBetween(versionIn(old), versionIn(now));
  const lines = changes.map(({ direction, subject, text }) =>
    printable(`${direction.padEnd(9)} ${subject}: ${text}`.replaceAll('\n', ' ')),
  );
  printText([lines.join('\n'), tallyOfChanges(changes)].filter(Boolean).join('\n\n'));
}
