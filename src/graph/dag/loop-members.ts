// Which nodes each loop holds, counting those of the loops that it names.
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { didYouMean } from '../../base/text.js';
import { MAX_NESTING } from '../limits.js';
import type { Reference } from '../model.js';
import { readNames } from '../shape/values.js';
import type { DagText, LoopText } from './schema.js';

/** A name that is both a node's and a loop's means the node. */
export function readMembers(dag: DagText, faults: Diagnostic[]): Map<string, Reference[]> {
  const listed = new Map(
    Array.from(dag.loops ?? [], ([id, given]) => [id, readList(id, given?.nodes, dag, faults)]),
  );
  const isNode = ({ name }: Reference) => dag.nodes?.has(name);
  const members = new Map<string, Reference[]>();
  const depths = new Map<string, number>();
  for (const [id, list] of listed) {
    const held = new Map(list.map((reference) => [reference.name, reference]));
    for (const reference of held.values()) {
      const { name, at } = reference;
      const depth = (depths.get(name) ?? 0) + 1;
      depths.set(name, depth);
      if (depth > MAX_NESTING) {
        faults.push(
          errorAt({ path: at }, 'limit-exceeded', `"${name}" is in more than ${MAX_NESTING} loops`),
        );
        return new Map();
      }
      if (isNode(reference)) continue;
      if (name === id) {
        faults.push(
          errorAt({ path: at }, 'loops-overlap', `the loop "${id}" contains itself`, 'remove this name'),
        );
      }
      for (const inner of listed.get(name) ?? []) if (!held.has(inner.name)) held.set(inner.name, inner);
    }
    members.set(id, [...held.values()].filter(isNode));
  }
  return members;
}

function readList(
  id: string,
  given: LoopText['nodes'],
  { nodes, loops }: DagText,
  faults: Diagnostic[],
): Reference[] {
  const at = ['loops', id, 'nodes'];
  if (Array.isArray(given)) faults.push(...listFaults(id, given));
  return readNames(given, at).filter(({ name, at: path }) => {
    if (nodes?.has(name) || loops?.has(name)) return true;
    const message = `the loop "${id}" names "${name}", which is neither a node nor a loop`;
    if (nodes) faults.push(errorAt({ path }, 'unknown-node', message, didYouMean(name, nodes)));
    return false;
  });
}

function* listFaults(id: string, names: (string | undefined)[]): Iterable<Diagnostic> {
  const at = ['loops', id, 'nodes'];
  if (names.length === 0) yield errorAt({ path: at }, 'bad-value', `the loop "${id}" has no nodes`);
  const seen = new Set<string | undefined>();
  for (const [index, name] of names.entries()) {
    if (name !== undefined && seen.has(name)) {
      const message = `the loop "${id}" names "${name}" twice`;
      yield errorAt({ path: [...at, index] }, 'repeated-list-item', message, 'remove one');
    }
    seen.add(name);
  }
}
