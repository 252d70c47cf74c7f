import { type CST, Composer, Lexer, type ParsedNode, Parser, type YAMLError } from 'yaml';
import { MAX_NESTING, MAX_NODES } from '../limits.js';
import { tooDeep, tooManyNodes, Unreadable } from './tree.js';

const QUOTE_IT = 'if this is part of a command or an expression, put the whole value in quotes';
const fixes: Partial<Record<YAMLError['code'], string>> = {
  BLOCK_AS_IMPLICIT_KEY: 'check the indentation; a value that holds ": " needs quotes',
  TAB_AS_INDENT: 'indent with spaces',
  UNEXPECTED_TOKEN: QUOTE_IT,
  BAD_SCALAR_START: QUOTE_IT,
};

/** The contents of the file's only document, with its aliases unresolved. */
export function parseDocument(text: string): ParsedNode | null {
  // The library's own check for repeated keys is quadratic.
  const composer = new Composer({ uniqueKeys: false, schema: 'core', merge: false, resolveKnownTags: false });
  let contents: ParsedNode | null = null;
  for (const document of composer.compose(tokensWithinLimits(text), true, text.length)) {
    const [error] = document.errors;
    if (error) {
      const span = { start: error.pos[0], end: error.pos[1] };
      throw new Unreadable(
        'syntax-error',
        `this is not valid YAML: ${error.message}`,
        span,
        fixes[error.code],
      );
    }
    const range = document.contents?.range;
    if (!range || range[0] === range[1]) continue;
    if (contents) {
      const span = { start: document.range[0], end: range[1] };
      const message = 'the file holds several YAML documents';
      throw new Unreadable('syntax-error', message, span, 'keep one graph in each file');
    }
    contents = document.contents;
  }
  return contents;
}

/** Watches the parser as it goes, to give up before a huge file is read or a deep one overflows the stack. */
function* tokensWithinLimits(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    const start = parser.offset;
    for (const token of parser.next(lexeme)) {
      yield token;
      // Each stray token would otherwise become an error of its own, and only the first is shown.
      if (token.type === 'error') return;
    }
    // Beside the collections, the stack holds the document and a scalar.
    if (parser.stack.length > MAX_NESTING + 2) throw tooDeep({ start, end: parser.offset });
    // Two more for an item that is only a comment and for the one being read.
    if (nodesSoFar(parser.stack) > MAX_NODES + 2) throw tooManyNodes({ start, end: parser.offset });
  }
  yield* parser.end();
}

function nodesSoFar(stack: CST.Token[]): number {
  const root = stack[1];
  const section = stack[2];
  if (!root || !section || !('items' in root) || !('items' in section)) return 0;
  const key = root.items.at(-1)?.key;
  return key && 'source' in key && key.source === 'nodes' ? section.items.length : 0;
}
