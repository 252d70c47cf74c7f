// Names that an expression starts from, and what to write in place of those that only workflows have.
import { type Token, TokenType } from '@actions/expressions/lexer';
import { type Diagnostic, type Path, type Place, errorAt } from '../../base/diagnostics.js';
import { didYouMean } from '../../base/text.js';
import { functions } from './functions.js';

const afterFailure = 'give the earlier node "allow_failure: true"';
const insteadOfFunction = new Map([
  ['success', 'leave it out: a node runs only when what it comes after has not failed'],
  ['always', `${afterFailure}, and leave always() out`],
  ['failure', `${afterFailure}, and test nodes.<id>.status == 'failed'`],
  ['cancelled', 'leave it out: no guard is asked once the run is cancelled'],
  ['hashfiles', 'work out the hash in a node, and read its output'],
]);

const workflowContexts = new Set(['vars', 'matrix', 'strategy', 'runner', 'job', 'jobs']);

export function nameFaults(tokens: Token[], roots: readonly string[], path: Path): Diagnostic[] {
  return tokens.flatMap(({ type, lexeme: name }, index) => {
    if (type !== TokenType.IDENTIFIER || tokens[index - 1]?.type === TokenType.DOT) return [];
    const next = tokens[index + 1]?.type;
    const wanted = name.toLowerCase();
    if (next === TokenType.LEFT_PAREN) return functions.has(wanted) ? [] : unknownFunction(name, path);
    if (roots.some((root) => root.toLowerCase() === wanted)) return [];
    return unknownRoot(name, next === TokenType.DOT ? tokens[index + 2]?.lexeme : undefined, roots, path);
  });
}

function unknownFunction(name: string, path: Path): Diagnostic {
  const place = { path, text: `${name}(` };
  const instead = insteadOfFunction.get(name.toLowerCase());
  if (instead) return errorAt(place, 'unknown-function', `${name}() exists only in workflows`, instead);
  const known = Array.from(functions.values(), (definition) => definition.name);
  const fix = didYouMean(name, known) ?? `the functions are ${known.join(', ')}`;
  return errorAt(place, 'unknown-function', `there is no function "${name}"`, fix);
}

function unknownRoot(
  name: string,
  key: string | undefined,
  roots: readonly string[],
  path: Path,
): Diagnostic {
  const place = { path, text: key ? `${name}.${key}` : name };
  const context = name.toLowerCase();
  if (context === 'secrets') return secretFault(place, place.text, key ?? 'NAME');
  if (context === 'steps' || context === 'needs') {
    const fix = `read nodes.${key ?? '<id>'}.outputs or nodes.${key ?? '<id>'}.status`;
    return errorAt(place, 'unknown-context', `a graph has "nodes" where a workflow has "${name}"`, fix);
  }
  if (workflowContexts.has(context)) {
    const fix = 'pass the value to the graph as an input, and read inputs.<name>';
    return errorAt(place, 'unknown-context', `"${name}" exists only in workflows`, fix);
  }
  const fix = didYouMean(name, [...roots]) ?? `put text in quotes, or start from ${roots.join(', ')}`;
  return errorAt(place, 'unknown-context', `an expression has no context "${name}"`, fix);
}

export function secretFault(place: Place, read: string, secret: string): Diagnostic {
  const fix = `give the node "secrets: [${secret}]", and read the variable ${secret} in its body`;
  return errorAt(
    place,
    'secret-in-expression',
    `expressions never see secrets, so ${read} has no value`,
    fix,
  );
}
