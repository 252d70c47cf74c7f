import type { Writable } from 'node:stream';
import type { Redactor } from '../../secrets/redactor.js';

const LONGEST_EXCERPT = 200;

/** What an agent says in its node's log and in its failures. */
export class Transcript {
  /** The sensitive values of a `discreet` node are not known until it ends, so nothing of the model's is quoted. */
  constructor(
    private readonly lines: Writable,
    private readonly redactor: Redactor,
    private readonly discreet: boolean,
  ) {}

  say(line: string): void {
    this.lines.write(`${line}\n`);
  }

  /** On one line, so that it is no workflow command, and redacted before it is cut, since half a secret would show. */
  excerpt(text: string): string {
    const line = this.redactor
      .text(text)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .replaceAll('##[', '## [')
      .trim();
    return line.length > LONGEST_EXCERPT ? `${line.slice(0, LONGEST_EXCERPT)}…` : line;
  }

  /** An excerpt of what the model wrote. */
  quote(text: string): string {
    return this.discreet ? '(withheld, since it may show a sensitive field)' : this.excerpt(text);
  }
}
