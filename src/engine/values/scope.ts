// What expressions and scripts see of a run.
import { messageOf } from '../../base/errors.js';
import { type Json, type JsonObject, asText } from '../../base/json.js';
import { valueOfRead } from '../../graph/expression.js';
import { evaluateCondition } from '../../graph/expression/compile.js';
import { ConfusionError, spelledBoolean } from '../../graph/expression/condition.js';
import { type Expression, LazyObject, type Scope } from '../../graph/formula.js';
import type { GraphNode, NodeId } from '../../graph/model.js';
import { ancestorsOf } from '../../graph/topology.js';
import type { GuardTrace } from '../events.js';
import type { NodeState } from '../instance.js';
import type { Failure } from '../ports.js';
import { type LoopRun, loopsAround } from '../routing/tokens.js';
import type { Run } from '../run.js';
import type { Moment } from '../setup-history.js';
import { type Exports, variablesIn } from './exports.js';

/** Where an expression is evaluated. With nothing, it is the graph's own. */
export interface EvalContext {
  nodeState?: NodeState;
  /** Whose `env` applies, if not that of the flow's node. */
  node?: GraphNode;
  exports?: Exports;
  item?: Json;
  /** The item's place in its list. No expression can name it, but the library's functions read it. */
  index?: number;
  loop?: LoopRun;
  /** What stands for the result of the flow's own node. */
  ownResult?: JsonObject;
  /** Looks from this earlier point of the run. */
  moment?: Moment;
}

export function resultOf(source: NodeState, { nodeState, ownResult, moment }: EvalContext): JsonObject {
  return (source === nodeState && ownResult) || (moment?.resultOf(source) ?? source.result);
}

export function fieldAt(run: Run, { nodeState, moment }: EvalContext, name: string): Json | undefined {
  return moment
    ? moment.state().read(name, moment.scopes)
    : run.record.state.read(name, nodeState?.lane?.scopes);
}

/** Tells one visit of the node from another. */
export function passesOf(nodeState: NodeState): number[] | undefined {
  return nodeState.lane
    ? [nodeState.entries]
    : nodeState.loop && loopsAround(nodeState).map(({ spending }) => spending.passes);
}

export function seesAllNodes(run: Run, nodeState: NodeState): boolean {
  return nodeState.exempt || run.cleanup.remaining !== undefined;
}

type Variables = Map<string, () => string>;

function lazyObjectOf(
  members: ReadonlyMap<string, unknown>,
  read: (name: string) => Json | undefined,
): LazyObject {
  return new LazyObject(
    () => members.keys(),
    (key) => {
      const name = members.has(key)
        ? key
        : [...members.keys()].find((k) => k.toLowerCase() === key.toLowerCase());
      return name === undefined ? undefined : read(name);
    },
  );
}

/** Those that have settled for good, or for a pass, by the time that the node runs. */
export function nodesVisibleTo(run: Run, { nodeState, moment }: EvalContext): Iterable<NodeId> {
  if (!nodeState || (moment?.seesAllNodes ?? seesAllNodes(run, nodeState))) return run.graph.nodes.keys();
  const before = [nodeState.node.id, ...ancestorsOf(run.graph, nodeState.node.id)];
  const outermost = new Set(before.map((id) => loopsAround(run.nodeState(id)).at(-1)));
  return new Set([
    ...before.slice(1),
    ...[...outermost].flatMap((loop) => [...(loop?.members.keys() ?? [])]),
  ]);
}

/** The checks hold a body's named reads to its `reads`. This holds a computed one, such as all of `state`. */
function fieldsVisibleTo(run: Run, { nodeState, moment }: EvalContext): ReadonlyMap<string, unknown> {
  const reads = moment || nodeState?.phase === 'active' ? nodeState?.node.readsFields : undefined;
  return reads ? new Map(reads.map((field) => [field.name, field])) : run.graph.fields;
}

export function iterationAt(
  run: Run,
  { nodeState, loop = nodeState?.loop, moment }: EvalContext,
): number | undefined {
  if (moment) return moment.iteration;
  const cycle = nodeState && run.control?.cycleOf(nodeState.node.id);
  return cycle ? cycle.spending.passes + 1 : loop?.spending.passes;
}

export function failureAt(
  { control, record: { error } }: Run,
  { nodeState, moment }: EvalContext,
): Failure | undefined {
  if (moment) return moment.failure;
  return (
    nodeState?.handledFailure ??
    control?.handledFailure ??
    (error && { node: error.node ?? null, reason: error.reason })
  );
}

export function contextOf(run: Run, evalContext: EvalContext, name: 'item' | 'loop' | 'failure'): Json {
  if (name === 'item') return evalContext.item ?? null;
  if (name === 'failure') return failureAt(run, evalContext) ?? null;
  const iteration = iterationAt(run, evalContext);
  return iteration === undefined ? null : { iteration };
}

function scopeWith(run: Run, variables: () => Variables, evalContext: EvalContext = {}): Scope {
  return (context) => {
    switch (context) {
      case 'inputs':
        return run.record.inputs;
      case 'github':
        return run.surroundings.github;
      case 'state':
        return lazyObjectOf(fieldsVisibleTo(run, evalContext), (name) => fieldAt(run, evalContext, name));
      case 'env': {
        const all = variables();
        return lazyObjectOf(all, (name) => all.get(name)?.());
      }
      case 'nodes':
        return new LazyObject(
          () => nodesVisibleTo(run, evalContext),
          (name) => {
            const source = run.flowIgnoringCase(name);
            return source && resultOf(source, evalContext);
          },
        );
      case 'index':
        return evalContext.index;
      case 'item':
      case 'loop':
      case 'failure':
        return contextOf(run, evalContext, context);
      default:
        return undefined;
    }
  };
}

/** Evaluates a formula, and on failure says which one it was. */
export function valueOf(formula: Expression, scope: Scope, what: string): Json {
  try {
    return formula.evaluate(scope);
  } catch (error) {
    throw new Error(`${what} has no value: ${messageOf(error)}`, { cause: error });
  }
}

function variablesOf(formulas: ReadonlyMap<string, Expression>, scope: Scope): [string, () => string][] {
  return [...formulas].map(([name, formula]) => [name, () => asText(valueOf(formula, scope, `env ${name}`))]);
}

/**
 * The variables that the graph sets for a node: the graph's, its ancestors', its own. Each layer's expressions see the
 * layers before it, and a value is worked out only when read, so that a guard can protect an `env` that would throw.
 */
export function environmentOf(run: Run, evalContext: EvalContext = {}): { set: Variables; scope: Scope } {
  const { nodeState, moment, node = nodeState?.node, exports = (moment ?? nodeState)?.exports } = evalContext;
  const over = (set: Variables) => (): Variables => {
    const inherited = Object.entries(run.surroundings.env).map(
      ([name, value]) => [name, () => value] as const,
    );
    // An ancestor may have exported a secret, which only the runner may hand on.
    return new Map([...inherited, ...[...set].filter(([name]) => !run.secretNames.has(name))]);
  };
  const shared: Variables = new Map(variablesOf(run.graph.env, scopeWith(run, over(new Map()), { moment })));
  for (const [name, value] of exports ? variablesIn(exports) : []) shared.set(name, () => value);
  const own = node ? variablesOf(node.env, scopeWith(run, over(shared), evalContext)) : [];
  const set: Variables = new Map([...shared, ...own]);
  return { set, scope: scopeWith(run, over(set), evalContext) };
}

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
