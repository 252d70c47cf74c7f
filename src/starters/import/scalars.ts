// Where a workflow wants text, GitHub first reads an unquoted value as YAML does, and then spells it anew.
import type { Path } from '../../graph/finding.js';
import type { Json } from '../../graph/json.js';
import type { Scalar, Tree } from '../../graph/syntax/tree.js';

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

/** The workflow's values, with text wherever GitHub makes text. */
export function asGitHubReads(tree: Tree, onRespelling: OnRespelling, at: Path = []): Json {
  const inner = (child: Tree, step: string | number) => asGitHubReads(child, onRespelling, [...at, step]);
  if (tree.kind === 'list') return tree.items.map(inner);
  if (tree.kind === 'map')
    return Object.fromEntries(Array.from(tree.entries, ([key, { value }]) => [key, inner(value, key)]));
  const isText = (mapsOfText.has(at.at(-2)) || keysOfText.has(at.at(-1))) && at[2] !== 'strategy';
  if (!isText || tree.value === null || typeof tree.value === 'string') return tree.value;
  const text = typeof tree.value === 'number' ? spelt(tree.value) : String(tree.value);
  onRespelling(at, tree, text);
  return text;
}
