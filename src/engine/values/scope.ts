// What expressions and scripts see of a run.
import { type Formula, LazyObject, type Scope } from '../../graph/formula.js';
import { type Json, type JsonObject, asText } from '../../graph/json.js';
import type { GraphNode, NodeId } from '../../graph/model.js';
import { messageOf } from '../../graph/refusal.js';
import { ancestorsOf } from '../../graph/topology.js';
import type { Flow } from '../flows/flow.js';
import { type LoopRun, loopsAround } from '../flows/loop-run.js';
import type { Mishap } from '../ports.js';
import type { Run } from '../run.js';
import { type Exports, variablesIn } from './exports.js';
import type { Moment } from './moment.js';

/** Where an expression is evaluated. With nothing, it is the graph's own. */
export interface Viewpoint {
  flow?: Flow;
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

export function resultOf(source: Flow, { flow, ownResult, moment }: Viewpoint): JsonObject {
  return (source === flow && ownResult) || (moment?.resultOf(source) ?? source.result);
}

export function fieldAt(run: Run, { flow, moment }: Viewpoint, name: string): Json | undefined {
  return moment ? moment.state().read(name, moment.scopes) : run.record.state.read(name, flow?.lane?.scopes);
}

/** Tells one visit of the node from another. */
export function passesOf(flow: Flow): number[] | undefined {
  return flow.lane ? [flow.entries] : flow.loop && loopsAround(flow).map(({ spending }) => spending.passes);
}

export function seesAllNodes(run: Run, flow: Flow): boolean {
  return flow.exempt || run.cleanup.remaining !== undefined;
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
export function nodesVisibleTo(run: Run, { flow, moment }: Viewpoint): Iterable<NodeId> {
  if (!flow || (moment?.seesAllNodes ?? seesAllNodes(run, flow))) return run.graph.nodes.keys();
  const before = [flow.node.id, ...ancestorsOf(run.graph, flow.node.id)];
  const outermost = new Set(before.map((id) => loopsAround(run.flow(id)).at(-1)));
  return new Set([
    ...before.slice(1),
    ...[...outermost].flatMap((loop) => [...(loop?.members.keys() ?? [])]),
  ]);
}

/** The checks hold a body's named reads to its `reads`. This holds a computed one, such as all of `state`. */
function fieldsVisibleTo(run: Run, { flow, moment }: Viewpoint): ReadonlyMap<string, unknown> {
  const reads = moment || flow?.phase === 'active' ? flow?.node.readsFields : undefined;
  return reads ? new Map(reads.map((field) => [field.name, field])) : run.graph.fields;
}

export function iterationAt(run: Run, { flow, loop = flow?.loop, moment }: Viewpoint): number | undefined {
  if (moment) return moment.iteration;
  const cycle = flow && run.control?.cycleOf(flow.node.id);
  return cycle ? cycle.spending.passes + 1 : loop?.spending.passes;
}

export function failureAt(
  { control, record: { error } }: Run,
  { flow, moment }: Viewpoint,
): Mishap | undefined {
  if (moment) return moment.failure;
  return flow?.mishap ?? control?.mishap ?? (error && { node: error.node ?? null, reason: error.reason });
}

export function contextOf(run: Run, viewpoint: Viewpoint, name: 'item' | 'loop' | 'failure'): Json {
  if (name === 'item') return viewpoint.item ?? null;
  if (name === 'failure') return failureAt(run, viewpoint) ?? null;
  const iteration = iterationAt(run, viewpoint);
  return iteration === undefined ? null : { iteration };
}

function scopeWith(run: Run, variables: () => Variables, viewpoint: Viewpoint = {}): Scope {
  return (context) => {
    switch (context) {
      case 'inputs':
        return run.record.inputs;
      case 'github':
        return run.surroundings.github;
      case 'state':
        return lazyObjectOf(fieldsVisibleTo(run, viewpoint), (name) => fieldAt(run, viewpoint, name));
      case 'env': {
        const all = variables();
        return lazyObjectOf(all, (name) => all.get(name)?.());
      }
      case 'nodes':
        return new LazyObject(
          () => nodesVisibleTo(run, viewpoint),
          (name) => {
            const source = run.flowIgnoringCase(name);
            return source && resultOf(source, viewpoint);
          },
        );
      case 'index':
        return viewpoint.index;
      case 'item':
      case 'loop':
      case 'failure':
        return contextOf(run, viewpoint, context);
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
export function environmentOf(run: Run, viewpoint: Viewpoint = {}): { set: Variables; scope: Scope } {
  const { flow, moment, node = flow?.node, exports = (moment ?? flow)?.exports } = viewpoint;
  const over = (set: Variables) => (): Variables => {
    const inherited = Object.entries(run.surroundings.env).map(
      ([name, value]) => [name, () => value] as const,
    );
    // An ancestor may have exported a secret, which only the runner may hand on.
    return new Map([...inherited, ...[...set].filter(([name]) => !run.secretNames.has(name))]);
  };
  const shared: Variables = new Map(variablesOf(run.graph.env, scopeWith(run, over(new Map()), { moment })));
  for (const [name, value] of exports ? variablesIn(exports) : []) shared.set(name, () => value);
  const own = node ? variablesOf(node.env, scopeWith(run, over(shared), viewpoint)) : [];
  const set: Variables = new Map([...shared, ...own]);
  return { set, scope: scopeWith(run, over(set), viewpoint) };
}
