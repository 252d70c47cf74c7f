// Whether one condition forces another. "Yes" is always right; "no" may mean that it cannot be told.
import { type Condition, type Relation, type Test, not } from './conditions.js';

/** Cases multiply with each `||`, so the search gives up after looking at this many parts. */
const MOST_STEPS = 400;

const relations: Record<Relation, (a: number, b: number) => boolean> = {
  '==': (a, b) => a === b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
};

export function implies(premise: Condition, conclusion: Condition): boolean {
  return !canHold([premise, not(conclusion)]) && canHold([premise]);
}

function canHold(conditions: Condition[]): boolean {
  let steps = 0;
  const search = ([next, ...rest]: Condition[], assumed: Test[]): boolean => {
    if (!next || ++steps > MOST_STEPS) return true;
    if ('subject' in next) {
      const alike = assumed.filter(({ subject }) => subject === next.subject);
      return !alike.some((test) => clash(test, next)) && someNumberFits([...alike, next])
        ? search(rest, [...assumed, next])
        : false;
    }
    if (next.needs === 'all') return search([...next.parts, ...rest], assumed);
    return next.parts.some((part) => search([part, ...rest], assumed));
  };
  return search(conditions, []);
}

function clash(a: Test, b: Test): boolean {
  const [one, other] = [a.comparison, b.comparison];
  if (one?.relation !== other?.relation) return false;
  if (one?.value === other?.value) return a.holds !== b.holds;
  return a.holds && b.holds && one?.relation === '==' && areDistinct(one.value, other?.value);
}

/** The language ignores case, and 0 equals both '' and '0'. */
function areDistinct(a: unknown, b: unknown): boolean {
  if (typeof a === 'boolean') return typeof b === 'boolean';
  if (typeof a !== 'string' || typeof b !== 'string') return false;
  return a.toUpperCase() !== b.toUpperCase() && (Number.isNaN(Number(a)) || Number.isNaN(Number(b)));
}

/** Tries each bound, a number in each gap between them, and a value that is no number at all. */
function someNumberFits(tests: Test[]): boolean {
  const bounds = tests.flatMap(({ comparison, holds }) =>
    typeof comparison?.value === 'number'
      ? { compare: relations[comparison.relation], value: comparison.value, holds }
      : [],
  );
  const values = bounds.map(({ value }) => value).sort((a, b) => a - b);
  const gaps = values.map((value, index) => value / 2 + (values[index + 1] ?? Infinity) / 2);
  return [NaN, -Infinity, ...values, ...gaps].some((sample) =>
    bounds.every(({ compare, value, holds }) => compare(sample, value) === holds),
  );
}
