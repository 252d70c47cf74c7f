import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import type { Json } from '../../base/json.js';
import { parseGuard, parseTemplate } from '../expression.js';
import { splitTemplate } from '../expression/template.js';
import type { Expression } from '../formula.js';
import { bodyKeys } from '../kinds/index.js';
import { MAX_ITEMS } from '../limits.js';
import type { GraphNode, NodeId } from '../model.js';
import type { DagText, NodeText } from './schema.js';

export function readForEach(
  id: NodeId,
  given: NodeText,
  dag: DagText,
  faults: Diagnostic[],
): GraphNode['forEach'] {
  if (!('for_each' in given) && given.max_parallel === undefined && given.fail_fast === undefined)
    return undefined;
  const misplaced = (key: string, message: string, fix: string) =>
    void faults.push(errorAt({ path: ['nodes', id, key], key: true }, 'misplaced-for-each', message, fix));
  if (!('for_each' in given) && given.max_parallel === undefined) {
    const fix = 'move it to the top of the graph, or use "allow_failure" to go on after this node fails';
    return misplaced(
      'fail_fast',
      `"${id}" has "fail_fast", but no "for_each" whose items it could stop`,
      fix,
    );
  }
  if (!('for_each' in given)) {
    const fix = 'add "for_each", or limit the whole graph with "concurrency"';
    return misplaced('max_parallel', `"${id}" has "max_parallel", but no "for_each" to limit`, fix);
  }
  if (!bodyKeys.some((key) => key in given)) {
    misplaced(
      'for_each',
      `"${id}" has "for_each", but nothing to run for each item`,
      'add "run" or "script"',
    );
  } else if (given.setup) {
    const message = `"${id}" is "setup", so it cannot have "for_each": a resumed run repeats it whole`;
    misplaced('for_each', message, 'remove "setup", or go through the list in its body');
  }
  const at = ['nodes', id, 'for_each'];
  // It stays a fan-out even when its list is broken, or each read of `item` would be reported too.
  const items = readItems(given.for_each, at, faults) ?? parseTemplate([], at, faults);
  const failFast = given.fail_fast ?? (!given.allow_failure && dag.fail_fast !== false);
  return items && { items, maxParallel: given.max_parallel, failFast };
}

function readItems(given: NodeText['for_each'], at: Path, faults: Diagnostic[]): Expression | undefined {
  if (given === undefined) return undefined;
  if (typeof given === 'string') {
    if (splitTemplate(given.trim()).length === 1) return parseGuard(given, at, faults);
    const message = '"for_each" has text outside its ${{ }}, but must be a list or one expression';
    const fix = 'write a list, or put one pair of braces around it all';
    return void faults.push(errorAt({ path: at }, 'text-outside-expression', message, fix));
  }
  if (given.length <= MAX_ITEMS) return parseTemplate(given as Json[], at, faults);
  const message = `"for_each" lists ${given.length} items, but the limit is ${MAX_ITEMS}`;
  return void faults.push(errorAt({ path: at, key: true }, 'limit-exceeded', message, 'put them in batches'));
}
