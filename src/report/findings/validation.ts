// The result of checking some files, and the words for it that the command line and the action share.
import type { Finding, Severity } from '../../base/diagnostics.js';
import { counted } from '../../base/text.js';
import type { Graph } from '../../graph/model.js';
import { findingsAsText, printable } from './findings.js';

export interface CheckedFile {
  file: string;
  graph?: Graph;
  holdsScenarios?: boolean;
  findings: readonly Finding[];
}

export interface PassedOver {
  file: string;
  /** Completes "which is ...". */
  kind: string;
}

export interface Validation {
  checked: readonly CheckedFile[];
  passedOver: readonly PassedOver[];
  findings: readonly Finding[];
  failed: boolean;
}

const severities: readonly Severity[] = ['error', 'warning', 'note'];

export function gravestFirst(findings: readonly Finding[]): Finding[] {
  return severities.flatMap((kind) => findings.filter(({ severity }) => severity === kind));
}

export function tallyOf({ checked, findings }: Validation): string {
  const counts = severities.flatMap((kind) => {
    const { length } = findings.filter(({ severity }) => severity === kind);
    return length > 0 ? counted(length, kind) : [];
  });
  return `Checked ${counted(checked.length, 'file')}: ${counts.join(', ') || 'no findings'}.`;
}

export function passedOverNotes({ passedOver }: Validation): string[] {
  return passedOver.map(({ file, kind }) => `Passed over ${printable(file)}, which is ${kind}.`);
}

export function validationAsText(validation: Validation, colour: boolean): string {
  const closing = [...passedOverNotes(validation), tallyOf(validation)].join('\n');
  return [findingsAsText(validation.findings, colour), closing].filter(Boolean).join('\n\n');
}
