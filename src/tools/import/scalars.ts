// Where a workflow wants text, GitHub first reads an unquoted value as YAML does, and then spells it anew.
import type { Path } from '../../base/diagnostics.js';
import type { Json } from '../../base/json.js';
import type { Scalar, Tree } from '../../graph/parse/tree.js';

const DIGITS = 15;
const mapsOfText = new Set<unknown>(['env', 'outputs']);
const keysOfText = new Set<unknown>(['run', 'working-directory', 'default']);

type OnRespelling = (at: Path, scalar: Scalar, text: string) => void;

/** As the runner does, with .NET's format "G15". */
function spelt(value: number): string {
  const [digits, power] = value.toExponential(DIGITS - 1).split('e');
  const exponent = Number(power);
  if (exponent > -5 && exponent < DIGITS) return String(Number(value.toPrecision(DIGITS)));
  return `${Number(digits)}E${exponent < 0 ? '-' : '+'}${String(Math.abs(exponent)).padStart(2, '0')}`;
}

/** Undefined for what stays as it is. */
function textOf({ value, start, end }: Scalar): string | undefined {
  if (typeof value === 'number') return spelt(value);
  if (typeof value !== 'string') return value === null ? undefined : String(value);
  // Our trees hold as text the numbers that JSON lacks.
  const isUnquoted = end - start === value.length;
  if (isUnquoted && /^[-+]?\.(inf|Inf|INF)$/.test(value))
    return value.startsWith('-') ? '-Infinity' : 'Infinity';
  return isUnquoted && /^\.(nan|NaN|NAN)$/.test(value) ? 'NaN' : undefined;
}

/** The workflow's values, with text wherever GitHub makes text. */
export function asGitHubReads(tree: Tree, onRespelling: OnRespelling, at: Path = []): Json {
  const inner = (child: Tree, step: string | number) => asGitHubReads(child, onRespelling, [...at, step]);
  if (tree.kind === 'list') return tree.items.map(inner);
  if (tree.kind === 'map')
    return Object.fromEntries(Array.from(tree.entries, ([key, { value }]) => [key, inner(value, key)]));
  const isText = (mapsOfText.has(at.at(-2)) || keysOfText.has(at.at(-1))) && at[2] !== 'strategy';
  const text = isText ? textOf(tree) : undefined;
  if (text === undefined) return tree.value;
  onRespelling(at, tree, text);
  return text;
}
