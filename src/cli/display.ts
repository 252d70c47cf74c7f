import type { RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import { LogPrinter } from '../logs/printer.js';
import type { Redactor } from '../secrets/redactor.js';
import { hasColour } from './output.js';
import type { Progress } from './progress.js';
import type { Screen } from './prompt.js';

export interface Display extends Screen {
  printer: LogPrinter;
  follow(event: RunEvent, record: RunRecord): void;
  close(): void;
}

/** Where a run is shown: stdout, unless that is kept for JSON. */
export async function openDisplay(
  { json, log }: { json?: boolean; log: 'live' | 'grouped' },
  redactor: Redactor,
): Promise<Display> {
  const stream = json ? process.stderr : process.stdout;
  const inActions = process.env.GITHUB_ACTIONS === 'true';
  const isLive = stream.isTTY && !inActions && process.env.TERM !== 'dumb';
  const progress: Progress | undefined = isLive
    ? new (await import('./progress.js')).Progress(stream)
    : undefined;
  const output = progress?.output ?? stream;
  const printer = new LogPrinter({ output, mode: log, inActions, colour: hasColour(stream), redactor });
  return {
    printer,
    // The log may be going to a file, and a person must see what they are asked about.
    note: (text) => (stream.isTTY ? printer.note(text) : console.error(redactor.text(text))),
    showQuestion: (question) =>
      progress ? progress.showQuestion(question) : void process.stderr.write(question ?? ''),
    follow: (event, record) => progress?.follow(event, record),
    close: () => progress?.close(),
  };
}
