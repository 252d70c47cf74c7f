// Names what copying from a web page or a chat leaves in a file, which the parser's own errors do not.
import type { Diagnostic } from '../../base/diagnostics.js';
import { type Span, Unreadable } from './tree.js';

const WIDE = '\\u00A0\\u2000-\\u200A\\u202F\\u205F\\u3000';
const INVISIBLE = '\\u200B\\u2060\\uFEFF';
const ODD = `[${WIDE}${INVISIBLE}]`;
/** As indentation or beside punctuation, where it is unlikely to be part of a text. */
const MISPLACED = new RegExp(`${ODD}(?:(?<=(?:^|[:,{[-]) {0,80}.)|(?=[:,}\\]]|$))`, 'm');

export function withPlainSpaces(text: string): string {
  return text.replace(new RegExp(`[${WIDE}]`, 'g'), ' ').replace(new RegExp(`[${INVISIBLE}]`, 'g'), '');
}

const spanOf = ({ index, 0: text }: RegExpExecArray): Span => ({ start: index, end: index + text.length });

/** The one cause of the errors in `faults`, if pasting left it. `faultsIn` reads a mended text in the same way. */
export function findPastingDamage(
  text: string,
  faults: readonly Diagnostic[],
  faultsIn: (text: string) => readonly Diagnostic[],
): Unreadable | undefined {
  const errors = faults.filter(({ severity }) => severity === 'error');
  if (errors.length === 0) return undefined;
  const isCuredBy = (mended: string) => {
    const gist = ({ rule, message }: Diagnostic) => `${rule} ${withPlainSpaces(message)}`;
    const left = new Set(faultsIn(mended).map(gist));
    return errors.some((error) => !left.has(gist(error)));
  };

  const fence = /^(```|~~~).*/m.exec(text);
  if (fence && errors.some(({ rule }) => rule === 'syntax-error')) {
    const message = 'this line is a Markdown code fence, which is neither YAML nor JSON';
    return new Unreadable(
      'syntax-error',
      message,
      spanOf(fence),
      'delete the fences, and any text outside them',
    );
  }

  const odd = MISPLACED.exec(text) ?? new RegExp(ODD).exec(text);
  if (!odd || !isCuredBy(withPlainSpaces(text))) return undefined;
  const code = odd[0].charCodeAt(0).toString(16).toUpperCase().padStart(4, '0');
  const isInvisible = withPlainSpaces(odd[0]) === '';
  const space = ['00A0', '202F'].includes(code) ? 'a non-breaking space' : 'a typographic space';
  return new Unreadable(
    'syntax-error',
    `this is ${isInvisible ? 'an invisible character' : space} (U+${code}), which is read as part of a word`,
    spanOf(odd),
    isInvisible
      ? 'delete it, and any others like it'
      : 'replace it, and any others like it, with an ordinary space',
  );
}
