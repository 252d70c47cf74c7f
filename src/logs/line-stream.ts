import { StringDecoder } from 'node:string_decoder';
import { findKeyLines } from '../secrets/formats.js';
import type { Redactor } from '../secrets/redactor.js';
import { takeMasks } from './commands.js';

/** A longer line is passed on in pieces, so that it need not be held in memory. */
const LONGEST_LINE = 1024 * 1024;
/** The pieces after the first are small, because large strings linger in the heap. */
const LATER_PIECE = 32 * 1024;
/** A shorter end of a key tells nothing, and would match other text by chance. */
const SHORTEST_KEY_LINE = 16;

/** Turns one stream's bytes into redacted runs of whole lines. Only a piece or a last line lacks its `\n`. */
export class LineStream {
  private readonly decoder = new StringDecoder('utf8');
  private unfinished = '';
  private cutAt = LONGEST_LINE;
  private afterReturn = false;
  private insideKey = false;

  constructor(
    private readonly redactor: Redactor,
    private readonly onLines: (lines: string) => void,
  ) {}

  write(chunk: Buffer): void {
    const text = this.withPlainLineEnds(this.decoder.write(chunk));
    const end = text.includes('\n') ? text.lastIndexOf('\n') + 1 : 0;
    if (end > 0) {
      this.unfinished += text.slice(0, end);
      this.flush();
    }
    this.unfinished += text.slice(end);
    if (this.unfinished.length > this.cutAt) this.cut();
  }

  /** Passes on what is held, though its line has not ended. */
  flush(): void {
    const lines = this.withoutMasks(this.unfinished);
    this.unfinished = '';
    this.cutAt = LONGEST_LINE;
    if (!lines) return;
    this.followKey(lines);
    this.onLines(this.redactor.text(lines));
  }

  end(): void {
    this.unfinished += this.decoder.end();
    this.flush();
  }

  private cut(): void {
    const line = this.withoutMasks(this.unfinished);
    const [head, rest] = this.redactor.split(line);
    // The rest of an overlong mask is secret too.
    this.unfinished = line ? rest : '::add-mask::';
    this.cutAt = 2 * rest.length + LATER_PIECE;
    if (head) this.onLines(head);
  }

  /** The lines of a private key may come after its header has gone, and cannot be recognised alone. */
  private followKey(lines: string): void {
    const { spans, endsInside } = findKeyLines(lines, this.insideKey);
    for (const [start, end] of this.insideKey ? spans : []) {
      if (end - start >= SHORTEST_KEY_LINE) this.redactor.addGuess(lines.slice(start, end));
    }
    this.insideKey = endsInside;
  }

  private withoutMasks(lines: string): string {
    return takeMasks(lines, (secret) => this.redactor.addMask(secret));
  }

  /** A bare `\r` starts a line for GitHub's runner, and on a terminal would overwrite the label. */
  private withPlainLineEnds(decoded: string): string {
    const text = this.afterReturn && decoded.startsWith('\n') ? decoded.slice(1) : decoded;
    this.afterReturn = decoded.endsWith('\r');
    return text.includes('\r') ? text.replace(/\r\n?/g, '\n') : text;
  }
}
