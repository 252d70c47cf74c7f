// Data never becomes code: a body takes values from its environment, not from ${{ }}.
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { workWhere } from '../../graph/compensation.js';
import { type Placeholder, splitTemplate } from '../../graph/expression/template.js';
import { kindOf } from '../../graph/kinds/index.js';
import type { Body, GraphNode } from '../../graph/model.js';
import type { Analysis } from '../analysis.js';

const FINDINGS_PER_BODY = 20;
const variablesInUse = new Set(['PATH', 'HOME', 'USER', 'SHELL', 'PWD', 'IFS', 'LANG', 'ENV', 'CI', 'UID']);

export function* checkBodies({ graph }: Analysis): Iterable<Diagnostic> {
  const written = workWhere(graph, ({ body }) => body && body.kind !== 'function');
  for (const { id, at, body, workingDirectory } of written.flatMap(withTools)) {
    if (!body) continue;
    const settings = {
      working_directory: workingDirectory,
      shell: body.kind === 'run' ? body.shell : undefined,
    };
    for (const [key] of Object.entries(settings).filter(([, text]) => text?.includes('${{'))) {
      const message = `the "${key}" of "${id}" is taken as written, so it cannot hold \${{ }}`;
      const fix = 'write it out, or pass the value through env and use it in the body';
      yield errorAt({ path: [...at, key] }, 'expression-in-setting', message, fix);
    }
    const placeholders = splitTemplate(codeOf(body)).filter((piece) => typeof piece !== 'string');
    const distinct = new Map(placeholders.map((placeholder) => [placeholder.written, placeholder]));
    for (const placeholder of [...distinct.values()].slice(0, FINDINGS_PER_BODY)) {
      const place = { path: body.at, text: placeholder.written.split('\n', 1)[0] };
      const message = `\${{ }} in the "${body.kind}" of "${id}" would turn data into code: pass the value through env`;
      yield errorAt(place, 'expression-in-body', message, rewriteOf(placeholder, body));
    }
  }
}

/** An agent's tools are checked as bodies of its node. */
function withTools(node: GraphNode): GraphNode[] {
  const tools = node.body?.kind === 'agent' ? [...node.body.tools.values()] : [];
  return [node, ...tools.map(({ body }) => ({ ...node, body }))];
}

export function codeOf(body: Body): string {
  return kindOf(body).code?.(body) ?? '';
}

function rewriteOf({ source, closed }: Placeholder, body: Body): string {
  const expression = closed ? source.trim().replace(/\s+/g, ' ') : '...';
  const [, context, key = ''] = /^(\w+)(?:\.[\w-]+)*?\.([\w-]+)$/.exec(expression.slice(0, 200)) ?? [];
  if (context === 'env') return `write ${accessTo(key, body)} here`;
  if (context === 'secrets')
    return `write ${accessTo(key, body)} here, and give the node\n  secrets: [${key}]`;
  const derived = key.toUpperCase().replaceAll('-', '_');
  const name = /^[A-Z_]/.test(derived) && !variablesInUse.has(derived) ? derived : 'VALUE';
  const value = `\${{ ${expression} }}`;
  const yaml = /: | #/.test(value) ? JSON.stringify(value) : value;
  return `write ${accessTo(name, body)} here, and give the node\n  env:\n    ${name}: ${yaml}`;
}

function accessTo(variable: string, body: Body): string {
  if (body.kind !== 'run') return `process.env.${variable}`;
  if (body.shell?.startsWith('python')) return `os.environ["${variable}"]`;
  if (body.shell === 'cmd') return `%${variable}%`;
  return /^(pwsh|powershell)/.test(body.shell ?? '') ? `$env:${variable}` : `"$${variable}"`;
}
