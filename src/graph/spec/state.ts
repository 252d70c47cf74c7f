// The state of a Graph Spec: its fields, the nodes that write them, and the expressions that read them.
import { type Diagnostic, type Path, errorAt, warningAt } from '../../base/diagnostics.js';
import { type DeclaredType, type ValueType, describeType } from '../../base/json.js';
import { didYouMean } from '../../base/text.js';
import { checkMerge, createField, reducers, typeForMerge } from '../declarations.js';
import { type BareFields, contexts, parseGuard } from '../expression/compile.js';
import type { Expression, Field, Input, Merge, Read } from '../model.js';
import type { Declaration, NameList, SpecLoader } from './loader.js';
import type { LoadedNodes } from './nodes.js';
import type { FieldText } from './schema.js';

const wordsForType: [ValueType, RegExp][] = [
  ['array', /^(array|list|set|sequence)($| of | ?[<[(].*[>\])]$)|^[\w.]+(\[\])+$/],
  ['object', /^(object|map|mapping|dict|dictionary|record)($| of | ?[<[(].*[>\])]$)/],
  ['string', /^(string|str|text)$/],
  ['number', /^(number|integer|int|float|double|decimal)$/],
  ['boolean', /^(boolean|bool)$/],
];

export function readFields(loader: SpecLoader): Map<string, Field> {
  return new Map(Array.from(loader.fields.declared, ([name, field]) => [name, readField(field, loader)]));
}

export function deriveInputs(fields: ReadonlyMap<string, Field>): Map<string, Input> {
  const initial = [...fields.values()].filter((field) => field.initial);
  return new Map(initial.map(({ name, at, description, type }) => [name, { name, at, description, type }]));
}

function typeMeantBy(words = ''): DeclaredType {
  const plain = words.trim().toLowerCase();
  if (/\bor (null|none)$|\| ?(null|none)$/.test(plain)) return 'any';
  return wordsForType.find(([, pattern]) => pattern.test(plain))?.[0] ?? 'any';
}

function readField(declaration: Declaration<FieldText>, loader: SpecLoader): Field {
  const { name, at, given } = declaration;
  const merge = readMerge(declaration, loader);
  const stated = typeMeantBy(given.type);
  const type = stated === 'any' ? ((merge && typeForMerge[merge]) ?? stated) : stated;
  // The format gives "union" no meaning, so a design may have its own.
  if (merge && (merge !== 'union' || loader.hasBodies)) {
    loader.diagnostics.push(...checkMerge({ name, at, type, merge }));
  }
  return { ...createField({ name, at, type }, given, merge), initial: loader.needed(given.initial) ?? false };
}

function readMerge({ name, at, given }: Declaration<FieldText>, loader: SpecLoader): Merge | undefined {
  if (given.merge !== 'reduce') return given.merge;
  const choices = 'sum, min, max, merge or union';
  if (given.reducer === undefined) {
    const message = `"${name}" has "merge: reduce" but no reducer`;
    loader.error({ path: [...at, 'merge'] }, 'reducer-missing', message, `add "reducer": ${choices}`);
    return undefined;
  }
  const reducer = reducers.find((known) => known === given.reducer);
  if (!reducer && loader.hasBodies) {
    const message = `"${name}" has the reducer "${given.reducer}", which graphgate cannot run`;
    const fix = didYouMean(given.reducer, [...reducers]) ?? `use ${choices}`;
    loader.error({ path: [...at, 'reducer'] }, 'unknown-reducer', message, fix);
  }
  return reducer;
}

export function checkWriters(nodes: LoadedNodes, loader: SpecLoader): void {
  const writersOf = new Map<string, NameList>();
  for (const { name, at, given } of loader.fields.declared.values()) {
    const writers = loader.nodes.referOnceEach(given.writers, [...at, 'writers']);
    writersOf.set(name, writers);
    for (const { name: id, at: path } of writers.references) {
      const writer = nodes.get(id);
      if (!writer?.writes.complete || writer.writes.names.has(name)) continue;
      // A gate that does not write its decision has already been reported.
      if (writer.node.gate?.decisionField?.name === name) continue;
      const message = `"${id}" is one of the "writers" of "${name}", but does not write it`;
      const fix = `add "${name}" to the "writes" of "${id}", or remove it here`;
      loader.routingError({ path }, 'listed-writer-does-not-write', message, fix);
    }
  }
  for (const [id, { writes }] of nodes) {
    for (const { name, at } of writes.references) {
      const writers = writersOf.get(name);
      if (!writers?.complete || writers.names.has(id)) continue;
      const message = `"${id}" writes "${name}", but is not one of its "writers"`;
      const fix = `add "${id}" to the "writers" of "${name}", or do not write it`;
      loader.routingError({ path: at }, 'writer-not-listed', message, fix);
    }
  }
}

export function checkPersistence(nodes: LoadedNodes, loader: SpecLoader): void {
  const { fields, spec } = loader;
  const mustLast = [...nodes.values()]
    .flatMap(({ node: { gate } }) => [gate?.decisionField ?? [], gate?.resumeFields ?? []].flat())
    .concat(fields.referAll(spec.recovery?.checkpoint_state, ['recovery', 'checkpoint_state']).references);
  for (const { name, at } of new Map(mustLast.map((use) => [use.name, use])).values()) {
    const field = fields.declared.get(name);
    if (field?.given.persist !== false) continue;
    loader.diagnostics.push({
      rule: 'state-not-persistent',
      severity: 'error',
      message: `"${name}" must survive a pause, but is never stored`,
      place: { path: [...field.at, 'persist'] },
      fix: 'set "persist: true"',
      related: [{ place: { path: at }, message: 'needed after a pause here' }],
    });
  }
}

