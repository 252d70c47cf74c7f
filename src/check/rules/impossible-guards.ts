// Parts of a condition whose answer the graph already decides, which is nearly always a mistake.
import type { Expr } from '@actions/expressions';
import * as ast from '@actions/expressions/ast';
import { TokenType } from '@actions/expressions/lexer';
import { equals } from '@actions/expressions/result';
import { type Diagnostic, type Place, warningAt } from '../../base/diagnostics.js';
import { type Json, asText } from '../../base/json.js';
import { didYouMean } from '../../base/text.js';
import { type Use, isCallTo, printExpression, spelledBoolean } from '../../graph/expression/condition.js';
import { toData } from '../../graph/expression/values.js';
import type { Expression } from '../../graph/formula.js';
import { type Graph, type GraphNode, nodeOf } from '../../graph/model.js';
import type { Site } from '../../graph/sites.js';
import type { Analysis } from '../analysis.js';
import type { Infer } from '../static-types.js';

const RULE = 'impossible-guard';
const unsuccessful = ['failed', 'rejected', 'expired'];

/** An expression, and the constants that it is tested for being equal to. */
interface Equality {
  subject: Expr;
  constants: readonly Json[];
}

/** Points at a part of a formula, or at all of it if that part is written in another way than we print it. */
export function placeOfPart({ at, text }: Expression, part: Expr): Place {
  const printed = printExpression(part);
  return { path: at, text: text.includes(printed) ? printed : undefined };
}

export function* checkCanHold(use: Use, site: Site, infer: Infer, analysis: Analysis): Iterable<Diagnostic> {
  if (use.kind === 'member') {
    yield* checkKey(use.tree, site, infer);
    return;
  }
  const equality = findEquality(use.tree, infer);
  if (!equality) return;
  if (use.kind !== 'truth') {
    yield* checkEnum(equality, site, infer);
    return;
  }
  // Ruling out a status that cannot occur is harmless, so only a test that waits for one is reported.
  const isUnequal = use.tree instanceof ast.Binary && use.tree.operator.type === TokenType.BANG_EQUAL;
  if (use.negated === isUnequal) yield* checkStatus(equality, site, infer, analysis);
}

function findEquality(tree: Expr, infer: Infer): Equality | undefined {
  if (tree instanceof ast.FunctionCall && isCallTo('contains', tree)) {
    const [list, subject] = tree.args;
    const [constants, other] = (list && infer(list).values) ?? [];
    return subject && Array.isArray(constants) && other === undefined ? { subject, constants } : undefined;
  }
  if (!(tree instanceof ast.Binary) || !['==', '!='].includes(tree.operator.lexeme)) return undefined;
  const [subject, constant] =
    tree.left instanceof ast.Literal ? [tree.right, tree.left] : [tree.left, tree.right];
  return constant instanceof ast.Literal ? { subject, constants: infer(constant).values ?? [] } : undefined;
}

function quote(value: Json): string {
  return typeof value === 'string' ? `'${value}'` : JSON.stringify(value);
}

function* checkEnum({ subject, constants }: Equality, { formula }: Site, infer: Infer): Iterable<Diagnostic> {
  const known = infer(subject);
  const values = known.isEnum ? known.values : known.type === 'boolean' && [true, false];
  if (!values) return;
  const name = printExpression(subject);
  // An input always has a value, but the output of a skipped node is null.
  const possible = /^inputs\b/i.test(name) ? values : [...values, null];
  for (const constant of constants) {
    // A list such as [true, 'true'] is written to suit both forms.
    if (constants.includes(spelledBoolean(constant) ?? NaN)) continue;
    if (possible.some((value) => equals(toData(value), toData(constant)))) continue;
    const choices = values.map(quote).join(', ');
    const fix = didYouMean(asText(constant), values.map(asText)) ?? `use one of ${choices}`;
    const message = `${name} is never ${quote(constant)}: it is one of ${choices}`;
    yield warningAt(placeOfPart(formula, subject), RULE, message, fix);
  }
}

function* checkKey(tree: ast.IndexAccess, { formula }: Site, infer: Infer): Iterable<Diagnostic> {
  if (!(tree.index instanceof ast.Literal)) return;
  const key = tree.index.literal.coerceString();
  const { closed, type } = infer(tree.expr);
  if (!closed || closed.keys.some((name) => name.toLowerCase() === key.toLowerCase())) return;
  const { keys, agent } = closed;
  const [cause, fix] =
    type === 'string'
      ? [`the output of "${agent.id}" is text`, 'give the agent an "output" schema']
      : [
          `the schema of "${agent.id}" allows no "${key}" there`,
          didYouMean(key, [...keys]) ?? `add "${key}" to the schema's "properties"`,
        ];
  yield warningAt(placeOfPart(formula, tree), RULE, `${printExpression(tree)} is always null: ${cause}`, fix);
}

function* checkStatus(
  equality: Equality,
  site: Site,
  infer: Infer,
  analysis: Analysis,
): Iterable<Diagnostic> {
  const { statusOf: node } = infer(equality.subject);
  const wanted = equality.constants.map((constant) => asText(constant).toLowerCase());
  const status = wanted.find((one) => unsuccessful.includes(one));
  if (!node || !status || wanted.some((one) => one === 'succeeded' || one === 'skipped')) return;
  if (analysis.damage.touches([...node.at, 'allow_failure']) || !needsSuccessOf(node, site, analysis)) return;
  const message = `the status of "${node.id}" is never '${status}' here: this is not asked once "${node.id}" has ${status === 'rejected' ? 'been rejected' : status}`;
  yield warningAt(
    placeOfPart(site.formula, equality.subject),
    RULE,
    message,
    suggestRoute(node, status, analysis.graph),
  );
}

function suggestRoute({ id, gate }: GraphNode, status: string, graph: Graph): string {
  if (status !== 'failed')
    return gate ? `use the "on_${status}" of "${id}"` : 'only a gate can have this status';
  return graph.control || gate
    ? `use the "on_failure" of "${id}"`
    : `give "${id}" "allow_failure: true", or an "on_failure" handler`;
}

/** Whether the condition goes unasked when `node` does not succeed. */
function needsSuccessOf(node: GraphNode, site: Site, analysis: Analysis): boolean {
  const { graph, phases, nesting, loopsAreDamaged } = analysis;
  if (graph.control) return site.role === 'route' && site.node === node;
  const reader =
    'loop' in site ? site.loop.members[0]?.name : site.role === 'guard' ? site.node.id : undefined;
  if (node.allowFailure || loopsAreDamaged || reader === undefined || !phases.isOrdinary(reader))
    return false;
  if (site.node && isBlockedBy(node, site.node, graph)) return true;
  return graph.failFast && !nesting.shareLoop(reader, node.id) && phases.isOrdinary(node.id);
}

/** Whether a chain of joins that each wait for every dependency leads from `ancestor` to `node`. */
function isBlockedBy(ancestor: GraphNode, node: GraphNode, graph: Graph): boolean {
  const reached = new Set([node]);
  for (const { trigger, incoming } of reached) {
    if (trigger.need !== 'all') continue;
    for (const { from } of incoming) {
      if (from === ancestor.id) return true;
      reached.add(nodeOf(graph, from));
    }
  }
  return false;
}
