// Conditions and comparisons that would silently give the wrong answer.
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import {
  type Confusion,
  type Use,
  describeFalseText,
  describeMixedComparison,
  describeMixedMembership,
  findComparisons,
  findUses,
  holdsOtherForm,
  spelledBoolean,
} from '../../graph/expression/condition.js';
import type { Expression } from '../../graph/formula.js';
import { type Site, isCondition } from '../../graph/sites.js';
import type { Analysis } from '../analysis.js';
import { type Infer, type StaticType, StaticTypes } from '../static-types.js';
import { checkCanHold, placeOfPart } from './impossible-guards.js';

const statuses = ['succeeded', 'failed', 'rejected', 'expired', 'skipped', 'blocked', 'cancelled', 'pending'];
const statusFor = new Map(Object.entries({ success: 'succeeded', approved: 'succeeded', failure: 'failed' }));
const status = String.raw`(?<![\w.-])nodes(?:\.[\w-]+|\['[\w-]+'\])\.status(?![\w.-])`;
const comparedWord = String.raw`['"]([\w ]*)['"]`;
const statusComparison = new RegExp(
  String.raw`${status}\s*[!=]=\s*${comparedWord}|${comparedWord}\s*[!=]=\s*${status}`,
  'gi',
);

export function* checkGuards(analysis: Analysis): Iterable<Diagnostic> {
  const types = new StaticTypes(analysis.graph);
  for (const site of analysis.sites) {
    yield* unknownStatuses(site.formula);
    const infer: Infer = (tree) => types.infer(tree, site);
    if (!site.formula.syntax || !isCondition(site)) {
      yield* checkTemplate(site.formula, infer);
      continue;
    }
    for (const use of findUses(site.formula.syntax())) {
      const confusion = findConfusion(use, infer);
      if (!confusion) {
        yield* checkCanHold(use, site, infer, analysis);
        continue;
      }
      const rule = use.kind === 'truth' ? 'string-guard' : 'boolean-compared-with-text';
      const message = `${nameCondition(site)} ${confusion.problem}`;
      yield errorAt(placeOfPart(site.formula, use.tree), rule, message, `write ${confusion.rewrite}`);
    }
  }
}

function* checkTemplate(formula: Expression, infer: Infer): Iterable<Diagnostic> {
  for (const { tree, at } of formula.parts?.() ?? []) {
    for (const use of findComparisons(tree)) {
      const confusion = findConfusion(use, infer);
      if (!confusion) continue;
      const place = placeOfPart({ ...formula, at }, use.tree);
      const message = `this expression ${confusion.problem}`;
      yield errorAt(place, 'boolean-compared-with-text', message, `write ${confusion.rewrite}`);
    }
  }
}

function nameCondition(site: Site): string {
  if ('loop' in site) return `the "exit_when" of "${site.loop.id}"`;
  if (site.role === 'loop') return 'this "exit_when"';
  if (site.role === 'compensation-env') return `the guard of the compensation of "${site.node.id}"`;
  return site.node ? `the guard of "${site.node.id}"` : 'this "expect"';
}

function findConfusion(use: Use, infer: Infer): Confusion | undefined {
  if (use.kind === 'member') return undefined;
  if (use.kind === 'truth') {
    const { values = [], initial } = infer(use.tree);
    const canBeFalseText = [...values, initial].some((value) => spelledBoolean(value) === false);
    return canBeFalseText ? describeFalseText(use) : undefined;
  }
  if (use.kind === 'comparison') {
    const sides = [use.tree.left, use.tree.right];
    if (!sides.some((side) => infer(side).type === 'boolean')) return undefined;
    const text = sides.find((side) => canSpellBoolean(infer(side)));
    return text && describeMixedComparison(use.tree, text);
  }
  const [list, item] = [infer(use.list), infer(use.item)];
  const itemIsText = canSpellBoolean(item);
  if (list.type !== 'array' || !(itemIsText || item.type === 'boolean')) return undefined;
  const members = list.items?.() ?? {};
  const samples = members.values ?? (members.type === 'boolean' ? [true] : []);
  return holdsOtherForm(samples, itemIsText)
    ? describeMixedMembership(use.list, use.item, itemIsText)
    : undefined;
}

function canSpellBoolean({ type, values }: StaticType): boolean {
  return type === 'string' && (values?.some((value) => spelledBoolean(value) !== undefined) ?? true);
}

function* unknownStatuses(formula: Expression): Iterable<Diagnostic> {
  if (!formula.reads.some(({ keys }) => keys[1]?.toLowerCase() === 'status')) return;
  for (const [, after, before] of formula.text.matchAll(statusComparison)) {
    const word = after ?? before ?? '';
    if (statuses.includes(word.toLowerCase())) continue;
    const meant = statusFor.get(word.toLowerCase());
    const fix = meant ? `write '${meant}'` : `use one of ${statuses.join(', ')}`;
    yield errorAt(
      { path: formula.at, text: word },
      'unknown-status',
      `a node's status is never '${word}'`,
      fix,
    );
  }
}
