// The value of an expression before anything has run, or else what it waits for.
import { messageOf } from '../../base/errors.js';
import { type Json, type JsonObject, asText, ownValue } from '../../base/json.js';
import type { RunContext } from '../../engine/run.js';
import { ask } from '../../engine/values/guards.js';
import { initialState } from '../../engine/values/writes.js';
import { valueOfRead } from '../../graph/expression.js';
import { type Expression, LazyObject, type Scope } from '../../graph/formula.js';
import type { Graph, GraphNode, NodeId } from '../../graph/model.js';
import type { Redactor } from '../../secrets/redactor.js';
import { describeGuard } from '../scenarios/causes.js';

export type Foreseen<T> = { value: T } | { dependsOn: string[] } | { problem: string };

export interface PartialContext {
  node?: GraphNode;
  item?: Json;
  /** A body has run by then, which may have exported any variable. */
  isAfterBody: boolean;
}

const skippedResult = { status: 'skipped', outputs: null, exit_code: null, log: '' };

function keyIn(names: Iterable<string>, key: string): string {
  const all = [...names];
  return all.includes(key) ? key : (all.find((name) => name.toLowerCase() === key.toLowerCase()) ?? key);
}

export class PartialEvaluator {
  /** In lower case. */
  private readonly skipped = new Set<NodeId>();
  private readonly written: Set<string>;
  private readonly initial: JsonObject;
  private hasReadUnknown = false;

  /** `inputs` may lack some, which are then unknown. */
  constructor(
    private readonly graph: Graph,
    private readonly inputs: JsonObject,
    private readonly surroundings: RunContext,
    private readonly redactor: Redactor,
  ) {
    this.written = new Set([...graph.nodes.values()].flatMap(({ writes }) => writes.map(({ name }) => name)));
    this.initial = initialState(graph, inputs);
  }

  noteSkipped(id: NodeId): void {
    this.skipped.add(id.toLowerCase());
  }

  value(formula: Expression, standpoint: PartialContext): Foreseen<Json> {
    const scope = this.scopeAt(standpoint);
    const known = this.attempt(() => formula.evaluate(scope));
    if (known) return known;
    const unknown = formula.reads.filter((read) => !this.attempt(() => valueOfRead(read, scope)));
    const names = unknown.map(({ context, keys }) => [context, ...keys].join('.'));
    return { dependsOn: names.length > 0 ? names : [formula.text.trim()] };
  }

  guard(
    guard: Expression,
    standpoint: PartialContext,
    owner: string,
  ): Foreseen<{ holds: boolean; why: string }> {
    const foreseen = this.value(guard, standpoint);
    if (!('value' in foreseen)) return foreseen;
    const scope = this.scopeAt(standpoint);
    const reads = guard.reads.filter((read) => this.attempt(() => valueOfRead(read, scope)));
    try {
      const { holds, trace } = ask({ ...guard, reads }, scope, owner);
      const values = this.redactor.json(trace.values);
      return { value: { holds, why: describeGuard({ ...trace, values }, holds) } };
    } catch (error) {
      return { problem: messageOf(error) };
    }
  }

  /** Undefined if it read what only a run can tell. What `&&` or `||` passes over is not read. */
  private attempt(evaluate: () => Json): Foreseen<Json> | undefined {
    this.hasReadUnknown = false;
    let outcome;
    try {
      outcome = { value: evaluate() };
    } catch (error) {
      outcome = { problem: messageOf(error) };
    }
    return this.hasReadUnknown ? undefined : outcome;
  }

  private unknown(): null {
    this.hasReadUnknown = true;
    return null;
  }

  private field(name: string): Json | undefined {
    const value = ownValue(this.initial, name);
    const isMissing = value === undefined && this.graph.fields.get(name)?.initial;
    return this.written.has(name) || isMissing ? this.unknown() : value;
  }

  /** The node's own `env`, then what ancestors exported, then the graph's, then the inherited. */
  private variables(
    standpoint: PartialContext,
    layers: readonly ReadonlyMap<string, Expression>[],
  ): LazyObject {
    const { env } = this.surroundings;
    const [layer, ...below] = layers;
    const isExportable = standpoint.isAfterBody && layer === this.graph.env;
    const names = () => [...Object.keys(env), ...layers.flatMap((one) => [...one.keys()])];
    const read = (name: string): Json | undefined => {
      if (isExportable) return this.unknown();
      if (!layer) return ownValue(env, name);
      const formula = layer.get(name);
      if (!formula) return this.variables(standpoint, below).get(name);
      return asText(formula.evaluate(this.scopeAt(standpoint, below)));
    };
    return new LazyObject(names, (key) => read(keyIn(names(), key)));
  }

  private scopeAt(
    standpoint: PartialContext,
    layers = [...(standpoint.node ? [standpoint.node.env] : []), this.graph.env],
  ): Scope {
    const { nodes, fields, inputs } = this.graph;
    const lazy = (names: ReadonlyMap<string, unknown>, read: (name: string) => Json | undefined) =>
      new LazyObject(
        () => names.keys(),
        (key) => read(names.has(key) ? key : keyIn(names.keys(), key)),
      );
    return (context) => {
      switch (context) {
        case 'github':
          return this.surroundings.github;
        case 'inputs':
          return lazy(inputs, (name) =>
            Object.hasOwn(this.inputs, name) ? this.inputs[name] : this.unknown(),
          );
        case 'state':
          return lazy(fields, (name) => this.field(name));
        case 'env':
          return this.variables(standpoint, layers);
        case 'nodes':
          return lazy(nodes, (id) => (this.skipped.has(id.toLowerCase()) ? skippedResult : this.unknown()));
        default:
          return context === 'item' && standpoint.item !== undefined ? standpoint.item : this.unknown();
      }
    };
  }
}
