// Findings, and the result of validating several files, as text and as JSON. The command line and the action share these.
import picocolors from 'picocolors';
import type { Finding, Location, Severity } from '../base/diagnostics.js';
import type { JsonObject } from '../base/json.js';
import { counted } from '../base/text.js';
import type { Graph } from '../graph/model.js';

type Palette = ReturnType<typeof picocolors.createColors>;
type Paint = (text: string) => string;

const RELATED_SHOWN = 30;
const hues = { error: 'red', warning: 'yellow', note: 'cyan' } as const;

/** The text does not end with a line break. */
export function findingsAsText(findings: readonly Finding[], colour: boolean): string {
  const palette = picocolors.createColors(colour);
  return findings.map((finding) => findingLines(finding, palette).join('\n')).join('\n\n');
}

export function findingsAsJson(findings: readonly Finding[]): JsonObject {
  return {
    findings: findings.map(({ file, line, column, rule, severity, message, fix, related }) => ({
      file,
      line,
      column,
      rule,
      severity,
      message,
      ...(fix !== undefined && { fix }),
      ...(related && { related: related.map(({ line, column, message }) => ({ line, column, message })) }),
    })),
  };
}

function findingLines(finding: Finding, palette: Palette): string[] {
  const { file, line, column, severity, rule, message, fix, related = [] } = finding;
  const paint = palette[hues[severity]];
  const shown = related.slice(0, RELATED_SHOWN);
  const width = String(Math.max(line, ...shown.map((other) => other.line))).length;
  const gutter = (label: number | '') => palette.dim(`  ${String(label).padStart(width)} |`);
  const excerpt = (at: Location, mark: string, hue: Paint, note = '') => {
    const { indent, marks } = underline(at, mark);
    const [first, ...rest] = note.split('\n').map(printable);
    return [
      `${gutter(at.line)} ${printable(at.sourceLine)}`.trimEnd(),
      `${gutter('')} ${indent}${hue(`${marks} ${first}`.trimEnd())}`,
      ...rest.map((more) => `${gutter('')} ${indent}${hue(more)}`),
    ];
  };
  const hidden = related.length - shown.length;
  return [
    `${palette.bold(`${printable(file)}:${line}:${column}`)} ${paint(`${severity} ${rule}:`)} ${printable(message)}`,
    ...excerpt(finding, '^', paint, fix),
    ...shown.flatMap((other, index) => {
      const above = shown[index - 1] ?? finding;
      const sameLine = above.line === other.line && above.sourceLine === other.sourceLine;
      return excerpt(other, '-', palette.cyan, other.message).slice(sameLine ? 1 : 0);
    }),
    ...(hidden > 0 ? [`${gutter('')} and ${hidden} more`] : []),
  ];
}

function underline({ sourceLine, column, sourceColumn = column, length }: Location, mark: string) {
  const start = sourceColumn - 1;
  const characters = (from: number, to: number) => [...sourceLine.slice(from, to)].length;
  return {
    indent: ' '.repeat(characters(0, start)),
    marks: mark.repeat(Math.max(1, characters(start, start + length))),
  };
}

/** Replaces each control character with exactly one visible character, so that an underline stays in place. */
export function printable(text: string): string {
  return text.replace(/[\t\n]/g, ' ').replace(/[\p{Cc}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, '\uFFFD');
}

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

export function sortBySeverity(findings: readonly Finding[]): Finding[] {
  return severities.flatMap((kind) => findings.filter(({ severity }) => severity === kind));
}

export function validationTally({ checked, findings }: Validation): string {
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
  const closing = [...passedOverNotes(validation), validationTally(validation)].join('\n');
  return [findingsAsText(validation.findings, colour), closing].filter(Boolean).join('\n\n');
}
