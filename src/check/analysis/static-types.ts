// Infers what the graph's declarations say about the value of an expression, before the run.
import type { Expr } from '@actions/expressions';
import * as ast from '@actions/expressions/ast';
import { addTo } from '../../base/collections.js';
import { type Json, type ValueType, asText, isObject, typeOf, valueTypes } from '../../base/json.js';
import { evaluateTree, findReads } from '../../graph/expression/compile.js';
import { isCallTo } from '../../graph/expression/condition.js';
import { getMember } from '../../graph/expression/values.js';
import type { Expression, Field, Gate, GraphNode, Input } from '../../graph/model.js';
import type { Site } from '../../graph/sites.js';
import { type Analysis, caseInsensitiveLookup, holdsOneValue } from './analysis.js';

/** A property is absent where nothing is known. Any value may also be null, as a skipped node's output is. */
export interface StaticType {
  type?: ValueType;
  /** All the values that it can have. */
  values?: readonly Json[];
  /** Whether `values` is a declared list of choices, such as an `enum`. */
  isEnum?: boolean;
  /** The value that it has unless the run is given or writes another. */
  initial?: Json;
  /** All the keys that it can have, and the agent whose output it is. */
  closed?: { keys: readonly string[]; agent: GraphNode };
  /** The node whose status it is. */
  statusOf?: GraphNode;
  member?: (key: string) => StaticType | undefined;
  items?: () => StaticType;
}

export type Infer = (tree: Expr) => StaticType;

const BOOLEAN: StaticType = { type: 'boolean' };
const TEXT: StaticType = { type: 'string' };
const functionTypes = new Map(
  Object.entries({ contains: BOOLEAN, startswith: BOOLEAN, endswith: BOOLEAN, format: TEXT, join: TEXT }),
);

function fromValues(values: readonly Json[]): StaticType {
  const [type, other] = new Set(values.map(typeOf).filter((one) => one !== 'null'));
  return {
    type: other ? undefined : type,
    values,
    member: (key) => fromValues(values.map((value) => getMember(value, key) ?? null)),
    items: () => fromValues(values.flatMap((value) => (Array.isArray(value) ? value : []))),
  };
}

function fromConstant(evaluate: (scope: () => undefined) => Json): StaticType {
  try {
    return fromValues([evaluate(() => undefined)]);
  } catch {
    // An expression that throws is reported by the run that evaluates it.
    return {};
  }
}

function fromMembers(members: Record<string, StaticType>): StaticType {
  return { type: 'object', member: caseInsensitiveLookup(new Map(Object.entries(members))) };
}

function fromDeclaration(declared: Pick<Input, 'type' | 'default' | 'enum'> | undefined): StaticType {
  if (!declared) return {};
  const { type, default: initial, enum: values } = declared;
  return {
    type: type === 'any' ? undefined : type,
    initial,
    ...(values?.length && { values, isEnum: true }),
  };
}

/** Reads only the keywords that hold whatever stands beside them, so `$ref`, `anyOf` and the like add nothing. */
function fromSchema(schema: Json | undefined, agent: GraphNode): StaticType {
  if (!isObject(schema)) return {};
  const named = [schema.type].flat().filter((name) => name !== 'null');
  const type = valueTypes.find(
    (one) => named.length === 1 && one === (named[0] === 'integer' ? 'number' : named[0]),
  );
  const choices = schema.const === undefined ? schema.enum : [schema.const];
  if (Array.isArray(choices)) return { ...fromValues(choices), isEnum: true };
  const properties = isObject(schema.properties) ? schema.properties : {};
  const isClosed = schema.additionalProperties === false && !schema.patternProperties && type !== 'array';
  return {
    type,
    closed: isClosed ? { keys: Object.keys(properties), agent } : undefined,
    member: (key) => fromSchema(getMember(properties, key), agent),
    items: () => (schema.prefixItems ? {} : fromSchema(schema.items, agent)),
  };
}

function fromGate({ policy }: Gate): StaticType {
  return fromMembers({
    status: { type: 'string', values: ['approved', 'rejected', 'expired'], isEnum: true },
    fields: fromMembers(Object.fromEntries(policy.fields.map((one) => [one.name, fromDeclaration(one)]))),
  });
}

