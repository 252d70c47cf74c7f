import type { Path } from '../../base/diagnostics.js';
import type { Edge } from '../model.js';
import { readGuard } from './expressions.js';
import type { Loading } from './loading.js';
import type { LoadedNode, LoadedNodes } from './nodes.js';
import type { NameList } from './register.js';
import type { EdgeText } from './schema.js';

export function linkNodes(nodes: LoadedNodes, loading: Loading): void {
  loading.needed(loading.spec.edges)?.forEach((text, index) => {
    const given = loading.needed(text);
    if (given) link(given, ['edges', index], nodes, loading);
  });
}

function link(given: EdgeText, at: Path, nodes: LoadedNodes, loading: Loading): void {
  const source = nodes.get(loading.neededNode(given, at, 'from')?.name ?? '');
  const target = nodes.get(loading.neededNode(given, at, 'to')?.name ?? '');
  const choice = readChoice(given, at, source, loading);
  if (!source || !target) return;
  if (source.node.terminal) {
    const message = `the run ends at the terminal "${source.node.id}", so no edge can leave it`;
    loading.damage({ path: [...at, 'from'] }, 'terminal-continues', message, 'remove the edge');
    return;
  }
  const edge = { from: source.node.id, to: target.node.id, at, choice };
  source.node.outgoing.push(edge);
  target.node.incoming.push(edge);
}

function readChoice(
  given: EdgeText,
  at: Path,
  source: LoadedNode | undefined,
  loading: Loading,
): Edge['choice'] {
  for (const key of ['when', 'default', 'priority'] as const) if (key in given) loading.needed(given[key]);
  if (!('when' in given)) {
    if (given.reads?.length) {
      const message = 'this edge has "reads", but no guard to read them';
      const fix = 'add "when", or remove "reads"';
      loading.damage({ path: [...at, 'reads'], key: true }, 'reads-without-guard', message, fix);
    }
    return given.default ? 'default' : undefined;
  }
  if (given.when === undefined) return undefined;
  if (given.default) {
    const message = 'this edge has a guard, so it cannot also be the default';
    const fix = 'remove "when" or "default"';
    loading.damage({ path: [...at, 'default'], key: true }, 'guard-and-default', message, fix);
    return 'default';
  }
  const reads = readGuardReads(given, at, loading);
  const guard = readGuard(given.when, [...at, 'when'], reads, loading);
  if (source) checkOnSource(reads, source, loading);
  return { text: given.when, guard, priority: given.priority };
}

function readGuardReads(given: EdgeText, at: Path, loading: Loading): NameList {
  const path = [...at, 'reads'];
  if ('reads' in given && given.reads?.length !== 0) return loading.fields.referAll(given.reads, path);
  const message = 'an edge with "when" needs "reads", naming at least one field';
  loading.error(
    { path },
    given.reads ? 'bad-value' : 'missing-key',
    message,
    'list the fields that the guard uses',
  );
  return loading.fields.referAll(undefined, path);
}

function checkOnSource(
  { references }: NameList,
  { node, reads, writes }: LoadedNode,
  loading: Loading,
): void {
  if (!reads.whole || !writes.whole) return;
  for (const { name, at } of references) {
    if (reads.names.has(name) || writes.names.has(name)) continue;
    const message = `this guard reads "${name}", which "${node.id}" neither reads nor writes`;
    loading.error(
      { path: at },
      'guard-field-not-on-source',
      message,
      `add it to the "reads" of "${node.id}"`,
    );
  }
}
