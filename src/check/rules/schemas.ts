// An agent's schemas must be usable before any token is spent.
import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import { messageOf } from '../../base/errors.js';
import { type Json, isObject } from '../../base/json.js';
import { compileSchema } from '../../graph/json-schema.js';
import { nodesWhere } from '../../graph/model.js';
import { subject } from '../../graph/shape/mismatch.js';
import type { Analysis } from '../analysis.js';

export function* checkSchemas({ graph }: Analysis): Iterable<Diagnostic> {
  // Compiling is slow, and a generated graph repeats one schema many times.
  const problems = new Map<string, string | undefined>();
  function* check(schema: Json, path: Path): Iterable<Diagnostic> {
    const text = JSON.stringify(schema);
    if (!problems.has(text)) problems.set(text, problemWith(schema));
    const problem = problems.get(text);
    if (problem) yield badSchema(path, `is not a usable JSON Schema: ${problem}`);
  }
  for (const { body } of nodesWhere(graph, (node) => node.body?.kind === 'agent')) {
    if (body?.kind !== 'agent') continue;
    if (body.output !== undefined) yield* check(body.output, [...body.at, 'output']);
    for (const [name, { parameters }] of body.tools) {
      const path = [...body.at, 'tools', name, 'parameters'];
      if (isObject(parameters) && parameters.type === 'object') yield* check(parameters, path);
      else yield badSchema(path, 'must be a JSON Schema with "type: object"');
    }
  }
}

function badSchema(path: Path, problem: string): Diagnostic {
  return errorAt({ path, key: true }, 'bad-schema', `${subject(path)} ${problem}`);
}

function problemWith(schema: Json): string | undefined {
  try {
    compileSchema(schema);
    return undefined;
  } catch (error) {
    return messageOf(error).replace(/^(strict mode|schema is invalid): /, '');
  }
}
