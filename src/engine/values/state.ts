// The graph's declared fields, and how a node's output is written to them.
import { addTo } from '../../base/collections.js';
import { type Json, type JsonObject, asType, describeType, isObject, ownValue } from '../../base/json.js';
import { TOO_LONG, isTooLong } from '../../base/numbers.js';
import type { Field, Graph, GraphNode, Merge } from '../../graph/model.js';
import type { NodeEnd, StateDelta } from '../events.js';
import type { GraphInstance, NodeState } from '../instance.js';
import type { Attempt } from '../ports.js';

type Write = Pick<StateDelta, 'merge' | 'value' | 'order'>;

export function compareOrder(a: readonly number[], b: readonly number[]): number {
  for (const [index, part] of a.entries()) {
    const difference = part - (b[index] ?? -1);
    if (difference !== 0) return difference;
  }
  return a.length - b.length;
}

function identityOf(value: Json): string {
  return JSON.stringify(value, (_, part: Json) =>
    isObject(part) ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1))) : part,
  );
}

/** Merges many writes in one step, so that n appends cost n and not n squared. The checks vouch for the types. */
function merged(merge: Merge, values: Json[]): Json {
  switch (merge) {
    case 'replace':
    case 'reject-conflict':
      return values.at(-1) ?? null;
    case 'append':
      // The list so far comes first, and `concat` copies it far faster than `flat` does.
      return (values[0] as Json[]).concat((values.slice(1) as Json[][]).flat());
    case 'union':
      return [...new Map((values as Json[][]).flat().map((item) => [identityOf(item), item])).values()];
    case 'merge':
      return Object.fromEntries((values as JsonObject[]).flatMap((object) => Object.entries(object)));
    case 'sum':
      return (values as number[]).reduce((a, b) => a + b);
    case 'min':
      return (values as number[]).reduce((a, b) => Math.min(a, b));
    case 'max':
      return (values as number[]).reduce((a, b) => Math.max(a, b));
  }
}

function mergedOnto(value: Json | undefined, writes: readonly Write[]): Json | undefined {
  const values = writes.map((write) => write.value);
  return writes[0] ? merged(writes[0].merge, value === undefined ? values : [value, ...values]) : value;
}

class FieldValue {
  private readonly writes: Write[] = [];
  private mergedCount = 0;
  private value: Json | undefined;

  constructor(private readonly initial?: Json) {
    this.value = initial;
  }

  get written(): boolean {
    return this.writes.length > 0;
  }

  add(write: Write): void {
    const place = this.writes.findLastIndex((other) => compareOrder(other.order, write.order) <= 0) + 1;
    this.writes.splice(place, 0, write);
    if (place < this.mergedCount) {
      this.mergedCount = 0;
      this.value = this.initial;
    }
  }

  read(): Json | undefined {
    this.value = mergedOnto(this.value, this.writes.slice(this.mergedCount));
    this.mergedCount = this.writes.length;
    return this.value;
  }
}

/** The declared fields. Their values depend on the order that writes declare, never on which came first. */
export class State {
  private fields = new Map<string, FieldValue>();
  private log: StateDelta[] = [];
  /** By scope, the writes that a branch has made and only it can see. */
  private readonly held = new Map<string, Map<string, StateDelta[]>>();

  constructor(private readonly initial: JsonObject = {}) {
    this.keepFirst(0);
  }

  get writeCount(): number {
    return this.log.length;
  }

  write(delta: StateDelta): void {
    if (delta.scope !== undefined) return this.hold(delta, delta.scope);
    const field = this.fields.get(delta.field) ?? new FieldValue();
    this.fields.set(delta.field, field);
    field.add(delta);
    this.log.push(delta);
  }

  /** Passes the writes of `scopes`, in that order, to the scope `into` or else to the fields themselves. */
  release(scopes: readonly string[], into: string | undefined): void {
    for (const scope of scopes) {
      for (const delta of [...(this.held.get(scope)?.values() ?? [])].flat())
        this.write({ ...delta, scope: into });
      this.held.delete(scope);
    }
  }

  /** Gives a way to get the state as it is now, for a reader in `scopes`, whatever is written later. */
  freeze(scopes: readonly string[] = []): () => State {
    const { initial, log, writeCount } = this;
    const held = scopes.flatMap((scope) => [...(this.held.get(scope)?.values() ?? [])].flat());
    let frozen: State | undefined;
    return () => {
      if (frozen) return frozen;
      frozen = new State(initial);
      for (const delta of [...log.slice(0, writeCount), ...held]) frozen.write(delta);
      return frozen;
    };
  }

  keepFirst(count: number): void {
    const kept = this.log.slice(0, count);
    this.fields = new Map(Object.entries(this.initial).map(([name, value]) => [name, new FieldValue(value)]));
    this.log = [];
    for (const delta of kept) this.write(delta);
  }

  /** `scopes` are those of the branches that the reader is in, outermost first. */
  wasWritten(name: string, scopes: readonly string[] = []): boolean {
    return (this.fields.get(name)?.written ?? false) || this.heldIn(scopes, name).length > 0;
  }

  read(name: string, scopes: readonly string[] = []): Json | undefined {
    return mergedOnto(this.fields.get(name)?.read(), this.heldIn(scopes, name));
  }

  /** The fields that have a value. */
  snapshot(): JsonObject {
    return Object.fromEntries([...this.fields].map(([name, field]) => [name, field.read() ?? null]));
  }

