// Text that its author expects to be filled in, and that would be passed on as it is written.
import { type Diagnostic, type Path, warningAt } from '../../base/diagnostics.js';
import { workWhere } from '../../graph/compensation.js';
import { splitTemplate } from '../../graph/expression/template.js';
import type { Expression } from '../../graph/formula.js';
import type { Graph, GraphNode } from '../../graph/model.js';
import type { Analysis } from '../analysis.js';
import { codeOf } from './bodies.js';

const BRACES = /\{\{([^{}\n]{1,200})\}\}/g;
/** Go, Jinja and Mustache templates have the same braces, so only a read of a context counts. */
const CONTEXT_READ = /(^|[\s(!,])(inputs|nodes|state|loops|env|github|secrets|steps|needs|matrix|vars)[.[]/;
const ITEM_READ = /(^|[\s(!,])item\b/;
const SHELL_VARIABLE = /\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))/g;

const plainPieces = (text: string) => splitTemplate(text).filter((piece) => typeof piece === 'string');

export function* checkPlaceholders({ graph, sites }: Analysis): Iterable<Diagnostic> {
  for (const { role, node, formula } of sites) {
    if (
      formula.text.includes('{{') &&
      !['guard', 'exit', 'progress', 'route', 'loop', 'expectation'].includes(role)
    )
      yield* missingDollar(formula.text, formula.at, graph, node, false);
    if (role.endsWith('-env') && formula.text.includes('$')) yield* unexpandedVariable(formula);
  }
  for (const node of workWhere(graph, ({ body }) => body && codeOf(body).includes('{{'))) {
    if (node.body) yield* missingDollar(codeOf(node.body), node.body.at, graph, node, true);
  }
}

function* missingDollar(
  text: string,
  path: Path,
  { inputs, fields }: Graph,
  node: GraphNode | undefined,
  isBody: boolean,
): Iterable<Diagnostic> {
  for (const [written, inside = ''] of plainPieces(text).flatMap((piece) => [...piece.matchAll(BRACES)])) {
    const source = inside.trim();
    const owner = isBody
      ? undefined
      : inputs.has(source)
        ? 'inputs'
        : fields.has(source)
          ? 'state'
          : undefined;
    if (!owner && !CONTEXT_READ.test(source) && !(node?.forEach && ITEM_READ.test(source))) continue;
    const meant = `\${{ ${owner ? `${owner}.` : ''}${source} }}`;
    const fix = isBody
      ? `put ${meant} in a variable under "env", and read the variable here`
      : `write ${meant}, or \${{ '{{' }} for braces that are meant as text`;
    yield warningAt(
      { path, text: written },
      'missing-dollar',
      `${written} has no "$", so it is not filled in`,
      fix,
    );
    return;
  }
}

/** A value may be a command or a password, so only a variable that extends itself or starts a path counts. */
function* unexpandedVariable({ text, at }: Expression): Iterable<Diagnostic> {
  const own = String(at.at(-1));
  for (const match of plainPieces(text).flatMap((piece) => [...piece.matchAll(SHELL_VARIABLE)])) {
    const [written, braced, name = braced] = match;
    const startsPath =
      text.startsWith(`${written}/`) || /^\$\{?(HOME|PWD|(GITHUB|RUNNER)_\w+)\}?$/.test(text);
    if (name !== own && name !== 'PATH' && own !== 'PATH' && !startsPath) continue;
    const message = `no shell reads "env", so ${own} would hold the text ${written} and not its value`;
    yield warningAt({ path: at, text: written }, 'unexpanded-variable', message, `write \${{ env.${name} }}`);
  }
}
