/** Keys and indexes from the root of a graph file to one value. Lines are worked out only for what is reported. */
export type Path = readonly (string | number)[];

export interface Place {
  path: Path;
  /** Point at the path's last key rather than at its value. */
  key?: boolean;
  /** Point at the first occurrence of this text within the value, if it stands there as written. */
  text?: string;
  /** How many earlier occurrences of `text` to skip. */
  occurrence?: number;
  /** The key that the author probably meant, when the path's last key is unknown. */
  intendedKey?: string;
}

export type Severity = 'error' | 'warning' | 'note';

/** What a loader or a rule found, before it is given a line. */
export interface Diagnostic {
  rule: string;
  severity: Severity;
  message: string;
  place: Place;
  /** What to do about it. May span lines. */
  fix?: string;
  /** Other places that are part of the problem, such as each hop of a cycle. */
  related?: { place: Place; message: string }[];
}

export interface Location {
  /** Lines and columns count from 1. */
  line: number;
  column: number;
  /** How many characters of `sourceLine` to underline. */
  length: number;
  sourceLine: string;
  /** Where the underline starts in `sourceLine`, when the start of a long line was cut off. */
  sourceColumn?: number;
}

export interface Finding extends Location, Omit<Diagnostic, 'place' | 'related'> {
  file: string;
  related?: (Location & { message: string })[];
}

export function errorAt(place: Place, rule: string, message: string, fix?: string): Diagnostic {
  return { rule, severity: 'error', message, place, ...(fix && { fix }) };
}

export function warningAt(place: Place, rule: string, message: string, fix?: string): Diagnostic {
  return { ...errorAt(place, rule, message, fix), severity: 'warning' };
}

/** Whether there is an error among the findings or, with `strict`, a warning. */
export function failsCheck(findings: readonly Finding[], strict = false): boolean {
  return findings.some(({ severity }) => severity === 'error' || (strict && severity === 'warning'));
}
