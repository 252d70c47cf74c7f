// Users' text in a line of a terminal.
import type { Json } from '../../base/json.js';
import type { GuardTrace } from '../../engine/events.js';
import type { Redactor } from '../../secrets/redactor.js';
import { clipped, redactedText } from '../markdown.js';

const mostValues = 10;
const mostLogLines = 8;

export class Wording {
  constructor(private readonly redactor: Redactor) {}

  /** Redacted before it is folded or cut, either of which could hide a secret from the redactor. */
  line(text: string, length = 300): string {
    const folded = redactedText(text, this.redactor).replace(/\s+/g, ' ').trim();
    return clipped(this.redactor.text(folded), length);
  }

  value(name: string, value: Json): string {
    return `${this.line(name)} = ${this.line(JSON.stringify(this.redactor.member(name, value)), 200)}`;
  }

  /** The guard after `lead`, and under it what the guard read. */
  guard(lead: string, { guard, values }: Partial<GuardTrace>): string[] {
    const reads = Object.entries(values ?? {});
    return [
      `${lead}: ${this.line(guard ?? '')}`,
      ...reads.slice(0, mostValues).map(([name, value]) => `  ${this.value(name, value)}`),
      ...(reads.length > mostValues ? [`  and ${reads.length - mostValues} more`] : []),
    ];
  }

  lastLines(log = ''): string[] {
    const text = redactedText(log, this.redactor).trimEnd();
    return (text ? text.split('\n') : []).slice(-mostLogLines).map((line) => `| ${clipped(line, 200)}`);
  }
}