/** A `run` node can write any JSON to `$GRAPHGATE_RESULT`, so only gates and agents have outputs of a known type. */
function fromOutputs(node: GraphNode): StaticType {
  const { gate, body, forEach } = node;
  if (gate) return fromGate(gate);
  if (body?.kind !== 'agent') return {};
  const one =
    body.output === undefined
      ? { ...TEXT, closed: { keys: [], agent: node } }
      : fromSchema(body.output, node);
  return forEach ? { type: 'array', items: () => one } : one;
}

export class StaticTypes {
  private writers?: Map<string, GraphNode[]>;

  constructor(private readonly analysis: Analysis) {}

  /** Without a site, `env` and `item` are not looked into. */
  infer(tree: Expr, site?: Site): StaticType {
    if (tree instanceof ast.Grouping) return this.infer(tree.group, site);
    if (tree instanceof ast.Unary || tree instanceof ast.Binary) return BOOLEAN;
    if (tree instanceof ast.ContextAccess) return this.inferContext(tree.name.lexeme.toLowerCase(), site);
    if (findReads(tree).length === 0) return fromConstant((scope) => evaluateTree(tree, scope));
    if (tree instanceof ast.Logical) {
      const [type, ...others] = tree.args.map((arg) => this.infer(arg, site).type);
      return others.every((other) => other === type) ? { type } : {};
    }
    if (tree instanceof ast.FunctionCall)
      return isCallTo('tojson', tree)
        ? TEXT
        : (functionTypes.get(tree.functionName.lexeme.toLowerCase()) ?? {});
    if (!(tree instanceof ast.IndexAccess) || !(tree.index instanceof ast.Literal)) return {};
    const [holder, key] = [this.infer(tree.expr, site), tree.index.literal.coerceString()];
    return (holder.type === 'array' && /^\d+$/.test(key) ? holder.items?.() : holder.member?.(key)) ?? {};
  }

  private inferFormula(expression: Expression): StaticType {
    if (expression.syntax) return this.infer(expression.syntax());
    return expression.reads.length === 0 ? fromConstant((scope) => expression.evaluate(scope)) : {};
  }

  private inferContext(context: string, site?: Site): StaticType {
    switch (context) {
      case 'inputs':
        return { member: (name) => fromDeclaration(this.analysis.inputNamed(name)) };
      case 'state':
        return { member: (name) => this.inferState(name) };
      case 'nodes':
        return { member: (id) => this.inferNode(id) };
      case 'env':
        return { member: (name) => this.inferVariable(name, site) };
      case 'item': {
        const items = site?.node?.forEach?.items;
        // A guard that singles out an item may be shared by nodes with different lists.
        return { ...(items && this.inferFormula(items).items?.()), isEnum: false };
      }
      default:
        return {};
    }
  }

  private inferNode(id: string): StaticType {
    const node = this.analysis.nodeNamed(id);
    return node ? fromMembers({ outputs: fromOutputs(node), status: { statusOf: node } }) : {};
  }

  private inferState(name: string): StaticType | undefined {
    const id = /^workflow:(.*)$/is.exec(name)?.[1];
    if (id !== undefined) return this.inferNode(id).member?.('outputs');
    const field = this.analysis.fieldNamed(name);
    return field && (this.inferFromWriter(field) ?? fromDeclaration(field));
  }

  /** A field that gets its value from just one gate or agent has the type of what that node gives. */
  private inferFromWriter(field: Field): StaticType | undefined {
    if (field.initial || field.default !== undefined || !holdsOneValue(field)) return undefined;
    if (!this.writers) {
      this.writers = new Map();
      for (const node of this.analysis.graph.nodes.values())
        for (const { name } of node.writes) addTo(this.writers, name, node);
    }
    const [writer, other] = this.writers.get(field.name) ?? [];
    if (!writer || other) return undefined;
    const outputs = fromOutputs(writer);
    const written = writer.gate?.decisionField?.name === field.name ? outputs : outputs.member?.(field.name);
    // Text that is written to a field of any other type is parsed as JSON.
    const isKept = written?.type === field.type || (field.type === 'any' && written?.type === 'object');
    return isKept ? written : undefined;
  }

  private inferVariable(name: string, site?: Site): StaticType {
    const layers = site ? [site.node?.env, this.analysis.graph.env] : [];
    const expression = layers.map((env) => env && caseInsensitiveLookup(env)(name)).find(Boolean);
    if (!expression) return TEXT;
    const { type, values, initial = values?.[0] } = this.inferFormula(expression);
    // A boolean that can be false becomes the text 'false'.
    const sample = type === 'boolean' && !values ? false : (initial ?? null);
    return { ...TEXT, initial: asText(sample) };
  }
}
