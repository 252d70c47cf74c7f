// V8 skims a function when it loads a file, and parses it again when it is first called. A bundle wraps each module in
// a function, so all that runs at start-up is read twice, unless its function stands in brackets.
import ts from 'typescript';

/** The ids that `node` requires as it runs. A module with a top-level await has its body in an async function. */
function requiredBy(node, ids = []) {
  const isAsync = node.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.AsyncKeyword);
  if (ts.isFunctionLike(node) && !(isAsync && ts.isArrowFunction(node))) return ids;
  if (ts.isCallExpression(node) && node.arguments.length === 1 && ts.isNumericLiteral(node.arguments[0]))
    ids.push(node.arguments[0].text);
  ts.forEachChild(node, (child) => void requiredBy(child, ids));
  return ids;
}

const isModule = (property) =>
  ts.isPropertyAssignment(property) &&
  ts.isNumericLiteral(property.name) &&
  ts.isFunctionLike(property.initializer);

function modulesIn(node) {
  const isTable =
    ts.isObjectLiteralExpression(node) && node.properties.length > 0 && node.properties.every(isModule);
  if (!isTable) return ts.forEachChild(node, modulesIn);
  return new Map(node.properties.map(({ name, initializer }) => [name.text, initializer]));
}

export function withEagerModules(code) {
  const file = ts.createSourceFile('bundle.js', code, ts.ScriptTarget.Latest);
  const modules = modulesIn(file);
  const started = new Set(requiredBy(file));
  for (const id of started)
    if (modules.has(id)) requiredBy(modules.get(id).body).forEach((one) => started.add(one));
  let result = '';
  let copied = 0;
  for (const [id, { pos, end, parameters, body }] of modules) {
    if (!started.has(id)) continue;
    const names = parameters.map(({ name }) => name.text);
    result += `${code.slice(copied, pos)}(function(${names})${code.slice(body.pos, body.end)})`;
    copied = end;
  }
  return result + code.slice(copied);
}
