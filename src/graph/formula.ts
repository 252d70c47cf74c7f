import type { Expr } from '@actions/expressions';
import type { Path } from '../base/diagnostics.js';
import type { Json } from '../base/json.js';

/** An object whose members are fetched only when read, so that one read of `nodes` does not cost the whole graph. */
export class LazyObject {
  constructor(
    readonly keys: () => Iterable<string>,
    /** Ignores letter case, as the expression language does. */
    readonly get: (key: string) => Json | undefined,
  ) {}
}

/** Gives a context by its lower-case name, or undefined where it has no value. */
export type Scope = (context: string) => Json | LazyObject | undefined;

/** A read that can be seen without running: `nodes.build.outputs[x]` has the keys `build` and `outputs`. */
export interface Read {
  /** In lower case. */
  context: string;
  /** The literal keys that follow the context, as written, up to the first computed one or `*`. */
  keys: string[];
}

/** One of the expressions in a formula, and the string that holds it. */
export interface Part {
  tree: Expr;
  at: Path;
}

/** A guard, or a value that may hold `${{ }}`. */
export interface Expression {
  /** As the user wrote it. */
  text: string;
  at: Path;
  reads: readonly Read[];
  /** Throws an Error whose message says why there is no value. */
  evaluate(scope: Scope): Json;
  /** Gives its syntax tree. Absent unless it is exactly one expression. */
  syntax?: () => Expr;
  /** Gives every expression in it. Absent for a program's function. */
  parts?: () => Part[];
}
