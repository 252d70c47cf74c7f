// A spec's expressions, and the fields that each may use.
import { type Diagnostic, type Path, errorAt, warningAt } from '../../base/diagnostics.js';
import { describeType } from '../../base/json.js';
import { didYouMean } from '../../base/text.js';
import { parseGuard } from '../expression.js';
import type { Expression, Read } from '../formula.js';
import { scanForFields } from './field-uses.js';
import { typeMeantBy } from './fields.js';
import type { Loading } from './loading.js';
import type { NameList } from './register.js';

/** An edge's `when` or a loop's `exit_when`. */
export function readGuard(text: string, at: Path, reads: NameList, loading: Loading): Expression | undefined {
  const problems: Diagnostic[] = [];
  const guard = parseGuard(text, at, problems, loading.fields.declared);
  const used = guard ? fieldsReadBy(guard) : scanForFields(text, loading.fields.declared);
  const areListed = checkListed(used, at, reads, loading);
  if (guard) {
    checkKeys(guard, loading);
    problems.push(...guard.reads.flatMap((read) => unknownName(read, at, loading)));
  }
  const [problem] = problems;
  if (!problem) return guard;
  if (areListed && loading.fields.whole) {
    loading.faults.push({
      ...problem,
      rule: 'guard-unusable',
      severity: loading.hasBodies ? 'error' : 'warning',
      ...(problem.rule === 'unknown-context' && unknownRoot(problem, loading)),
    });
  }
  return undefined;
}

/** A loop's `progress` or a check's `expect`, which may use any field. */
export function readExpression(text: string | undefined, at: Path, loading: Loading): Expression | undefined {
  if (text === undefined || !loading.fields.whole) return undefined;
  const formula = parseGuard(text, at, loading.faults, loading.fields.declared);
  if (!formula) return undefined;
  checkKeys(formula, loading);
  loading.faults.push(...formula.reads.flatMap((read) => unknownName(read, at, loading)));
  return formula;
}

/** A node sees only the fields in its `reads`, so any other would be null. */
export function checkTemplate(template: Expression, reads: NameList, loading: Loading): void {
  const declared = fieldsReadBy(template).filter((name) => loading.fields.declared.has(name));
  checkListed(declared, template.at, reads, loading);
  checkKeys(template, loading);
}

function fieldsReadBy({ reads }: Expression): string[] {
  return reads.flatMap(({ context, keys }) => (context === 'state' && keys[0]?.toLowerCase()) || []);
}

function checkListed(used: string[], at: Path, reads: NameList, loading: Loading): boolean {
  const { declared, whole } = loading.fields;
  const unlisted = new Set(used.filter((name) => !reads.names.has(name)));
  for (const name of reads.whole && whole ? unlisted : []) {
    const [problem, fix] = declared.has(name)
      ? ['is not in the "reads" that go with it', `add "${name}" to "reads"`]
      : ['is not a field', didYouMean(name, declared) ?? 'declare it under "state", and add it to "reads"'];
    const message = `this expression uses "${name}", which ${problem}`;
    loading.error({ path: at, text: name }, 'expression-field-undeclared', message, fix);
  }
  return unlisted.size === 0;
}

function checkKeys({ reads, at }: Expression, loading: Loading): void {
  for (const { context, keys } of reads) {
    const [name = '', key] = keys;
    if (context !== 'state' || key === undefined) continue;
    const type = typeMeantBy(loading.fields.declared.get(name.toLowerCase())?.given.type);
    if (type !== 'string' && type !== 'number' && type !== 'boolean') continue;
    const message = `"${name}" is ${describeType(type)}, so its key "${key}" is always null`;
    const fix = `use "${name}" itself, or make it an object`;
    loading.faults.push(warningAt({ path: at, text: `${name}.${key}` }, 'guard-key-on-scalar', message, fix));
  }
}

function unknownRoot({ place }: Diagnostic, { fields }: Loading): Pick<Diagnostic, 'message' | 'fix'> {
  const name = place.text?.split('.', 1)[0] ?? '';
  return {
    message: `"${name}" is neither a field nor a context`,
    fix: didYouMean(name, fields.declared) ?? 'put text in quotes, or declare the field',
  };
}

function unknownName({ context, keys: [written] }: Read, at: Path, { nodes, fields }: Loading): Diagnostic[] {
  if (written === undefined || !nodes.whole || !fields.whole) return [];
  const name = written.toLowerCase();
  const place = { path: at, text: written };
  if (context === 'nodes' && !nodes.declared.has(name)) {
    return [
      errorAt(place, 'unknown-node', `the graph has no node "${written}"`, didYouMean(name, nodes.declared)),
    ];
  }
  const field = fields.declared.get(name);
  if (context === 'state' && !field) {
    const message = `the graph has no state field "${written}"`;
    return [errorAt(place, 'unknown-field', message, didYouMean(name, fields.declared))];
  }
  if (context === 'inputs' && (!field || field.given.initial === false)) {
    const fix = 'the inputs are the fields with "initial: true"';
    return [errorAt(place, 'unknown-input', `the graph has no input "${written}"`, fix)];
  }
  return [];
}
