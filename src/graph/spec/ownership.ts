// What a field's declaration promises about the rest of the spec.
import type { Reference } from '../model.js';
import type { Loading } from './loading.js';
import type { LoadedNodes } from './nodes.js';
import type { NameList } from './register.js';

export function checkWriters(nodes: LoadedNodes, loading: Loading): void {
  const writersOf = new Map<string, NameList>();
  for (const { name, at, given } of loading.fields.declared.values()) {
    const writers = loading.nodes.referOnceEach(given.writers, [...at, 'writers']);
    writersOf.set(name, writers);
    for (const writer of writers.references) checkWrites(writer, name, nodes, loading);
  }
  for (const [id, { writes }] of nodes) {
    for (const { name, at } of writes.references) {
      const writers = writersOf.get(name);
      if (!writers?.whole || writers.names.has(id)) continue;
      const message = `"${id}" writes "${name}", but is not one of its "writers"`;
      const fix = `add "${id}" to the "writers" of "${name}", or do not write it`;
      loading.damage({ path: at }, 'writer-not-listed', message, fix);
    }
  }
}

function checkWrites({ name: id, at }: Reference, field: string, nodes: LoadedNodes, loading: Loading): void {
  const writer = nodes.get(id);
  if (!writer?.writes.whole || writer.writes.names.has(field)) return;
  // A gate that leaves out its decision has been told so.
  if (writer.node.gate?.decisionField?.name === field) return;
  const message = `"${id}" is one of the "writers" of "${field}", but does not write it`;
  const fix = `add "${field}" to the "writes" of "${id}", or remove it here`;
  loading.damage({ path: at }, 'listed-writer-does-not-write', message, fix);
}

export function checkPersistence(nodes: LoadedNodes, loading: Loading): void {
  const { fields, spec } = loading;
  const mustLast = [...nodes.values()]
    .flatMap(({ node: { gate } }) => [gate?.decisionField ?? [], gate?.resumeFields ?? []].flat())
    .concat(fields.referAll(spec.recovery?.checkpoint_state, ['recovery', 'checkpoint_state']).references);
  for (const { name, at } of new Map(mustLast.map((use) => [use.name, use])).values()) {
    const field = fields.declared.get(name);
    if (field?.given.persist !== false) continue;
    loading.faults.push({
      rule: 'state-not-persistent',
      severity: 'error',
      message: `"${name}" must survive a pause, but is never stored`,
      place: { path: [...field.at, 'persist'] },
      fix: 'set "persist: true"',
      related: [{ place: { path: at }, message: 'needed after a pause here' }],
    });
  }
}