  private hold(delta: StateDelta, scope: string): void {
    const byField = this.held.get(scope) ?? new Map<string, StateDelta[]>();
    this.held.set(scope, byField);
    addTo(byField, delta.field, delta);
  }

  private heldIn(scopes: readonly string[], name: string): StateDelta[] {
    return scopes.flatMap((scope) => this.held.get(scope)?.get(name) ?? []);
  }
}

const emptyValues: Partial<Record<Merge, Json>> = { append: [], union: [], merge: {}, sum: 0 };

export function initialState(graph: Graph, inputs: JsonObject): JsonObject {
  const fields = [...graph.fields.values()];
  const starts = fields.map(
    (field) =>
      [
        field.name,
        field.initial ? ownValue(inputs, field.name) : (field.default ?? emptyValues[field.merge]),
      ] as const,
  );
  return Object.fromEntries(starts.filter((start): start is [string, Json] => start[1] !== undefined));
}

function fieldsWrittenBy(graph: Graph, node: GraphNode): Field[] {
  return node.writes.flatMap(({ name }) => graph.fields.get(name) ?? []);
}

function suppliedFor(field: Field, output: Json | undefined): Json | undefined {
  return isObject(output) ? ownValue(output, field.name) : undefined;
}

/** An expression that is one reference and nothing else, such as `${{ state.token }}`. */
const wholeRead = /^\$\{\{[\w\s.'[\]-]+\}\}$/;

/**
 * Lists the node's outputs that end up in a sensitive field. In a called graph, that includes an output which the
 * graph's `outputs` pass on whole, directly or through a field, to one of the call's.
 */
function listSensitiveOutputs(instance: GraphInstance, node: GraphNode): Pick<Field, 'name' | 'type'>[] {
  const { graph, parent, caller } = instance;
  const fields = fieldsWrittenBy(graph, node);
  const ofCall = parent && caller ? listSensitiveOutputs(parent, caller.node) : [];
  const passedOn = ofCall.flatMap(({ name, type }) => {
    const [, expression] = [...(graph.outputs ?? [])].find(([output]) => isSameName(output, name)) ?? [];
    const [read, ...others] = expression && wholeRead.test(expression.text) ? expression.reads : [];
    if (!read || others.length > 0) return [];
    const [id = '', property = '', output, ...deeper] = read.keys;
    if (read.context === 'state') return property ? [] : fields.filter((field) => isSameName(field.name, id));
    const isOwn = read.context === 'nodes' && isSameName(id, node.id) && isSameName(property, 'outputs');
    return isOwn && output !== undefined && deeper.length === 0 ? [{ name: output, type }] : [];
  });
  return [...fields.filter((field) => field.sensitive), ...passedOn];
}

const isSameName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();

export function sensitiveWritesOf(instance: GraphInstance, node: GraphNode): Attempt['sensitiveIn'] {
  if (node.writes.length === 0 && !instance.caller) return undefined;
  const outputs = listSensitiveOutputs(instance, node);
  if (outputs.length === 0) return undefined;
  return (output) =>
    Object.entries(isObject(output) ? output : {}).flatMap(([key, supplied]) =>
      outputs
        .filter(({ name }) => isSameName(name, key))
        .map(({ type }) => asType(supplied, type) ?? supplied),
    );
}

/** Why this output cannot be written, if it cannot. The value is not shown, since it may be sensitive. */
export function writeProblem(
  instance: GraphInstance,
  nodeState: NodeState,
  output: Json | undefined,
): string | undefined {
  for (const field of fieldsWrittenBy(instance.graph, nodeState.node)) {
    const supplied = suppliedFor(field, output);
    if (supplied === undefined) return `it writes "${field.name}", but its output has no key of that name`;
    if (field.type === 'number' && isTooLong(supplied))
      return `it writes "${field.name}", but its output of that name is not a number that can be stored: it ${TOO_LONG}`;
    if (asType(supplied, field.type) === undefined) {
      return `it writes "${field.name}", but its output of that name is not ${describeType(field.type)}`;
    }
    if (
      field.merge === 'reject-conflict' &&
      instance.record.state.wasWritten(field.name, instance.router.scopes(nodeState))
    ) {
      return `it writes "${field.name}", which is reject-conflict and has been written already`;
    }
  }
  return undefined;
}

function decisionAs(field: Field, decision: Json): Json {
  const status = isObject(decision) ? (decision.status ?? null) : null;
  if (field.type === 'boolean') return status === 'approved';
  if (field.type === 'array') return [decision];
  return field.type === 'string' ? status : decision;
}

/** A node that is assumed done has supplied nothing, and neither has a journal for a field that is not stored. */
export function buildWrites(
  instance: GraphInstance,
  nodeState: NodeState,
  { status, output, tolerated }: NodeEnd,
): StateDelta[] {
  const { id, gate, forEach } = nodeState.node;
  const counts = status === 'succeeded' || gate !== undefined || (tolerated && forEach !== undefined);
  if (output === undefined || !counts) return [];
  const order = instance.router.writeOrder(nodeState);
  const scope = instance.router.scopes(nodeState)?.at(-1);
  const outputs = forEach && Array.isArray(output) ? output : [output];
  return fieldsWrittenBy(instance.graph, nodeState.node).flatMap((field) =>
    outputs.flatMap((one) => {
      const supplied = gate ? decisionAs(field, one) : suppliedFor(field, one);
      const value = supplied === undefined ? undefined : asType(supplied, field.type);
      if (value === undefined) return [];
      const { name, merge } = field;
      return { type: 'state_delta', node: id, field: name, merge, value, order, scope } as const;
    }),
  );
}
