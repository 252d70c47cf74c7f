import picocolors from 'picocolors';
import { messageOf } from '../base/errors.js';
import type { Redactor } from '../secrets/redactor.js';
import { disarm, disarmBrackets, isAnnotation } from './commands.js';
import { LineStream } from './line-stream.js';
import { NodeLog, type Sink } from './node-log.js';
import { Outlet } from './outlet.js';
import { Spool } from './spool.js';

export { disarm };

export interface LogOptions {
  output: NodeJS.WritableStream;
  mode: 'live' | 'grouped';
  inActions: boolean;
  colour: boolean;
  redactor: Redactor;
}

const LABEL_COLOURS = ['cyan', 'magenta', 'blue', 'yellow', 'green'] as const;

/** Prints the nodes' logs and our own lines to one output. */
export class LogPrinter {
  private readonly outlet: Outlet;
  private readonly colours;
  private opened = 0;

  constructor(private readonly options: LogOptions) {
    this.outlet = new Outlet(options.output);
    this.colours = picocolors.createColors(options.colour);
  }

  /** Prints one of our own lines. */
  note(text: string): void {
    this.outlet.write(terminated(disarm(this.options.redactor.text(text))));
  }

  /** A log that is `held` is grouped in either mode, for a node whose secrets are known only when it ends. */
  open(label: string, held = false): NodeLog {
    const { mode, redactor } = this.options;
    const name = disarmBrackets(redactor.text(label).replace(/[\r\n]+/g, ' '));
    const paint = this.colours[LABEL_COLOURS[this.opened++ % LABEL_COLOURS.length] ?? 'cyan'];
    const live = this.liveSink(`${paint(`[${name}]`)} `);
    return new NodeLog(mode === 'live' && !held ? live : this.groupedSink(name, live), this.outlet, redactor);
  }

  /** A log whose redacted lines go to `write` instead of being printed. */
  capture(write: (lines: string) => void): NodeLog {
    return new NodeLog({ direct: false, write, finish() {} }, this.outlet, this.options.redactor);
  }

  /** Resolves when the output has taken everything so far, or has closed. */
  flushed(): Promise<void> {
    return this.outlet.flushed();
  }

  private liveSink(prefix: string): Sink {
    return { direct: true, write: (lines) => this.outlet.write(this.format(lines, prefix)), finish() {} };
  }

  /** What comes after the block has been printed goes to `live`. */
  private groupedSink(name: string, live: Sink): Sink {
    const spool = new Spool();
    const sink = {
      direct: false,
      write: (lines: string) => {
        if (sink.direct) return live.write(lines);
        try {
          spool.append(terminated(lines));
        } catch (error) {
          sink.finish();
          this.note(`The rest of the log of ${name} is printed as it comes: ${messageOf(error)}`);
        }
      },
      finish: () => {
        if (!sink.direct && !spool.empty) this.outlet.writeBlock(this.block(name, spool));
        sink.direct = true;
      },
    };
    return sink;
  }

  private *block(name: string, spool: Spool): Generator<string> {
    const { inActions, redactor } = this.options;
    yield inActions ? `::group::${name.replaceAll('%', '%25')}\n` : `${this.colours.bold(`── ${name} ──`)}\n`;
    // Redacted again, for masks that came after the lines did.
    const ready: string[] = [];
    const lines = new LineStream(redactor, (text) => ready.push(this.format(text, '')));
    for (const chunk of spool.chunks()) {
      lines.write(chunk);
      yield* ready.splice(0);
    }
    if (inActions) yield '::endgroup::\n';
  }

  private format(lines: string, prefix: string): string {
    const { inActions } = this.options;
    const text = lines.endsWith('\n') ? lines.slice(0, -1) : lines;
    if (inActions && text.includes('::')) {
      const forRunner = (line: string) => (isAnnotation(line) ? disarmBrackets(line) : disarm(prefix + line));
      return `${text.split('\n').map(forRunner).join('\n')}\n`;
    }
    const safe = inActions ? disarmBrackets(text) : text;
    return `${prefix}${prefix ? safe.split('\n').join(`\n${prefix}`) : safe}\n`;
  }
}

function terminated(text: string): string {
  return text.endsWith('\n') ? text : `${text}\n`;
}
