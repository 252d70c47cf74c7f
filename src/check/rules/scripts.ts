// A `script` that cannot even start is found before the nodes ahead of it have run.
import { existsSync } from 'node:fs';
import { Script } from 'node:vm';
import { type Diagnostic, errorAt, warningAt } from '../../base/diagnostics.js';
import { workWhere } from '../../graph/compensation.js';
import { type NodeId, type ScriptBody, nodesWhere } from '../../graph/model.js';
import type { Analysis } from '../analysis.js';
import { nodesAfter } from '../descendants.js';

/** A script is the body of an async function. This shares its first line, as it does in the script host. */
const OPENING = 'async () => { ';

export function* checkScripts(analysis: Analysis): Iterable<Diagnostic> {
  const { graph, damage } = analysis;
  const sound = new Set<string>();
  let afterWork: ReadonlySet<NodeId> | undefined;
  for (const node of workWhere(graph, ({ body }) => body?.kind === 'script')) {
    const body = node.body as ScriptBody;
    const { source } = body;
    if (damage.touches(body.at)) continue;
    if ('code' in source) {
      if (sound.has(source.code)) continue;
      const fault = findSyntaxFault(node.id, source.code, body);
      // `${{` has a rule of its own.
      if (!fault) sound.add(source.code);
      else if (!source.code.includes('${{')) yield fault;
      continue;
    }
    // A compensation follows its own node's body, which could have made the file.
    if (graph.nodes.get(node.id) !== node || existsSync(source.file)) continue;
    afterWork ??= nodesAfterWork(analysis);
    if (afterWork.has(node.id) || damage.touches([...node.at, 'after'])) continue;
    yield warningAt(
      { path: [...body.at, 'file'] },
      'script-file-missing',
      `the script file ${source.file} does not exist, and nothing runs before "${node.id}" that could make it`,
      'give its path from the folder where graphgate is started, not from the graph file',
    );
  }
}

function nodesAfterWork({ graph, nesting, phases }: Analysis): Set<NodeId> {
  const workers = nodesWhere(graph, ({ body }) => body);
  const after = nodesAfter(graph, nesting, workers);
  if (workers.length < 2) return after;
  // Recovery and `finally` can follow any node.
  const { control } = graph;
  const late = control
    ? nodesWhere(graph, ({ id, incoming }) => id !== control.entry && incoming.length === 0)
    : nodesWhere(graph, ({ id }) => !phases.isOrdinary(id));
  return new Set([...after, ...late.map(({ id }) => id), ...nodesAfter(graph, nesting, late)]);
}

/** Compiles the code, and runs none of it. */
function findSyntaxFault(id: NodeId, code: string, { at }: ScriptBody): Diagnostic | undefined {
  try {
    new Script(`(${OPENING}${code}\n})`, { filename: 'script' });
    return undefined;
  } catch (error) {
    const { message, stack = '' } = error as Error;
    const lines = code.trimEnd().split('\n');
    // Node gives the line only in the stack.
    const reported = Number(/^script:(\d+)/.exec(stack)?.[1] ?? 1);
    const line = Math.min(reported, lines.length);
    const text = lines[line - 1]?.trim() ?? '';
    const occurrence = text
      ? lines
          .slice(0, line - 1)
          .join('\n')
          .split(text).length - 1
      : 0;
    const cause = reported > line ? 'it ends too soon, or its brackets do not match' : message;
    const fix = /^(import|export)\b/.test(text)
      ? 'use require() or await import(), or move it to a module and write "script: { file: PATH }"'
      : undefined;
    const problem = `the script of "${id}" is not valid JavaScript at its line ${line}: ${cause}`;
    return errorAt({ path: at, text, occurrence }, 'script-syntax', problem, fix);
  }
}
