import { messageOf } from '../../base/errors.js';
import type { Json } from '../../base/json.js';
import { valueOfRead } from '../../graph/expression.js';
import { evaluateCondition } from '../../graph/expression/compile.js';
import { ConfusionError, spelledBoolean } from '../../graph/expression/condition.js';
import type { Expression, Scope } from '../../graph/formula.js';
import type { GuardTrace } from '../events.js';

const longestTracedValue = 2000;

/** A long value is left out whole: cutting it could leave part of a secret that redaction would miss. */
function traced(value: Json): Json {
  const { length } = JSON.stringify(value);
  return length > longestTracedValue ? `(${length} characters, not recorded)` : value;
}

function evaluateGuard(guard: Expression, scope: Scope, what: string): Json {
  try {
    return guard.syntax ? evaluateCondition(guard.syntax(), scope) : guard.evaluate(scope);
  } catch (error) {
    const problem = error instanceof ConfusionError ? error.message : `has no value: ${messageOf(error)}`;
    throw new Error(`${what} ${problem}`, { cause: error });
  }
}

/** Asks a guard, and notes what it read. Throws if it has no trustworthy answer. */
export function ask(guard: Expression, scope: Scope, owner: string): { holds: boolean; trace: GuardTrace } {
  const what = `the guard of ${owner}, ${guard.text.trim()},`;
  const value = evaluateGuard(guard, scope, what);
  // Only a program's function gets this far with such a value.
  if (typeof value === 'string' && spelledBoolean(value) === false) {
    throw new Error(
      `${what} gave the text '${value}', which would count as true. Compare it: ... === 'true'`,
    );
  }
  const values = guard.reads.map((read): [string, Json] => {
    const name = [read.context, ...read.keys].join('.');
    try {
      return [name, traced(valueOfRead(read, scope))];
    } catch {
      // The guard had a value, so it never came to this read.
      return [name, null];
    }
  });
  return { holds: Boolean(value), trace: { guard: guard.text, values: Object.fromEntries(values) } };
}
