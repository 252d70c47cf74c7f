// Spans of time, and how long they last together.
import prettyMs from 'pretty-ms';

export interface Period {
  from: number;
  to: number;
}

/** A `wait` is for a person. */
export interface Stretch extends Period {
  kind: 'work' | 'wait';
}

/** In order, with those that overlap made one. */
export function merged(periods: readonly Period[]): Period[] {
  const result: Period[] = [];
  for (const { from, to } of periods.toSorted((a, b) => a.from - b.from)) {
    const last = result.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else result.push({ from, to });
  }
  return result;
}

export function lengthOf(periods: readonly Period[]): number {
  return merged(periods).reduce((sum, { from, to }) => sum + to - from, 0);
}

/** Time counts as waiting only while there is no work. */
export function timesOf(stretches: readonly Stretch[]): { working: number; waiting: number } {
  const working = lengthOf(stretches.filter(({ kind }) => kind === 'work'));
  return { working, waiting: lengthOf(stretches) - working };
}

export function duration(milliseconds: number): string {
  return prettyMs(Math.round(milliseconds), {
    unitCount: 2,
    secondsDecimalDigits: milliseconds < 60_000 ? 1 : 0,
  });
}
