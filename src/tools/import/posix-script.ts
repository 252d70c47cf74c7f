// Puts variables where a shell script had ${{ }}, in the form that suits the quoting around each.

/** In a script, a variable's name between two of these stands for its value. A workflow cannot hold the character. */
export const MARK = '\0';
export const MARKED = /\0(\w+)\0/g;

const HEREDOC = /<<(-?)[ \t]*((?:'[^'\n]*'|"[^"\n]*"|\\.|[^\s;&|<>()'"\0])+)/y;
const OPENERS = /\$\(\(|\(\(|\$\(|\$'|[('"`]/y;
const OPENERS_IN_TEXT = /\$\(\(|\$\(|`/y;
const CLOSERS: Record<string, string> = { '$((': '))', '((': '))', '$(': ')', '(': ')', "$'": "'" };

interface Heredoc {
  word: string;
  stripsTabs: boolean;
  /** Where its word is among the pieces written. */
  piece: number;
}

class ShellRewriter {
  private readonly pieces: string[] = [];
  private readonly heredocs: Heredoc[] = [];
  private at = 0;

  /** `open` holds the quotes and brackets not yet closed. `<<` is a heredoc's body. */
  constructor(
    private readonly script: string,
    private readonly open: string[] = [],
  ) {}

  rewritten(): string {
    while (this.at < this.script.length) this.advance(this.open.at(-1) ?? '');
    return this.pieces.join('');
  }

  private match(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    return pattern.exec(this.script);
  }

  private emit(length: number, text = this.script.slice(this.at, this.at + length)): void {
    this.pieces.push(text);
    this.at += length;
  }

  private advance(within: string): void {
    const inText = within === '"' || within === '<<';
    const inQuotes = within.endsWith("'");
    const value = this.match(/\0(\w+)\0/y);
    if (value)
      return this.emit(value[0].length, inQuotes ? `'"\${${value[1]}}"${within}` : `\${${value[1]}}`);
    if (within !== "'" && this.match(/[\\$]\0/y)) return this.emit(1, `\\${this.script[this.at]}`);
    if (within !== "'" && this.match(/\\/y)) return this.emit(2);
    const closer = CLOSERS[within] ?? within;
    if (within && within !== '<<' && this.script.startsWith(closer, this.at)) {
      this.open.pop();
      return this.emit(closer.length);
    }
    const opener = inQuotes ? undefined : this.match(inText ? OPENERS_IN_TEXT : OPENERS)?.[0];
    if (opener) this.open.push(opener);
    if (opener || inQuotes || inText || within.endsWith('((')) return this.emit(opener?.length ?? 1);
    this.advanceInCommand();
  }

  private advanceInCommand(): void {
    const plain = this.match(/(?<![^\s;&|(])#.*|<<</y)?.[0];
    if (plain) return this.emit(plain.length, plain.replace(MARKED, '$$$1'));
    const heredoc = this.match(HEREDOC);
    if (heredoc) {
      const [whole, dash, word = ''] = heredoc;
      this.emit(whole.length - word.length);
      this.heredocs.push({ word, stripsTabs: dash === '-', piece: this.pieces.length });
      return this.emit(word.length);
    }
    const endsLine = this.script[this.at] === '\n';
    this.emit(1);
    if (endsLine) for (const pending of this.heredocs.splice(0)) this.readHeredoc(pending);
  }

  private readHeredoc({ word, stripsTabs, piece }: Heredoc): void {
    const end = word.replace(/['"\\]/g, '');
    const lines = this.script.slice(this.at).split(/(?<=\n)/);
    const found = lines.findIndex((line) => line.replace(stripsTabs ? /^\t+|\n/g : /\n/, '') === end);
    const body = (found < 0 ? lines : lines.slice(0, found)).join('');
    const last = lines[found] ?? '';
    if (end === word)
      return this.emit(body.length + last.length, new ShellRewriter(body, ['<<']).rewritten() + last);
    if (!body.includes(MARK)) return this.emit(body.length + last.length);
    // A quoted heredoc expands nothing, so it loses its quotes and the rest of its text is escaped.
    const unquoted = end.replace(/\W/g, '_') || 'END';
    this.pieces[piece] = unquoted;
    const escaped = body.replace(/[\\$`]/g, '\\$&').replace(MARKED, '${$1}');
    this.emit(body.length + last.length, escaped + (last && `${unquoted}\n`));
  }
}

/** A value outside quotes stays outside them, so that it splits into words as the pasted text did. */
export function withShellVariables(marked: string): string {
  return new ShellRewriter(marked).rewritten();
}
