// What expressions and scripts see of a run.
import { type Formula, LazyObject, type Scope } from '../graph/formula.js';
import { type Json, type JsonObject, asText } from '../graph/json.js';
import type { NodeId } from '../graph/model.js';
import { messageOf } from '../graph/refusal.js';
import { ancestorsOf } from '../graph/topology.js';
import { type Exports, variablesIn } from './exports.js';
import type { Flow } from './flow.js';
import type { Run } from './run.js';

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

export function resultOf(run: Run, id: NodeId): JsonObject {
  const { status, output, exitCode, log } = run.record.node(id);
  return { status, outputs: output ?? null, exit_code: exitCode ?? null, log: log ?? '' };
}

function scopeWith(run: Run, variables: () => Variables, flow?: Flow): Scope {
  const visibleNodes = () => (flow ? ancestorsOf(run.graph, flow.node.id) : run.graph.nodes.keys());
  return (context) => {
    switch (context) {
      case 'inputs':
        return run.record.inputs;
      case 'github':
        return run.surroundings.github;
      case 'state':
        return lazyObjectOf(run.graph.fields, (name) => run.record.state.read(name));
      case 'env': {
        const all = variables();
        return lazyObjectOf(all, (name) => all.get(name)?.());
      }
      case 'nodes':
        return new LazyObject(visibleNodes, (name) => {
          const id = run.idIgnoringCase(name);
          return id === undefined ? undefined : resultOf(run, id);
        });
      default:
        return undefined;
    }
  };
}

/** Evaluates a formula, and on failure says which one it was. */
export function valueOf(formula: Formula, scope: Scope, what: string): Json {
  try {
    return formula.evaluate(scope);
  } catch (error) {
    throw new Error(`${what} has no value: ${messageOf(error)}`, { cause: error });
  }
}

function variablesOf(formulas: ReadonlyMap<string, Formula>, scope: Scope): [string, () => string][] {
  return [...formulas].map(([name, formula]) => [name, () => asText(valueOf(formula, scope, `env ${name}`))]);
}

/**
 * The variables that the graph sets for a node: the graph's, its ancestors', its own. Each layer's expressions see the
 * layers before it, and a value is worked out only when read, so that a guard can protect an `env` that would throw.
 */
export function environmentOf(run: Run, flow?: Flow, exports?: Exports): { set: Variables; scope: Scope } {
  const over = (set: Variables) => (): Variables => {
    const inherited = Object.entries(run.surroundings.env).map(
      ([name, value]) => [name, () => value] as const,
    );
    // An ancestor may have exported a secret, which only the runner may hand on.
    return new Map([...inherited, ...[...set].filter(([name]) => !run.secretNames.has(name))]);
  };
  const shared: Variables = new Map(variablesOf(run.graph.env, scopeWith(run, over(new Map()))));
  for (const [name, value] of exports ? variablesIn(exports) : []) shared.set(name, () => value);
  const own = flow ? variablesOf(flow.node.env, scopeWith(run, over(shared), flow)) : [];
  const set: Variables = new Map([...shared, ...own]);
  return { set, scope: scopeWith(run, over(set), flow) };
}