/** Reads an edge's `when` or a loop's `exit_when`, which may use only the fields in `reads`. */
export function readGuard(
  text: string,
  at: Path,
  reads: NameList,
  loader: SpecLoader,
): Expression | undefined {
  const problems: Diagnostic[] = [];
  const guard = parseGuard(text, at, problems, loader.fields.declared);
  const used = guard ? fieldsReadBy(guard) : scanForFields(text, loader.fields.declared);
  const areListed = checkListed(used, at, reads, loader);
  if (guard) {
    checkKeys(guard, loader);
    problems.push(...guard.reads.flatMap((read) => unknownName(read, at, loader)));
  }
  const [problem] = problems;
  if (!problem) return guard;
  if (areListed && loader.fields.complete) {
    loader.diagnostics.push({
      ...problem,
      rule: 'guard-unusable',
      severity: loader.hasBodies ? 'error' : 'warning',
      ...(problem.rule === 'unknown-context' && unknownRoot(problem, loader)),
    });
  }
  return undefined;
}

/** Reads a loop's `progress` or a check's `expect`, which may use any field. */
export function readExpression(
  text: string | undefined,
  at: Path,
  loader: SpecLoader,
): Expression | undefined {
  if (text === undefined || !loader.fields.complete) return undefined;
  const expression = parseGuard(text, at, loader.diagnostics, loader.fields.declared);
  if (!expression) return undefined;
  checkKeys(expression, loader);
  loader.diagnostics.push(...expression.reads.flatMap((read) => unknownName(read, at, loader)));
  return expression;
}

/** A node sees only the fields in its `reads`, so any other would be null. */
export function checkTemplate(template: Expression, reads: NameList, loader: SpecLoader): void {
  const declared = fieldsReadBy(template).filter((name) => loader.fields.declared.has(name));
  checkListed(declared, template.at, reads, loader);
  checkKeys(template, loader);
}

function fieldsReadBy({ reads }: Expression): string[] {
  return reads.flatMap(({ context, keys }) => (context === 'state' && keys[0]?.toLowerCase()) || []);
}

function checkListed(used: string[], at: Path, reads: NameList, loader: SpecLoader): boolean {
  const { declared, complete } = loader.fields;
  const unlisted = new Set(used.filter((name) => !reads.names.has(name)));
  for (const name of reads.complete && complete ? unlisted : []) {
    const [problem, fix] = declared.has(name)
      ? ['is not in the "reads" that go with it', `add "${name}" to "reads"`]
      : ['is not a field', didYouMean(name, declared) ?? 'declare it under "state", and add it to "reads"'];
    const message = `this expression uses "${name}", which ${problem}`;
    loader.error({ path: at, text: name }, 'expression-field-undeclared', message, fix);
  }
  return unlisted.size === 0;
}

function checkKeys({ reads, at }: Expression, loader: SpecLoader): void {
  for (const { context, keys } of reads) {
    const [name = '', key] = keys;
    if (context !== 'state' || key === undefined) continue;
    const type = typeMeantBy(loader.fields.declared.get(name.toLowerCase())?.given.type);
    if (type !== 'string' && type !== 'number' && type !== 'boolean') continue;
    const message = `"${name}" is ${describeType(type)}, so its key "${key}" is always null`;
    const fix = `use "${name}" itself, or make it an object`;
    const place = { path: at, text: `${name}.${key}` };
    loader.diagnostics.push(warningAt(place, 'guard-key-on-scalar', message, fix));
  }
}

function unknownRoot({ place }: Diagnostic, { fields }: SpecLoader): Pick<Diagnostic, 'message' | 'fix'> {
  const name = place.text?.split('.', 1)[0] ?? '';
  return {
    message: `"${name}" is neither a field nor a context`,
    fix: didYouMean(name, fields.declared) ?? 'put text in quotes, or declare the field',
  };
}

function unknownName(
  { context, keys: [written] }: Read,
  at: Path,
  { nodes, fields }: SpecLoader,
): Diagnostic[] {
  if (written === undefined || !nodes.complete || !fields.complete) return [];
  const name = written.toLowerCase();
  const place = { path: at, text: written };
  if (context === 'nodes' && !nodes.declared.has(name)) {
    const message = `the graph has no node "${written}"`;
    return [errorAt(place, 'unknown-node', message, didYouMean(name, nodes.declared))];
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

const stringOrChain = /"(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?|(\.\s*)?(\w[\w-]*(?:\.[\w-]+)*)(\s*\()?/gs;

/**
 * Finds the fields in an expression without parsing it, since a design may use another language. An undeclared
 * name counts as a field if a key is read from it.
 */
function scanForFields(text: string, fields: BareFields): string[] {
  return [...text.matchAll(stringOrChain)].flatMap(([, dot, chain, call]) => {
    if (dot || !chain || /^\d/.test(chain)) return [];
    const [root = '', key] = chain.split('.', 2);
    if (call && key === undefined) return [];
    if (fields.has(root)) return root;
    if (call) return [];
    if (key === undefined) return root.split('-').filter((operand) => fields.has(operand));
    if (root === 'state') return key;
    return contexts.includes(root) || !/^[a-z]/.test(root) ? [] : root;
  });
}
