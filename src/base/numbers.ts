// Which numbers stay text. `3.10`, `007` and a 19-digit id all change if they pass through a JavaScript number.

const DECIMAL = /^[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?$/i;
const OTHER_BASE = /^0(?:x[\da-fA-F]+|o[0-7]+)$/;
const WHOLE = /^[-+]?\d+$/;

/** Whether the text is a number as YAML or JSON spells one. */
export function isNumeral(text: string): boolean {
  return DECIMAL.test(text) || OTHER_BASE.test(text);
}

/** The rule for what people type: a number stays one only if it prints as the very same text. */
export function readsBack(numeral: string): boolean {
  return String(Number(numeral)) === numeral;
}

/** Whether this is the text that is kept in place of a number which would not read back. */
export function isKeptNumeral(value: unknown): value is string {
  return typeof value === 'string' && isNumeral(value) && !readsBack(value);
}

function significantDigits(numeral: string): string {
  const digits = numeral.replace(/e.*|\D/gi, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return digits.slice(0, end).replace(/^0+/, '');
}

/**
 * The rule for what programs write. JSON libraries differ in how they spell a float (`1.0`, `1e-07`, or 17 digits),
 * and those are all numbers. None of them writes `3.10`, and a float cannot hold a long id.
 */
export function isProgramNumber(numeral: string): boolean {
  if (readsBack(numeral)) return true;
  const number = Number(numeral);
  if (!Number.isFinite(number) || WHOLE.test(numeral) || /\.\d+0$/.test(numeral)) return false;
  const digits = significantDigits(numeral);
  return [String(number), number.toPrecision(17)].some((form) => significantDigits(form) === digits);
}

/** The value where a number is declared. A long fraction is rounded, but a whole number must keep every digit. */
export function declaredNumber(text: string): number | undefined {
  const number = Number(text);
  if (!isNumeral(text) || !Number.isFinite(number)) return undefined;
  if (Number.isSafeInteger(number)) return number;
  if (OTHER_BASE.test(text)) return undefined;
  const losesDigits = WHOLE.test(text) && significantDigits(text) !== significantDigits(String(number));
  return losesDigits ? undefined : number;
}

/** Whether this is a numeral that no declared number can hold. */
export function isTooLong(value: unknown): boolean {
  return typeof value === 'string' && isNumeral(value.trim()) && declaredNumber(value.trim()) === undefined;
}

/** Completes a sentence about a value of which `isTooLong` holds. */
export const TOO_LONG = 'has more digits than a number can hold';
